"""Finds the files that the cells of a column name, whichever system wrote their paths and wherever they start."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath

from pfdp.io.images import formats
from pfdp.io.images.folders import image_paths
from pfdp.io.tables.cells import plain_number
from pfdp.io.tables.mask_files import masks_among
from pfdp.io.tables.table import key

#: How many endings of a path are tried. It bounds the work for a cell of junk.
_MOST_ENDINGS = 20


class FileSearch:
    """Looks from one folder. No folder below it is listed twice."""

    def __init__(self, folder: str, *, for_masks: bool = False, is_named: bool = False) -> None:
        """`is_named` says that the user gave this as the folder of the images."""
        self.folder = folder
        self._for_masks = for_masks
        self._is_named = is_named
        self._listings: dict[str, dict[str, list[str]]] = {}

    def as_written(self, cell: str) -> str:
        return os.path.join(self.folder, cell)

    def find_all(self, cells: Collection[str]) -> dict[str, list[str]]:
        """The files that each cell may mean.

        A looser way to read the cells serves only where none is found as it is written, and most are found that
        way. So a file that is missing is never made up for by its namesake in another folder.
        """
        found = {cell: self._in_place(cell) for cell in cells}
        if any(found.values()):
            return found
        looser_ways: list[Callable[[str], list[str]]] = [self._by_its_end, self._further_down]
        for way in looser_ways:
            loosely = {cell: way(cell) for cell in cells}
            meant = {files[0] for files in loosely.values() if files}
            spellings = {tuple(map(key, PureWindowsPath(cell).parts)) for cell, files in loosely.items() if files}
            is_ambiguous = any(len(files) > 1 for files in loosely.values())
            if len(spellings) >= len(cells) / 2 and (is_ambiguous or len(meant) == len(spellings)):
                return loosely
        return found

    def _in_place(self, cell: str) -> list[str]:
        path = self.as_written(cell)
        if os.path.isfile(path):
            return [path]
        written = PureWindowsPath(cell)  # it takes slashes of either kind
        if written.drive:
            return self._by_its_end(cell)
        return [] if written.root else self._follow(written.parts)

    def _by_its_end(self, cell: str) -> list[str]:
        """Of a path that starts further up, the end still holds: the file with its folder, or the file in this one."""
        written = PureWindowsPath(cell)
        parts = written.parts[1:] if written.anchor else written.parts
        endings = [parts[start:] for start in range(len(parts) - 1)]
        if len(parts) > 1 and (self._is_named or key(parts[-2]) == key(Path(self.folder).resolve().name)):
            endings.append(parts[-1:])
        for ending in endings[-_MOST_ENDINGS:]:
            if found := self._follow(ending):
                return found
        return []

    def _further_down(self, cell: str) -> list[str]:
        """The images in any subfolder whose paths end with the cell."""
        *folders, name = [key(part) for part in PureWindowsPath(cell).parts] or [""]
        found = self._all_images.get(name) or self._all_images.get(_as_identifier(name), [])
        if folders:
            found = [path for path in found if list(map(key, Path(path).parts[-1 - len(folders) : -1])) == folders]
        if len(found) > 1:
            found = [path for path in found if (path in self._masks) == self._for_masks] or found
        return found

    def _follow(self, parts: Sequence[str]) -> list[str]:
        """Letter case is ignored, as on Windows and macOS, and the extension may be left off."""
        if not parts:
            return []
        folder = self.folder
        for part in parts[:-1]:
            if not os.path.exists(os.path.join(folder, part)):
                alike = self._listing(folder).get(key(part), [])
                if len(alike) != 1:
                    return []
                part = os.path.basename(alike[0])
            folder = os.path.join(folder, part)

        path = os.path.join(folder, parts[-1])
        if os.path.isfile(path):
            return [path]
        listing = self._listing(folder)
        for name in (key(parts[-1]), _as_identifier(parts[-1])):
            if files := [path for path in listing.get(name, []) if os.path.isfile(path)]:
                return files
        return []

    def _listing(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._listings:
            names = sorted(os.listdir(folder or os.curdir)) if os.path.isdir(folder or os.curdir) else []
            self._listings[folder] = _by_names([os.path.join(folder, name) for name in names])
        return self._listings[folder]

    @cached_property
    def _paths(self) -> list[str]:
        paths = image_paths(self.folder or os.curdir)
        return [path if self.folder else os.path.normpath(path) for path in paths if os.path.isfile(path)]

    @cached_property
    def _all_images(self) -> dict[str, list[str]]:
        return _by_names(self._paths)

    @cached_property
    def _masks(self) -> set[str]:
        return masks_among(self._paths, self.folder).files


def _by_names(paths: Sequence[str]) -> dict[str, list[str]]:
    """Each path by the `key` of its last name and, if that is an image's, also as an identifier."""
    by_name = defaultdict(list)
    for path in paths:
        name = key(os.path.basename(path))
        by_name[name].append(path)
        if name.endswith(formats.EXTENSIONS):
            stem = os.path.splitext(name)[0]
            by_name[_as_identifier(stem)].append(path)
            if stem.isdecimal():  # where both 7.jpg and 007.jpg exist, a cell means its own
                by_name[stem].append(path)
    return by_name


def _as_identifier(name: str) -> str:
    """Marked apart from any file's name. A spreadsheet makes 7 of 007, and a data frame 7.0."""
    plain = plain_number(key(name))
    return "/" + (plain.lstrip("0") if plain.isdecimal() else plain)
