"""Patients, from a table with one row for each frame."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pfdp.io.images.reading import Source
from pfdp.io.tables import cells
from pfdp.io.tables.labelled import groups_in
from pfdp.io.tables.listed import listed_files
from pfdp.io.tables.table import Table, read_table


@dataclass(frozen=True, eq=False)
class Patient:
    frames: Sequence[Source] = ()
    #: By column name: numbers, booleans, text, or None for a blank.
    clinical: Mapping[str, Any] = field(default_factory=dict)
    name: str | None = None
    #: For fitting the choice of frames: whether each frame is good, or None where that is not known.
    quality: Sequence[bool | None] = ()


def rows_by_patient(table: Table, identifier: str | None = None) -> dict[str, list[int]]:
    """Without a `group` column each row is a patient, named by `identifier` if that is unique."""
    names = groups_in(table)
    if names is None:
        names = table.columns.get(identifier or "", [])
        if len(set(filter(None, names))) < len(table):
            names = [f"row {number}" for number in table.numbers]
    rows: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        rows.setdefault(name, []).append(index)
    return rows


def patients_in(
    table: Table, rows: Mapping[str, list[int]], kinds: Mapping[str, str], *, frames: bool, fitting: bool = False
) -> list[Patient]:
    """`kinds` names the clinical columns to read. In screening, a bad cell stays text and spoils one patient only."""
    paths = listed_files(table, "path", must_exist=fitting) if frames else [None] * len(table)
    values = {name: _values(table, name, kind, fitting) for name, kind in kinds.items()}
    return [
        Patient(
            [path for path in dict.fromkeys(paths[row] for row in own) if path],
            {column: agreed(table, name, own, column, values[column]) for column in kinds},
            name,
        )
        for name, own in rows.items()
    ]


def read_patients(
    path: str | os.PathLike[str], kinds: Mapping[str, str], identifier: str | None, *, frames: bool
) -> list[Patient]:
    table = read_table(path, header_words(kinds))
    return patients_in(table, rows_by_patient(table, identifier), kinds, frames=frames)


def header_words(columns: Collection[str]) -> list[str]:
    return ["path", "group", *columns]


def agreed(table: Table, patient: str, rows: Sequence[int], column: str, values: Sequence[Any]) -> Any:
    """The one value that a patient's rows give. Blank rows agree with any."""
    filled = [row for row in rows if values[row] is not None]
    for row in filled[1:]:
        if values[row] != values[filled[0]]:
            here, there = (table.column(column)[one] for one in (row, filled[0]))
            cause = f"patient {patient!r} has {column} {here!r} here but {there!r} in row {table.numbers[filled[0]]}"
            raise table.error(row, cause)
    return values[filled[0]] if filled else None


def _values(table: Table, column: str, kind: str, strict: bool) -> list[Any]:
    texts = table.column(column)
    if kind != "number":
        return [cells.meaning(text, kind) for text in texts]
    marks, values = cells.decimal_marks(texts) or ".," * table.semicolons, list[Any]()
    for row, text in enumerate(texts):
        try:
            values.append(cells.number(text, marks))
        except ValueError as error:
            if strict or "thousands" in str(error):
                raise table.error(row, f"in column {column!r}, {error}") from None
            values.append(text)
    return values
