"""A folder with one subfolder of images for each class, and perhaps a table that gives their groups and masks."""

import glob
import os
from dataclasses import dataclass
from pathlib import Path

from pfdp.errors import TableError
from pfdp.io.images.folders import image_paths, is_of_unread_format
from pfdp.io.tables.groups import groups_in
from pfdp.io.tables.listed import listed_files, listed_masks
from pfdp.io.tables.table import GROUP, LABEL, PATH, TABLE_OF_FOLDER, key, read_table

#: Subfolders with only these names divide a data set into parts, not into classes.
_SPLITS = frozenset(["train", "training", "test", "testing", "val", "valid", "validation"])
_USUAL_FOLDER_OF_MASKS = "masks"


@dataclass(frozen=True, kw_only=True)
class FiledImage:
    """An image in a subfolder, with what the folder's table says about it."""

    path: str
    subfolder: str
    listed_label: str | None = None
    group: str | None = None
    mask: str | None = None


@dataclass(frozen=True, kw_only=True)
class _Row:
    label: str | None = None
    group: str | None = None
    mask: str | None = None


def table_inside(folder: Path) -> Path:
    """The folder's `labels.csv` in any letter case, whether or not it exists."""
    # Not `Path.glob`, which holds a far larger record of each file in the folder.
    names = glob.glob("[Ll][Aa][Bb][Ee][Ll][Ss].[Cc][Ss][Vv]", root_dir=folder)
    return folder / min(names, default=TABLE_OF_FOLDER)


class ClassFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.table_path = table_inside(folder)
        #: The images that lie in no subfolder. A logo or a video there is taken for part of the documents.
        self._loose: list[str] = []
        #: The topmost subfolder of each other image, by its path.
        self._subfolders: dict[str, str] = {}
        for path in image_paths(folder):
            parts = Path(path).relative_to(folder).parts
            if len(parts) > 1:
                self._subfolders[path] = parts[0]
            elif parts and not is_of_unread_format(path):  # a folder that cannot be listed gives itself
                self._loose.append(path)

    def shows_classes(self) -> bool:
        """Whether the subfolders could be the classes. One that holds only videos or raw files does not show it."""
        names = set()
        for path, subfolder in self._subfolders.items():
            if subfolder not in names and not is_of_unread_format(path):
                names.add(subfolder)
        return len(names - {_USUAL_FOLDER_OF_MASKS}) >= 2 and not self._loose

    def images(self) -> list[FiledImage]:
        """Every image but the masks. Raises `ValueError` if the folder is laid out otherwise."""
        self._require_classes()
        rows = _read_rows(self.table_path) if self.table_path.is_file() else {}
        images = []
        for path, subfolder in self._subfolders.items():
            row = rows.get(os.path.abspath(path), _Row())
            images.append(
                FiledImage(path=path, subfolder=subfolder, listed_label=row.label, group=row.group, mask=row.mask)
            )
        mask_paths = {os.path.abspath(row.mask) for row in rows.values() if row.mask}
        images = _without_masks(images, mask_paths)
        self._require_agreement(images)
        return images

    def _require_classes(self) -> None:
        names = sorted(set(self._subfolders.values()))
        if self._loose:
            cause = f"{self._loose[0]} is in none"
        elif not names:
            cause = "it has no images"
        elif all(key(name) in _SPLITS for name in names):
            cause = f"it has {', '.join(names)}"
        else:
            return
        raise ValueError(f"{self.folder} should have one subfolder of images for each class, but {cause}")

    def _require_agreement(self, images: list[FiledImage]) -> None:
        """The table may have its own name for a class, but only one, and not that of another subfolder."""
        classes = {key(subfolder) for subfolder in {image.subfolder for image in images}}
        name_in_table: dict[str, str] = {}
        for image in images:
            listed = key(image.listed_label or "")
            if not listed:
                continue
            filed = key(image.subfolder)
            is_second_name = name_in_table.setdefault(filed, listed) != listed
            is_another_class = listed in classes and listed != filed
            if is_second_name or is_another_class:
                raise TableError(
                    f"{self.table_path} labels {image.path} unlike its folder; "
                    "to go by the table, give the table's path"
                )


def _without_masks(images: list[FiledImage], mask_paths: set[str]) -> list[FiledImage]:
    """A subfolder that holds masks, and no image that the table describes, goes whole."""
    if not mask_paths:
        return images
    with_masks = {image.subfolder for image in images if os.path.abspath(image.path) in mask_paths}
    described = {image.subfolder for image in images if image.listed_label or image.group or image.mask}
    only_masks = with_masks - described
    return [
        image for image in images if image.subfolder not in only_masks and os.path.abspath(image.path) not in mask_paths
    ]


def _read_rows(table_path: Path) -> dict[str, _Row]:
    """By the full path of each image."""
    try:
        table = read_table(table_path, [PATH, LABEL, GROUP])
        paths = listed_files(table, PATH, must_exist=False)
        masks = listed_masks(table, must_exist=False)
        groups = groups_in(table)
        if not any(path and os.path.isfile(path) for path in paths):
            raise table.error(0, f"there is no file {table.column(PATH)[0]!r}, nor any other that it lists")
    except TableError as error:
        raise TableError(f"{error} (this table is read for its groups; mend it or move it away)") from None

    labels = table.columns.get(LABEL)
    rows = {}
    for index, path in enumerate(paths):
        if path:
            rows[os.path.abspath(path)] = _Row(
                label=labels[index] if labels else None,
                group=groups[index] if groups else None,
                mask=masks[index],
            )
    return rows
