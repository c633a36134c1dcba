"""Labelled patients for fitting, and the choice of the columns that are clinical data."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.reading import name_of
from pfdp.io.tables import cells
from pfdp.io.tables.labelled import group_column, labels_in, plain_number, read_labelled
from pfdp.io.tables.patients import Patient, agreed, header_words, patients_in, rows_by_patient
from pfdp.io.tables.table import Table, key, read_table

MAX_CATEGORIES = 50
_AN_ID = re.compile(r".*[ _.-](id|uuid)|id|uuid|unnamed.*")
_A_COUNTER = re.compile(r"(visit|case|record|row|sample|serial|index|number|no|nr|#)[ _.-]?(no|nr|number)?\.?")
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}\b.*|\d{1,2}[- ][a-z]{3,9}[- ]\d{2,4}|[a-z]{3,9} \d{1,2},? \d{4}")
_GRADES = {"yes": True, "good": True, "usable": True, "ok": True, "no": False, "bad": False, "poor": False, None: None}


@dataclass(frozen=True)
class Cohort:
    patients: list[Patient]
    labels: list[str]
    #: Each clinical column's kind.
    kinds: dict[str, str] = field(default_factory=dict)
    #: Why each other column is not clinical data.
    left_out: dict[str, str] = field(default_factory=dict)
    identifier: str | None = None

    def without(self, columns: Collection[str]) -> Cohort:
        dropped = {*map(key, [columns] if isinstance(columns, str) else columns)}
        return replace(self, kinds={name: kind for name, kind in self.kinds.items() if key(name) not in dropped})


def read_cohort(
    data: str | os.PathLike[str],
    label: str = "label",
    ignore: Collection[str] = (),
    *,
    kinds: Mapping[str, str] | None = None,
    frames: bool = True,
) -> Cohort:
    """A table, or a folder of classes. `kinds` gives the clinical columns; otherwise they are found."""
    if os.path.isdir(data):
        return _from_folder(data, label)
    table = read_table(data, header_words([label]))
    rows, labels = rows_by_patient(table), _labels(table, label)
    ignore = [ignore] if isinstance(ignore, str) else ignore
    for name in ignore:
        table.column(name)  # a mistyped name would leave its column in
    spoken_for = {"group", group_column(table), key(label), *map(key, ignore)}
    spoken_for |= {"path", "mask", "quality"} if "path" in table.columns else set()
    left_out = {name: why for name in table.columns if name not in spoken_for and (why := _flaw(table, name, rows))}
    if kinds is None:
        kinds = {
            name: cells.kind_of(table.column(name)) for name in table.columns if name not in {*spoken_for, *left_out}
        }
    identifier = next((name for name, why in left_out.items() if why == "it identifies rows"), None)
    rows = rows_by_patient(table, identifier)
    frames = frames and "path" in table.columns and "path" not in map(key, ignore)
    patients = patients_in(table, rows, kinds, frames=frames, fitting=True)
    if frames and "quality" in table.columns and "quality" not in {key(label), *map(key, ignore)}:
        patients = [replace(one, quality=_grades(table, own)) for one, own in zip(patients, rows.values(), strict=True)]
    found = [agreed(table, name, own, label, labels) for name, own in rows.items()]
    for own in (own for own, one in zip(rows.values(), found, strict=True) if one is None):
        raise table.error(own[0], f"its {label} is blank; label the patient or remove the rows")
    return Cohort(patients, found, dict(kinds), left_out, identifier)


def _labels(table: Table, column: str) -> list[str | None]:
    """A patient's label may stand on one of the rows only."""
    texts = table.column(column)
    filled = [row for row, cell in enumerate(texts) if cell]
    part = Table(table.path, {key(column): [texts[row] for row in filled]}, [table.numbers[row] for row in filled])
    found = dict(zip(filled, labels_in(part, column), strict=True))
    return [found.get(row) for row in range(len(table))]


def _flaw(table: Table, column: str, rows: Mapping[str, list[int]]) -> str | None:
    """Why a column cannot be clinical data."""
    texts = table.column(column)
    kind = cells.kind_of(texts)
    meanings = [cells.meaning(text, kind) for text in texts]
    own = [[row for row in some if meanings[row] is not None] for some in rows.values()]
    varies = [len({meanings[row] for row in some}) > 1 for some in own if len(some) > 1]
    if sum(varies) > max(len(varies) / 2, 1):
        return "it changes from frame to frame"
    firsts = [plain_number(key(texts[some[0]])) for some in own if some]
    distinct = len({meanings[some[0]] for some in own if some})
    if distinct < 2 and not (kind == "ticks" and len(firsts) < len(rows)):
        return "it is the same for every patient"
    if 2 * sum(bool(_DATE.fullmatch(text)) for text in firsts) > len(firsts):
        return "it is dates"
    unique = distinct >= max(0.9 * len(rows), 5)
    if unique and kind == "number" and not _A_COUNTER.fullmatch(column):
        unique = all(re.fullmatch(r"\d{1,18}", text) for text in firsts) and _is_serial(np.array(firsts, np.int64))
    if unique or _AN_ID.fullmatch(column):
        return "it identifies rows"
    if kind == "category" and distinct > min(MAX_CATEGORIES, max(len(rows) / 2, 5)):
        return "it is free text"
    return None


def _is_serial(numbers: Array) -> bool:
    """They count up, are long codes of one length, or repeat far less than measurements in their range would."""
    steps, repeats = np.diff(numbers), len(numbers) - len(set(numbers))
    spread = 2 * (np.percentile(numbers, 75) - np.percentile(numbers, 25)) + 1
    counting = np.mean(steps == 1) > 0.8 or (len(numbers) >= 40 and np.mean(steps > 0) > 0.95)
    coded = numbers.min() >= 10**6 and len(str(numbers.min())) == len(str(numbers.max()))
    return bool(counting or coded or len(numbers) ** 2 / (2 * spread) > 6 * (repeats + 1))


def _grades(table: Table, rows: Sequence[int]) -> list[bool | None]:
    grades: dict[str, bool | None] = {}
    for row in rows:
        if (grade := cells.meaning(table.column("quality")[row])) not in _GRADES:
            raise table.error(row, f"a frame's quality is good, bad or blank, not {grade!r}; or use --ignore quality")
        grades.setdefault(table.column("path")[row], _GRADES[grade])
    return [grade for path, grade in grades.items() if path]


def _from_folder(folder: str | os.PathLike[str], label: str) -> Cohort:
    found = read_labelled(folder, label)
    frames: dict[str, list[int]] = {}
    for index, name in enumerate(found.groups or [name_of(image) or "" for image in found.images]):
        frames.setdefault(name, []).append(index)
        if found.labels[index] != found.labels[frames[name][0]]:
            raise ValueError(
                f"patient {name!r} has two labels: {found.labels[frames[name][0]]} and {found.labels[index]}"
            )
    patients = [Patient([found.images[index] for index in own], name=name) for name, own in frames.items()]
    return Cohort(patients, [found.labels[own[0]] for own in frames.values()])
