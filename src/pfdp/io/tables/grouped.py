"""Gathers the photos and clips that a command is given into patients."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from pfdp.io.images.reading import Source, name_of
from pfdp.io.tables.folder_table import table_inside
from pfdp.io.tables.groups import groups_in
from pfdp.io.tables.levels import FILE_NAME, levels_named, names_paths, start_of_name
from pfdp.io.tables.options import ListingOptions
from pfdp.io.tables.patients import Patient
from pfdp.io.tables.places import images_in, images_of_rows, listing_table
from pfdp.io.tables.splits import places_of, places_of_files
from pfdp.io.tables.table import is_table, key


def patients_among(places: Sequence[str], group: str, **options: Unpack[ListingOptions]) -> list[Patient]:
    """In the order of their first images. `group` names a column, a level of folders, or `filename`."""
    if len(places) == 1 and is_table(places[0]):
        return _of_table(places[0], group, options)
    if names_paths(group):
        images = list(images_in(places, **options)())
        root = places[0] if len(places) == 1 and os.path.isdir(places[0]) else None
        return _gathered(images, _names_in_paths(images, group, root))
    if len(places) == 1 and (table := table_inside(Path(places[0]))).is_file():
        raise ValueError(f"--group names the column {group!r}; to screen the images that it lists, give {table}")
    raise ValueError(
        f"--group names {group!r}, but there is no table; folder1, folder2 and so on name the levels of folders, "
        f"and {FILE_NAME} the start of each file's name"
    )


def _of_table(place: str, group: str, options: ListingOptions) -> list[Patient]:
    names_column = not names_paths(group)
    table = listing_table(place, options, [group] if names_column else [])
    if names_column or (key(group) != FILE_NAME and key(group) in table.columns):
        names = groups_in(table, group)
        assert names is not None
        return _gathered(images_of_rows(table, options, taken=[group]), names)
    images = images_of_rows(table, options)
    return _gathered(images, _names_in_paths(images, group, None))


def _names_in_paths(images: Sequence[Source], group: str, root: str | None) -> list[str]:
    """Names that are alike in two folders stay apart, since to join two patients would give one a wrong answer."""
    paths = [str(name_of(image)) for image in images]
    if key(group) == FILE_NAME:
        return [os.path.join(os.path.dirname(path), os.path.basename(start_of_name(path))) for path in paths]
    if root is None:
        places = places_of_files(paths)
    else:
        places = places_of([Path(path).parent.relative_to(root).parts for path in paths])
    depth = max(levels_named(group)) + 1
    names = []
    for path, place in zip(paths, places, strict=True):
        if len(place.levels) < depth:
            raise ValueError(f"--group names {group}, but {path} does not lie that deep")
        names.append(os.fspath(Path(os.path.abspath(path)).parents[len(place.levels) - depth]))
    shared = os.path.abspath(root) if root else os.path.commonpath([os.path.dirname(name) for name in names])
    return [os.path.relpath(name, shared) for name in names]


def _gathered(images: Sequence[Source], names: Sequence[str]) -> list[Patient]:
    """A file that is listed twice for a patient counts once."""
    by_name: dict[str, dict[str | None, Source]] = {}
    for image, name in zip(images, names, strict=True):
        by_name.setdefault(name, {}).setdefault(name_of(image), image)
    return [Patient(list(frames.values()), name=name) for name, frames in by_name.items()]
