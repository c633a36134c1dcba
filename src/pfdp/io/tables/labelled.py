"""Labelled images, from a folder of classes or a table."""

from __future__ import annotations

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pfdp.errors import TableError
from pfdp.io.images.folders import image_paths
from pfdp.io.images.reading import Masked, Source, name_of
from pfdp.io.tables.listed import listed_files, listed_images
from pfdp.io.tables.table import Table, key, read_table

MAX_CLASSES = 100
NEGATIVE = frozenset(["normal", "false", "0", "no", "negative", "healthy", "control", "well", "absent", "-"])
MISSING = frozenset(["", "na", "n/a", "nan", "null", "#n/a", "<na>", "-", "?"])
_WHO = "patient(en)?|paciente|subject|participant|person"
_TAG = "id|identifier|no|nr|num|number|code|name|ref|#"
#: Names of the patient's column, less spaces and stops, the surest first. "PT" and "case" alone are other things.
_PATIENT = ("group", f"pid|mrn|({_WHO})({_TAG})?|({_TAG})({_WHO})|(group|pat|pt|subj)({_TAG})", f"case({_TAG})")
_SPLITS = frozenset(["train", "training", "test", "testing", "val", "valid", "validation"])


@dataclass(frozen=True)
class Labelled:
    images: list[Source]
    labels: list[str]
    #: The patient of each image, or None if no groups were given.
    groups: list[str] | None = None

    def __post_init__(self) -> None:
        for name in ("labels", "groups"):  # they may come as arrays, or as numbers
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, [str(value) for value in values])
                if len(values) != len(self.images):
                    raise ValueError(f"there are {len(self.images)} images but {len(values)} {name}")


def read_labelled(data: str | os.PathLike[str], label: str = "label") -> Labelled:
    """Read a folder with one subfolder for each class, or a table with `path`, `label` and optionally `group`.

    A `labels.csv` in such a folder gives the groups and masks of the images that it lists.
    """
    if os.path.isdir(data):
        return _from_folder(Path(data), label)
    table = read_table(data, ["path", label, "group"])
    images, labels, groups = listed_images(table), labels_in(table, label), groups_in(table)
    first: dict[str, int] = {}
    for index, image in enumerate(images):
        earlier = first.setdefault(os.path.abspath(name_of(image) or ""), index)
        if labels[earlier] != labels[index] or (groups and groups[earlier] != groups[index]):
            raise table.error(index, f"row {table.numbers[earlier]} gives {name_of(image)} another label or group")
    kept = first.values()
    return Labelled([images[i] for i in kept], [labels[i] for i in kept], groups and [groups[i] for i in kept])


def labels_in(table: Table, column: str) -> list[str]:
    missing = MISSING - {"-"} if "+" in table.column(column) else MISSING
    for index, cell in enumerate(table.column(column)):
        if key(cell) in missing:
            raise table.error(index, f"its {column} is {repr(cell) if cell else 'blank'}; label the row or remove it")
    return spelled_alike(plain_number(cell.removesuffix(".") or cell) for cell in table.column(column))


def group_column(table: Table) -> str | None:
    """`group`, or else a column whose name says that it is the patient. To pass over it would split patients."""
    names = {name: re.sub(r"[ _.:'-]", "", name) for name, cells in table.columns.items() if any(cells)}
    named = [name for pattern in _PATIENT for name, bare in names.items() if re.fullmatch(pattern, bare)]
    ids = list(filter(None, table.columns.get("id", [])))
    return next(iter(named), "id" if len(set(ids)) < len(ids) else None)


def groups_in(table: Table) -> list[str] | None:
    if (column := group_column(table)) is None:
        return None
    cells = table.column(column)
    for index, cell in enumerate(cells):
        if not cell:  # merged cells and "same as above" look like this, and a guess could split a patient
            raise table.error(index, f"its {column} is blank, though other rows have one; give every row its patient")
    return spelled_alike(map(plain_number, cells))


def spelled_alike(names: Iterable[str]) -> list[str]:
    """Names that differ only in case or spacing take their commonest spelling."""
    names = list(names)
    commonest = {key(name): name for name, _ in reversed(Counter(names).most_common())}
    spelling = {name: commonest[key(name)] for name in set(names)}
    return [spelling[name] for name in names]


