"""The images in the places that a command is given."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Unpack

from pfdp.io.images.reading import Source
from pfdp.io.tables.folder_masks import MaskedFolder
from pfdp.io.tables.listed import listed_masks, listed_paths, path_column, with_mask
from pfdp.io.tables.options import ListingOptions
from pfdp.io.tables.table import LABEL, PATH, Table, is_table, read_table


def images_in(places: Sequence[str], **options: Unpack[ListingOptions]) -> Callable[[], Iterable[Source]]:
    """What lists the images among files and folders, or those of one table. An error at once if there is none."""
    if len(places) == 1 and is_table(places[0]):
        table = listing_table(places[0], options)
        listed = list(with_folders_listed(images_of_rows(table, options)))
        return lambda: listed

    if options.get("path") or options.get("images"):
        raise ValueError("--path and --images go with a table, which must be the only file that is named")
    parts = [_images_at(place, options.get("encoding")) for place in places]

    def walk() -> Iterator[Source]:
        return chain.from_iterable(parts)

    if next(walk(), None) is None:
        raise ValueError(f"there are no images in {', '.join(places)}")
    return walk


def with_folders_listed[T](sources: Iterable[T]) -> Iterator[T | Source]:
    for source in sources:
        yield from _images_at(source)


def listing_table(place: str, options: ListingOptions, wanted: Sequence[str] = ()) -> Table:
    """A table of images, with these other columns."""
    return read_table(place, [options.get("path") or PATH, *wanted], options.get("encoding"), any_header=True)


def images_of_rows(table: Table, options: ListingOptions, taken: Sequence[str] = ()) -> list[Source]:
    """A file that is missing is then its own row's problem. The columns that are `taken` have another use."""
    images = options.get("images")
    column = path_column(table, options.get("path"), images=images, taken=[LABEL, *taken])
    paths = listed_paths(table, column, must_exist=False, images=images)
    return list(map(with_mask, paths, listed_masks(table, must_exist=False, images=images), strict=True))


def _images_at[T](source: T, encoding: str | None = None) -> Iterable[T | Source]:
    if not isinstance(source, (str, os.PathLike)):
        return [source]
    path = os.fsdecode(source)
    return MaskedFolder(source, encoding) if os.path.isdir(path) else [path]
