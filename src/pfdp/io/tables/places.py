"""The images in the places that a command is given."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from pfdp.io.images.reading import Source
from pfdp.io.tables.folder_masks import MaskedFolder
from pfdp.io.tables.listed import listed_images
from pfdp.io.tables.table import is_table, read_table


def images_in(places: Sequence[str]) -> Callable[[], Iterable[Source]]:
    """What lists the images among files and folders, or those of one table. An error at once if there is none."""
    if len(places) == 1 and is_table(places[0]):
        listed = list(with_folders_listed(listed_images(read_table(places[0], ["path"]), must_exist=False)))
        return lambda: listed

    parts = [_images_at(place) for place in places]

    def walk() -> Iterator[Source]:
        return chain.from_iterable(parts)

    if next(walk(), None) is None:
        raise ValueError(f"there are no images in {', '.join(places)}")
    return walk


def with_folders_listed(sources: Iterable[Source]) -> Iterator[Source]:
    for source in sources:
        yield from _images_at(source)


def _images_at(source: Source) -> Iterable[Source]:
    if not isinstance(source, (str, os.PathLike)):
        return [source]
    return MaskedFolder(source) if os.path.isdir(source) else [os.fspath(source)]
