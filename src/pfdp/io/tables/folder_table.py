"""The `labels.csv` of a folder of classes, which gives the patients, sites and masks of its images."""

import glob
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pfdp.errors import TableError
from pfdp.io.tables.class_columns import labels_from_columns
from pfdp.io.tables.groups import Grouping
from pfdp.io.tables.image_table import class_columns_of, patients_and_sites, read_image_table
from pfdp.io.tables.labels import compared
from pfdp.io.tables.layout import Layout
from pfdp.io.tables.listed import listed_files, listed_masks, mask_column, path_column
from pfdp.io.tables.options import DataOptions
from pfdp.io.tables.splits import Folders, part_named, split_column
from pfdp.io.tables.table import LABEL, TABLE_OF_FOLDER, Table

_WHY_READ = "(this table is read for its groups; mend it or move it away)"


def table_inside(folder: Path) -> Path:
    """The folder's `labels.csv` in any letter case, whether or not it exists."""
    # Not `Path.glob`, which holds a far larger record of each file in the folder.
    names = glob.glob("[Ll][Aa][Bb][Ee][Ll][Ss].[Cc][Ss][Vv]", root_dir=folder)
    return folder / min(names, default=TABLE_OF_FOLDER)


class FolderTable:
    def __init__(self, path: Path, options: DataOptions) -> None:
        images = options.get("images")
        try:
            self.table = table = read_image_table(path, LABEL, options)
            self._column = path_column(table, options.get("path"), images=images, taken=[LABEL, options.get("site")])
            self._paths = listed_files(table, self._column, must_exist=False, images=images)
            self._masks = listed_masks(table, must_exist=False, images=images)
            if not any(path and os.path.isfile(path) for path in self._paths):
                first = table.column(self._column)[0]
                raise table.error(0, f"there is no file {first!r}, nor any other that it lists")
        except TableError as error:
            raise TableError(f"{error} {_WHY_READ}") from None
        self._options = options
        self._labels = [compared(label) for label in _labels_if_any(table, options)]
        self._rows = {os.path.abspath(path): row for row, path in enumerate(self._paths) if path}

    @property
    def gives_masks(self) -> bool:
        return mask_column(self.table) is not None

    @property
    def gives_classes(self) -> bool:
        return len(set(self._labels) - {""}) > 1

    def without_masks(self, paths: Sequence[str]) -> list[str]:
        """A folder that holds masks, and no image that the table lists, goes whole."""
        masks = {os.path.abspath(mask) for mask in self._masks if mask}
        only_masks = {os.path.dirname(mask) for mask in masks} - {os.path.dirname(path) for path in self._rows}
        full_paths = {path: os.path.abspath(path) for path in paths}
        return [
            path for path, full in full_paths.items() if full not in masks and os.path.dirname(full) not in only_masks
        ]

    def level_of_labels(self, paths: Sequence[str], levels: Sequence[Folders]) -> int | None:
        """The level whose folders have its labels' names, or else stand one for each. None if there is none."""
        matching = []
        for depth in range(min(map(len, levels))):
            pairs = self._folders_with_labels(paths, [folders[depth] for folders in levels])
            filed = {folder for folder, _ in pairs}
            listed = {label for _, label in pairs}
            if filed & listed:
                return depth
            if len(pairs) == len(filed) == len(listed):
                matching.append(depth)
        return min(matching, default=None)

    def require_agreement(self, paths: Sequence[str], folders: Sequence[str]) -> None:
        """The table may have its own name for a class, but only one, and not that of another folder."""
        classes = set(map(compared, set(folders)))
        name_in_table: dict[str, str] = {}
        for (filed, listed), path in self._folders_with_labels(paths, folders).items():
            is_second_name = name_in_table.setdefault(filed, listed) != listed
            is_another_class = listed in classes and listed != filed
            if is_second_name or is_another_class:
                raise TableError(
                    f"{self.table.path} labels {path} unlike its folder; to go by the table, give the table's path"
                )

    def add_to(self, layout: Layout) -> None:
        rows = [self._rows.get(os.path.abspath(path)) for path in layout.paths]
        given = patients_and_sites(self.table, [self._column], self._options)
        if self.gives_masks:
            layout.masks = [None if row is None else self._masks[row] for row in rows]
        if column := split_column(self.table):
            layout.parts = [None if row is None else part_named(self.table.columns[column][row]) for row in rows]
        if given.sites:
            if None in rows:
                raise TableError(f"{self.table.path} does not list {layout.paths[rows.index(None)]}, so it has no site")
            layout.sites = [given.sites[row] for row in rows if row is not None]
        if given.grouping and given.grouping.names:
            layout.grouping = self._grouping(layout.paths, rows, given.grouping.names, given.grouping.words)

    def _grouping(self, paths: list[str], rows: list[int | None], names: list[str], words: str) -> Grouping:
        """An image that is not listed is a patient by itself, unless a row that names no file may be meant for it."""
        if None in rows:
            unlisted = paths[rows.index(None)]
            for row, path in enumerate(self._paths):
                if not (path and os.path.isfile(path)):
                    cell = self.table.columns[self._column][row]
                    raise self.table.error(
                        row, f"there is no file {cell!r}, and no row gives the patient of {unlisted} {_WHY_READ}"
                    )
            words += f", but for {rows.count(None)} images that it does not list, each taken for its own"
        groups = [path if row is None else names[row] for path, row in zip(paths, rows, strict=True)]
        return Grouping(groups, f"in {self.table.path.name}, {words}")

    def _folders_with_labels(self, paths: Sequence[str], folders: Sequence[str]) -> dict[tuple[str, str], str]:
        """Each folder with each label that the table gives to an image in it, and the first such image."""
        pairs: dict[tuple[str, str], str] = {}
        for path, folder in zip(paths, folders, strict=True):
            row = self._rows.get(os.path.abspath(path))
            if row is not None and self._labels[row]:
                pairs.setdefault((compared(folder), self._labels[row]), path)
        return pairs


def _labels_if_any(table: Table, options: DataOptions) -> list[str]:
    """Blanks where it has none, or none that are clear: the folders then give the classes."""
    with suppress(TableError):
        if columns := class_columns_of(table, options):
            return labels_from_columns(table, columns)
    return table.columns.get(LABEL) or [""] * len(table)
