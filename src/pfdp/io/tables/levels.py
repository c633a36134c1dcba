"""Tells which level of a data set's folders holds the classes, and which the patients.

Options name the levels as they name a table's columns: `folder1` is the topmost, not counting splits.
"""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from pfdp.io.tables.cells import spelled_alike
from pfdp.io.tables.groups import NO_GROUPS, Grouping
from pfdp.io.tables.identifiers import FEW_ROWS_EACH, MANY_CODES, MANY_WORDS, are_codes, is_repeating_identifier
from pfdp.io.tables.labels import NEGATIVE
from pfdp.io.tables.splits import Folders
from pfdp.io.tables.table import key

#: As the group, it says that the start of each file's name is the patient.
FILE_NAME = "filename"
_LEVEL = re.compile(r"folder([1-9])")
#: Up to the end of the first number, where more follows: "person12" in "person12_left".
_START_OF_NAME = re.compile(r"\D*\d+(?=[\W_]+\w)")
#: As in the names that cameras give: "IMG_20240301".
ENDS_WITH_DAY = re.compile(r"(?<!\d)20\d\d[01]\d[0-3]\d$")
#: Folders with more images than this, on average, may be mere batches.
_MOST_IMAGES_OF_A_PATIENT = 200


def names_paths(option: str | None) -> bool:
    """Whether an option names something in the images' paths, and not a column."""
    return option is not None and (key(option) == FILE_NAME or bool(levels_named(option)))


def levels_named(option: str) -> list[int]:
    """From 0, for "folder1" or "folder1,folder2". Empty for any other text."""
    found = [_LEVEL.fullmatch(key(name)) for name in option.split(",")]
    return [int(level[1]) - 1 for level in found if level] if all(found) else []


def names_at(option: str, levels: Sequence[Folders], paths: Sequence[str], flag: str) -> list[str]:
    """For each image, its folders at the levels that an option names."""
    depths = levels_named(option)
    if not depths:
        raise ValueError(
            f"{flag} names {option!r}, but there is no table called labels.csv; give another table's own path, "
            "or name a level of folders as folder1, folder2 and so on"
        )
    for folders, path in zip(levels, paths, strict=True):
        if len(folders) <= max(depths):
            raise ValueError(f"{flag} names {option}, but {path} does not lie that deep")
    return spelled_alike("/".join(folders[depth] for depth in depths) for folders in levels)


def class_level(levels: Sequence[Folders], root: Path) -> int:
    """The topmost, unless it only wraps the rest, or the same names come again in each of its folders."""
    distinct = {tuple(map(key, folders)) for folders in levels}
    depth = 0
    while all(len(folders) > depth + 1 for folders in distinct):
        pairs = {(folders[depth], folders[depth + 1]) for folders in distinct}
        upper, lower = ({pair[side] for pair in pairs} for side in (0, 1))
        if _has_negative(upper):
            break
        if not _has_negative(lower):
            if _are_patients_of_classes(lower, upper):
                break
            is_unclear = are_codes(lower) if len(upper) == 1 else _recur(pairs)
            if is_unclear and len(lower) > 1:
                raise ValueError(
                    f"{root}: the classes could be {_some(upper)} or {_some(lower)}; "
                    f"add --label folder{depth + 1} for the first, or --label folder{depth + 2} for the second"
                )
            if len(upper) > 1:
                break
        depth += 1
    return depth


def patients_in_paths(
    paths: Sequence[str], levels: Sequence[Folders], labels: Sequence[str], group: str | None, taken: Collection[int]
) -> Grouping | None:
    """What `group` names, or else whatever looks like patients. None if nothing does.

    The levels that are `taken` have another use.
    """
    if group is not None and key(group) == NO_GROUPS:
        return Grouping(None, "each image is taken for its own patient, as --group none says")
    if group is not None and key(group) == FILE_NAME:
        return _by_file_name(paths)
    if group is not None:
        return Grouping(names_at(group, levels, paths, "--group"), f"the folders at {key(group)} give the patients")

    for depth in range(max(map(len, levels))):
        names = [key(folders[depth]) if len(folders) > depth else None for folders in levels]
        if depth in taken:
            continue
        if None not in names and len(set(names)) == len(names):  # no image shares its patient
            return None
        if _are_patients(names, labels, depth):
            return _by_folder(paths, levels, depth)
    starts = [start_of_name(path) for path in paths]
    if len(set(starts)) < MANY_CODES or all(ENDS_WITH_DAY.search(start) for start in set(starts) - set(paths)):
        return None
    return _by_file_name(paths) if is_repeating_identifier(starts, labels, named_so=False) else None


def _are_patients_of_classes(lower: Collection[str], upper: Collection[str]) -> bool:
    """A few codes within one folder may as well be classes, such as grades."""
    if len(upper) == 1:
        return are_codes(lower) and len(lower) >= MANY_WORDS
    return are_codes(lower) and not are_codes(upper)


def _are_patients(names: Sequence[str | None], labels: Sequence[str], depth: int) -> bool:
    """Raises `ValueError` where they might be. A name is None for an image that does not lie that deep."""
    counts = Counter(name for name in names if name)
    pairs = {(label, name) for label, name in zip(labels, names, strict=True) if name}
    if len(pairs) == len({label for label, _ in pairs}) or len(counts) == counts.total():
        return False  # one folder for each class, or for each image
    images_each = counts.total() / len(counts)
    are_few_words = len(counts) < MANY_WORDS and not are_codes(counts)
    if are_few_words and _recur(pairs):  # such as left and right
        return False
    are_many = len(counts) >= MANY_CODES and not are_few_words
    if images_each <= FEW_ROWS_EACH or (are_many and images_each <= _MOST_IMAGES_OF_A_PATIENT):
        return True
    if are_few_words and len(counts) < MANY_CODES:
        return False
    raise ValueError(
        f"the images lie in {len(counts)} folders that could be patients; if they are, add --group folder{depth + 1}; "
        "if not, --group names the level or the column that is, or is none"
    )


def _by_folder(paths: Sequence[str], levels: Sequence[Folders], depth: int) -> Grouping:
    """A name is one patient in whichever class or part it is found."""
    names = [folders[depth] if len(folders) > depth else path for folders, path in zip(levels, paths, strict=True)]
    return Grouping(spelled_alike(names), f"the folders at folder{depth + 1} look like patients, and are taken so")


def _by_file_name(paths: Sequence[str]) -> Grouping:
    names = spelled_alike(start_of_name(path) for path in paths)
    return Grouping(names, "each file's name, up to the end of its first number, is taken for its patient")


def start_of_name(path: str) -> str:
    """The path itself where the name has no such start."""
    start = _START_OF_NAME.match(os.path.splitext(os.path.basename(path))[0])
    return start[0] if start else path


def _has_negative(names: Collection[str]) -> bool:
    """A patient may be numbered 0, but none is called "normal"."""
    return any(name in NEGATIVE and name.isalpha() for name in names)


def _recur(pairs: Collection[tuple[str, str]]) -> bool:
    """Whether most of the second names are found with more than one of the first."""
    parents = Counter(name for _, name in pairs)
    return sum(count > 1 for count in parents.values()) > len(parents) / 2


def _some(names: Collection[str]) -> str:
    shown = ", ".join(sorted(names)[:2])
    return f"({shown}, ...)" if len(names) > 2 else f"({shown})"