def ordered_classes(labels: Iterable[str], positive: object = None) -> tuple[str, ...]:
    """The classes in alphabetical order; but of two, the negative one first."""
    positive = None if positive is None else str(positive)
    classes = sorted(set(labels), key=key)
    keys = [key(name) for name in classes]
    if len(classes) < 2:
        raise ValueError(f"at least two classes are needed, but there is only {', '.join(classes) or 'nothing'}")
    if len(classes) > MAX_CLASSES:
        raise ValueError(f"there are {len(classes)} different labels, over the limit of {MAX_CLASSES} classes")
    if positive is not None and key(positive) not in keys:
        raise ValueError(f"the positive class {positive!r} is not one of {', '.join(classes[:20])}")
    if len(classes) > 2:
        return tuple(classes)
    negative = [name != key(positive) if positive is not None else name in NEGATIVE for name in keys]
    if sum(negative) != 1:
        raise ValueError(f"say which of {classes[0]!r} and {classes[1]!r} is the positive class, with --positive")
    return tuple(classes if negative[0] else classes[::-1])


def plain_number(cell: str) -> str:
    return re.sub(r"^(\d+)[.,]0$", r"\1", cell)


def table_inside(folder: Path) -> Path:
    """The folder's `labels.csv` in any letter case, whether or not it exists."""
    # Not `Path.glob`, which holds a far larger record of each file in the folder.
    return folder / min(glob.glob("[Ll][Aa][Bb][Ee][Ll][Ss].[Cc][Ss][Vv]", root_dir=folder), default="labels.csv")


def _from_folder(folder: Path, label: str) -> Labelled:
    paths, beside = list(image_paths(folder)), table_inside(folder)
    loose = [path for path in paths if Path(path).parent == folder]
    tops = {Path(path).relative_to(folder).parts[0] for path in paths if Path(path) != folder}
    if beside.is_file() and (label != "label" or loose or len(tops - {"masks"}) < 2):
        return read_labelled(beside, label)
    if loose or not tops or {*map(key, tops)} <= _SPLITS:
        cause = f"{loose[0]} is in none" if loose else f"it has {', '.join(sorted(tops)) or 'no images'}"
        raise ValueError(f"{folder} should have one subfolder of images for each class, but {cause}")
    listed = _listed(beside) if beside.is_file() else {}
    outlines = {os.path.abspath(row.mask) for row in listed.values() if row.mask}
    top = {path: Path(path).relative_to(folder).parts[0] for path in paths}
    rows = {path: listed.get(os.path.abspath(path), _Row()) for path in paths}
    of_masks = {top[path] for path in paths if os.path.abspath(path) in outlines} - {
        top[p] for p in paths if any(rows[p])
    }
    paths = [path for path in paths if top[path] not in of_masks and os.path.abspath(path) not in outlines]
    meant: dict[str, str] = {}
    classes = {key(name) for name in {top[path] for path in paths}}
    for path in paths:
        own, said = key(top[path]), key(rows[path].label or "")
        if said and (meant.setdefault(own, said) != said or (said in classes and said != own)):
            raise TableError(f"{beside} labels {path} unlike its folder; to go by the table, give the table's path")
    return Labelled(
        [Masked(path, mask) if (mask := rows[path].mask) else path for path in paths],
        spelled_alike(top[path] for path in paths),
        [rows[path].group or path for path in paths] if any(row.group for row in rows.values()) else None,
    )


class _Row(NamedTuple):
    label: str | None = None
    group: str | None = None
    mask: str | None = None


def _listed(path: Path) -> dict[str, _Row]:
    """By the full path of each image."""
    try:
        table = read_table(path, ["path", "label", "group"])
        images, blank = listed_files(table, "path", must_exist=False), [None] * len(table)
        masks = listed_files(table, "mask", must_exist=False) if "mask" in table.columns else blank
        rows = map(_Row, table.columns.get("label", blank), groups_in(table) or blank, masks)
        if not any(image and os.path.isfile(image) for image in images):
            raise table.error(0, f"there is no file {table.column('path')[0]!r}, nor any other that it lists")
    except TableError as error:
        raise TableError(f"{error} (this table is read for its groups; mend it or move it away)") from None
    return {os.path.abspath(image): row for image, row in zip(images, rows, strict=True) if image}
