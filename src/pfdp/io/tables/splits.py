"""The parts into which a data set comes divided: for training, for validation and for the test."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import Enum
from pathlib import Path
from typing import NamedTuple, get_args

from pfdp import arguments
from pfdp.io.tables.options import Splits
from pfdp.io.tables.table import Table, words_in

#: The folders on the way to an image, from the top.
type Folders = tuple[str, ...]

#: A column of splits has no more different values than this.
_MOST_SPELLINGS = 6
#: Not a path, which may have a part's name in it too.
_WORDS_ALONE = re.compile(r"[\w -]+")


class Part(Enum):
    """Each value matches the words that name such a part."""

    TRAINING = re.compile("train(ing)?(set|data)?")
    VALIDATION = re.compile("(val|valid|validate|validation|dev|eval|evaluation)(set|data)?")
    TEST = re.compile("(test(ing)?|holdout|heldout)(set|data)?")


class Place(NamedTuple):
    """Where an image lies."""

    #: None in a data set that has no parts.
    part: Part | None
    #: Its folders, less those that only divide the data set into parts.
    levels: Folders


def part_named(name: str) -> Part | None:
    for word in words_in(name):
        for part in Part:
            if part.value.fullmatch(word):
                return part
    return None


def are_splits(names: Collection[str]) -> bool:
    """Whether the folders that lie side by side, or the values of a column, divide a data set into parts.

    `test_positive` and `test_negative` are not two parts, and nor are `valid` and `invalid`.
    """
    parts = [part for name in names if (part := part_named(name))]
    if len(names) == 1:
        return bool(parts)
    if len(set(parts)) < 2:
        return False
    return len(parts) == len(names) or (Part.TRAINING in parts and len(parts) >= len(names) / 2)


def places_of(folders: Sequence[Folders]) -> list[Place]:
    """One for each image's folders. A folder beside the parts is a part too, unless it holds the parts once more."""
    children: dict[Folders, set[str]] = defaultdict(set)
    for path in set(folders):
        for depth, name in enumerate(path):
            children[path[:depth]].add(name)
    divided = {parent for parent, names in children.items() if are_splits(names)}

    def place_of(path: Folders) -> Place:
        part = None
        levels = []
        for depth, name in enumerate(path):
            if path[:depth] in divided:
                part = part_named(name) or part or Part.TRAINING
            else:
                levels.append(name)
        return Place(part, tuple(levels))

    places = {path: place_of(path) for path in set(folders)}
    return [places[path] for path in folders]


def places_of_files(paths: Sequence[str]) -> list[Place]:
    """From the deepest folder that they all share."""
    folders = [Path(os.path.abspath(path)).parent for path in paths]
    if len({folder.anchor for folder in folders}) != 1:  # on several drives, they share none
        return places_of([folder.parts for folder in folders])
    shared = len(Path(os.path.commonpath(set(folders))).parts)
    return places_of([folder.parts[shared:] for folder in folders])


def split_column(table: Table) -> str | None:
    """The column that gives each row's part, known by its values."""
    for name, cells in table.columns.items():
        values = set(cells)
        are_few_words = 1 < len(values) <= _MOST_SPELLINGS and all(map(_WORDS_ALONE.fullmatch, values))
        if are_few_words and all(map(part_named, values)) and are_splits(values):
            return name
    return None


def parts_of_rows(table: Table, paths: Sequence[str | None] | None) -> list[Part | None]:
    """From a column or, failing that, from the folders of the rows' files."""
    if column := split_column(table):
        return [part_named(cell) for cell in table.columns[column]]
    filled = {row: path for row, path in enumerate(paths or []) if path}
    places = dict(zip(filled, places_of_files(list(filled.values())), strict=True))
    return [places[row].part if row in places else None for row in range(len(table))]


def held_out_rows(table: Table, splits: Splits | None, paths: Sequence[str | None] | None) -> list[bool] | None:
    return held_out(parts_of_rows(table, paths) if splits == "keep" else [], splits)


def held_out(parts: Sequence[Part | None], splits: Splits | None) -> list[bool] | None:
    """Whether each case is kept for the test, or None if the parts are pooled."""
    if splits is not None:
        arguments.choice(splits, "splits", get_args(Splits.__value__))
    if splits != "keep":
        return None
    test = _test_among(parts)
    flags = [part is test for part in parts]
    if all(flags) or not any(flags):
        raise ValueError(
            "--splits keep needs a test part and another, as folders such as train and test or as a column of such "
            "words; for two separate tables, fit on one and give the other to evaluate --model"
        )
    return flags


def splits_in_words(parts: Sequence[Part | None], splits: Splits | None) -> list[str]:
    """A note, where the data set has several parts."""
    present = [part.name.lower() for part in Part if part in parts]
    if splits == "keep":
        test = _test_among(parts)
        return [f"the {test.name.lower()} part, of {parts.count(test)} images, is kept as the test"]
    if len(present) > 1:
        return [f"the {', '.join(present[:-1])} and {present[-1]} parts are pooled (--splits keep keeps the test)"]
    return []


def _test_among(parts: Sequence[Part | None]) -> Part:
    return Part.TEST if Part.TEST in parts else Part.VALIDATION
