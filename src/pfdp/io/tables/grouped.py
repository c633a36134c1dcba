"""Gathers the photos and clips that a command is given into patients."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from pfdp.io.images.reading import Source, name_of
from pfdp.io.tables.folder_table import table_inside
from pfdp.io.tables.groups import groups_in
from pfdp.io.tables.levels import ENDS_WITH_DAY, FILE_NAME, levels_named, names_paths, start_of_name
from pfdp.io.tables.options import ListingOptions
from pfdp.io.tables.patients import Patient
from pfdp.io.tables.places import images_in, images_of_rows, listing_table
from pfdp.io.tables.splits import places_of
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
        return list(map(_start_in_its_folder, paths))
    folders = [Path(os.path.abspath(path)).parent for path in paths]
    top = os.path.abspath(root) if root else os.path.commonpath(folders)
    below_top = [folder.relative_to(top).parts for folder in folders]
    depth = max(levels_named(group)) + 1
    names = []
    for path, parts, place in zip(paths, below_top, places_of(below_top), strict=True):
        if len(place.levels) < depth:
            raise ValueError(f"--group names {group}, but {path} does not lie that deep")
        names.append(_down_to(place.levels[:depth], parts))
    return names


def _down_to(levels: Sequence[str], parts: Sequence[str]) -> str:
    """The parts of a path as far as the last of these levels. Those that are splits count as no level."""
    end = 0
    for level in levels:
        end = parts.index(level, end) + 1
    return "/".join(parts[:end])


def _start_in_its_folder(path: str) -> str:
    start = os.path.basename(start_of_name(path))
    if ENDS_WITH_DAY.search(start):
        raise ValueError(f"--group {FILE_NAME} would take {path} for the patient {start}, which is a day; use a table")
    return os.path.join(os.path.dirname(path), start)


def _gathered(images: Sequence[Source], names: Sequence[str]) -> list[Patient]:
    """A file that is listed twice for a patient counts once."""
    patient_of: dict[str | None, str] = {}
    frames: dict[str, list[Source]] = {}
    for image, name in zip(images, names, strict=True):
        path = name_of(image)
        if path not in patient_of:
            frames.setdefault(name, []).append(image)
        if patient_of.setdefault(path, name) != name:
            raise ValueError(f"{path} is listed for two patients, {patient_of[path]} and {name}")
    return [Patient(own, name=name) for name, own in frames.items()]
