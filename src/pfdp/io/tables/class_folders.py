"""A folder with a subfolder of images for each class, perhaps within splits, and perhaps with masks and a table."""

import filecmp
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pfdp.io.images.folders import image_paths, is_of_unread_format
from pfdp.io.tables.folder_table import FolderTable, table_inside
from pfdp.io.tables.groups import PERSON
from pfdp.io.tables.image_table import read_image_table, relabelling_in_words, table_layout
from pfdp.io.tables.labels import relabelled
from pfdp.io.tables.layout import Layout
from pfdp.io.tables.levels import class_level, levels_named, names_at
from pfdp.io.tables.mask_files import FoundMasks, masks_among
from pfdp.io.tables.options import DataOptions
from pfdp.io.tables.splits import Folders, Place, places_of
from pfdp.io.tables.table import LABEL, is_table, key

_NAME_OF_PATIENT = re.compile(rf"({PERSON})[\W_]*\d+")


class _NoClassesError(ValueError):
    """The folders do not give the classes, though a table may."""


def folder_layout(folder: Path, label: str, options: DataOptions) -> Layout:
    """The subfolders give the classes. Where they cannot, or `label` names a column, the folder's table does."""
    paths = [path for path in image_paths(folder) if not _is_part_of_the_documents(path, folder)]
    table_path = table_inside(folder)
    if not table_path.is_file():
        if options.get("path") or options.get("images"):
            raise ValueError(f"--path and --images go with a table, but {folder} is a folder without a labels.csv")
        return _by_folders(folder, paths, label, None, options)

    if key(label) == LABEL or levels_named(label):
        try:
            return _by_folders(folder, paths, label, table_path, options)
        except _NoClassesError:
            if levels_named(label):
                raise
    layout = table_layout(read_image_table(table_path, label, options), label, options)
    if not any(layout.masks):
        _add_masks(layout, masks_among(paths, folder))
    return layout


def _by_folders(folder: Path, paths: list[str], label: str, table_path: Path | None, options: DataOptions) -> Layout:
    found_masks = masks_among(paths, folder)
    places, notes = _filed_images([path for path in paths if path not in found_masks.files], folder)
    if table_path and not _shows_classes(places):
        raise _NoClassesError(f"{folder} has no subfolders of classes")
    table = FolderTable(table_path, options) if table_path else None
    if table:
        places = {path: places[path] for path in table.without_masks(list(places))}
        if not _shows_classes(places):
            raise _NoClassesError(f"{folder} has no subfolders of classes")

    paths = list(places)
    levels = [place.levels for place in places.values()]
    if key(label) == LABEL:
        depth = _depth_of_classes(folder, paths, levels, table)
        label = f"folder{depth + 1}"
        if depth:
            notes.append(f"the folders at {label} are taken for the classes")
    names = names_at(label, levels, paths, "--label")
    if table:
        table.require_agreement(paths, names)

    labels = relabelled(names, options.get("relabel"))
    kept = [path for path, name in zip(paths, labels, strict=True) if name is not None]
    layout = Layout(
        paths=kept,
        labels=[name for name in labels if name is not None],
        masks=[None] * len(kept),
        parts=[places[path].part for path in kept],
        levels=[places[path].levels for path in kept],
        notes=notes + relabelling_in_words(labels),
    )
    if table:
        table.add_to(layout)
    if not (table and table.gives_masks):
        _add_masks(layout, found_masks)
    layout.complete_from_paths(options, levels_named(label))
    return layout


def _is_part_of_the_documents(path: str, folder: Path) -> bool:
    """As a logo or a video in the top folder is. A folder that cannot be listed gives itself, and is no image."""
    return Path(path) == folder or (Path(path).parent == folder and is_of_unread_format(path))


def _filed_images(paths: Sequence[str], folder: Path) -> tuple[dict[str, Place], list[str]]:
    """Where each image of a class lies, and notes on those that are left out."""
    folders = [Path(path).relative_to(folder).parts[:-1] for path in paths]
    places = dict(zip(paths, places_of(folders), strict=True))
    labelled_parts = {place.part for place in places.values() if place.levels}
    unlabelled = [path for path, place in places.items() if not place.levels]
    for path in unlabelled:
        # A competition's test part comes without its classes.
        if not labelled_parts or places[path].part is None or places[path].part in labelled_parts:
            why = "" if places[path].part is None else ", since its folder's name is that of a split"
            raise _no_classes(folder, f"{path} is in none{why}")
    if not places:
        raise _no_classes(folder, "it has no images")

    notes = []
    if unlabelled:
        notes.append(f"{len(unlabelled)} images in {os.path.dirname(unlabelled[0])} have no class, and are left out")
    copies = _second_copies({path: place for path, place in places.items() if place.levels})
    if copies:
        notes.append(f"{len(copies)} files in a second copy of the splits are left out")
    return {path: place for path, place in places.items() if place.levels and path not in copies}, notes


def _second_copies(places: dict[str, Place]) -> set[str]:
    """An archive may hold the whole data set once more, in a subfolder."""
    namesakes: dict[tuple[Place, str], list[str]] = defaultdict(list)
    for path in sorted(places, key=len):
        namesakes[places[path], os.path.basename(path)].append(path)
    return {
        path
        for first, *others in namesakes.values()
        for path in others
        if os.path.isfile(path) and os.path.isfile(first) and filecmp.cmp(first, path, shallow=False)
    }


def _shows_classes(places: dict[str, Place]) -> bool:
    """Whether there are several folders of images. One that holds only videos or raw files does not count."""
    found = set()
    for path, place in places.items():
        if place.levels not in found and not is_of_unread_format(path):
            found.add(place.levels)
    return len(found) > 1


def _depth_of_classes(folder: Path, paths: list[str], levels: list[Folders], table: FolderTable | None) -> int:
    if table and table.gives_classes:
        depth = table.level_of_labels(paths, levels)
        if depth is None:
            raise _no_classes(folder, "its subfolders are batches or patients")
        return depth
    depth = class_level(levels, folder)
    if all(_NAME_OF_PATIENT.fullmatch(key(folders[depth])) for folders in set(levels)):
        raise _no_classes(folder, "its subfolders are patients")
    return depth


def _no_classes(folder: Path, cause: str) -> _NoClassesError:
    message = f"{folder} should have one subfolder of images for each class, but {cause}"
    if tables := sorted(filter(is_table, folder.iterdir())):
        message += f"; if a table gives the labels, give its path, such as {tables[0]}"
    return _NoClassesError(message)


def _add_masks(layout: Layout, found: FoundMasks) -> None:
    masks = {os.path.abspath(image): mask for image, mask in found.of_image.items()}
    layout.masks = [masks.get(os.path.abspath(path)) for path in layout.paths]
    layout.notes += found.notes
