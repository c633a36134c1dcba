"""The images in the places that a command is given."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Unpack

from pfdp.io.images.reading import Source
from pfdp.io.tables.folder_masks import MaskedFolder
from pfdp.io.tables.listed import listed_masks, listed_paths, path_column, with_mask
from pfdp.io.tables.options import ListingOptions
from pfdp.io.tables.table import LABEL, PATH, is_table, read_table


def images_in(places: Sequence[str], **options: Unpack[ListingOptions]) -> Callable[[], Iterable[Source]]:
    """What lists the images among files and folders, or those of one table. An error at once if there is none."""
    if len(places) == 1 and is_table(places[0]):
        listed = list(with_folders_listed(_images_of_table(places[0], options)))
        return lambda: listed

    if options.get("path") or options.get("images"):
        raise ValueError("--path and --images go with a table, which must be the only file that is named")
    parts = [_images_at(place, options.get("encoding")) for place in places]

    def walk() -> Iterator[Source]:
        return chain.from_iterable(parts)

    if next(walk(), None) is None:
        raise ValueError(f"there are no images in {', '.join(places)}")
    return walk


def with_folders_listed(sources: Iterable[Source]) -> Iterator[Source]:
    for source in sources:
        yield from _images_at(source)


def _images_of_table(place: str, options: ListingOptions) -> Iterable[Source]:
    """A file that is missing is then its own row's problem."""
    named, images = options.get("path"), options.get("images")
    table = read_table(place, [named or PATH], options.get("encoding"), any_header=True)
    column = path_column(table, named, images=images, taken=[LABEL])
    paths = listed_paths(table, column, must_exist=False, images=images)
    return map(with_mask, paths, listed_masks(table, must_exist=False, images=images), strict=False)


def _images_at(source: Source, encoding: str | None = None) -> Iterable[Source]:
    if not isinstance(source, (str, os.PathLike)):
        return [source]
    return MaskedFolder(source, encoding) if os.path.isdir(source) else [os.fspath(source)]
