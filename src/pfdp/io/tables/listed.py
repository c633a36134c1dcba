"""Finds the files that a table lists, whichever system wrote their paths."""

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from pfdp.io.images.reading import Masked, Source
from pfdp.io.images.special_files import IS_SPECIAL, NeverOpened, is_special
from pfdp.io.tables.table import MASK, PATH, Table, key

#: How many endings of a full Windows path are tried. It bounds the work for a cell of junk.
_MOST_ENDINGS = 20


def listed_files(table: Table, column: str, *, must_exist: bool = True) -> list[str | None]:
    """A path for each row, or None for a blank cell. Relative paths start at the table's folder."""
    search = _FileSearch(table.path)
    paths: list[str | None] = []
    for index, cell in enumerate(table.column(column)):
        if not cell:
            paths.append(None)
        elif found := search.find(cell):
            paths.append(found)
        elif is_special(search.as_written(cell)):
            if must_exist:
                raise table.error(index, f"{cell!r} cannot be read: {IS_SPECIAL}")
            paths.append(NeverOpened(search.as_written(cell)))
        elif must_exist:
            raise table.error(index, f"there is no file {cell!r} (paths start at the table's own folder)")
        else:
            paths.append(search.as_written(cell))
    return paths


def listed_masks(table: Table, *, must_exist: bool = True) -> list[str | None]:
    """The path of each row's mask, or None where it has none."""
    if MASK not in table.columns:
        return [None] * len(table)
    return listed_files(table, MASK, must_exist=must_exist)


def listed_images(table: Table, *, must_exist: bool = True) -> list[Source]:
    """Each row's `path`, with its `mask` where it has one."""
    paths = listed_files(table, PATH, must_exist=must_exist)
    masks = listed_masks(table, must_exist=must_exist)
    sources: list[Source] = []
    for index, (path, mask) in enumerate(zip(paths, masks, strict=True)):
        if path is None:
            raise table.error(index, "its path is blank")
        sources.append(path if mask is None else Masked(path, mask))
    return sources


class _FileSearch:
    """Looks for files from a table's folder. No folder is listed twice."""

    def __init__(self, table_path: Path) -> None:
        self._table_path = table_path
        self._folder = os.path.dirname(table_path)
        self._listings: dict[str, dict[str, list[str]]] = {}

    def as_written(self, cell: str) -> str:
        return os.path.join(self._folder, cell)

    def find(self, cell: str) -> str | None:
        path = self.as_written(cell)
        if os.path.isfile(path):
            return path
        for parts in self._relative_paths(PureWindowsPath(cell)):
            if found := self._follow(parts):
                return found
        return None

    def _relative_paths(self, written: PureWindowsPath) -> list[tuple[str, ...]]:
        """What a path, with slashes of either kind, may mean from the table's folder. The longest comes first."""
        if not written.drive:
            return [] if written.root else [written.parts]
        # Of a full Windows path, the end still holds: the file with its folder, or the file beside the table.
        parts = written.parts[1:]
        endings = [parts[start:] for start in range(len(parts) - 1)]
        if len(parts) > 1 and key(parts[-2]) == key(self._table_path.resolve().parent.name):
            endings.append(parts[-1:])
        return endings[-_MOST_ENDINGS:]

    def _follow(self, parts: Sequence[str]) -> str | None:
        """Letter case is ignored, as on Windows and macOS, where that leaves one choice."""
        path = self._folder
        for part in parts:
            if not os.path.exists(os.path.join(path, part)):
                alike = self._listing(path).get(key(part), [])
                if len(alike) != 1:
                    return None
                part = alike[0]
            path = os.path.join(path, part)
        return path if os.path.isfile(path) else None

    def _listing(self, folder: str) -> dict[str, list[str]]:
        """The names in a folder, by their `key`."""
        folder = folder or os.curdir
        if folder not in self._listings:
            names: dict[str, list[str]] = {}
            if os.path.isdir(folder):
                for name in os.listdir(folder):
                    names.setdefault(key(name), []).append(name)
            self._listings[folder] = names
        return self._listings[folder]
