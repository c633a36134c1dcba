"""Finds the files that a table lists, whichever system wrote their paths."""

import os
from collections import defaultdict
from functools import cache
from pathlib import PureWindowsPath

from pfdp.io.images.reading import Masked, Source
from pfdp.io.tables.table import Table, key


def listed_files(table: Table, column: str, *, must_exist: bool = True) -> list[str | None]:
    """A path for each row, or None for a blank cell. Relative paths start at the table's folder."""
    folder = os.path.dirname(table.path)

    @cache
    def names_in(parent: str) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in os.listdir(parent or ".") if os.path.isdir(parent or ".") else []:
            names[key(name)].append(name)
        return names

    def follow(parts: tuple[str, ...]) -> str | None:
        """Letter case is ignored, as on Windows and macOS, where that leaves one choice."""
        path = folder
        for part in parts:
            if not os.path.exists(os.path.join(path, part)):
                alike = names_in(path).get(key(part), [])
                if len(alike) != 1:
                    return None
                part = alike[0]
            path = os.path.join(path, part)
        return path if os.path.isfile(path) else None

    def find(index: int, cell: str) -> str:
        plain = os.path.join(folder, cell)
        if os.path.isfile(plain):
            return plain
        written = PureWindowsPath(cell)
        parts = written.parts[1:] if written.anchor else written.parts
        # Of a full Windows path, the end still holds: the file with its folder, or the file beside the table.
        beside = len(parts) > 1 and key(parts[-2]) == key(table.path.resolve().parent.name)
        ends = [parts[start:] for start in range(len(parts) - 1 + beside)] if written.drive else [parts]
        found = next(filter(None, map(follow, ends[-20:])), None) if written.drive or not written.root else None
        if found is None and must_exist:
            raise table.error(index, f"there is no file {cell!r} (paths start at the table's own folder)")
        return found or plain

    return [find(index, cell) if cell else None for index, cell in enumerate(table.column(column))]


def listed_images(table: Table, *, must_exist: bool = True) -> list[Source]:
    """Each row's `path`, with its `mask` where it has one."""
    paths = listed_files(table, "path", must_exist=must_exist)
    masks = listed_files(table, "mask", must_exist=must_exist) if "mask" in table.columns else [None] * len(table)
    sources: list[Source] = []
    for index, (path, mask) in enumerate(zip(paths, masks, strict=True)):
        if path is None:
            raise table.error(index, "its path is blank")
        sources.append(path if mask is None else Masked(path, mask))
    return sources
