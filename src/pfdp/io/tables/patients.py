"""Patients, from a table with one row for each frame."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from pfdp.io.images.reading import Source, is_one_source
from pfdp.io.tables import cells, numerals
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.groups import groups_in
from pfdp.io.tables.listed import listed_files
from pfdp.io.tables.table import GROUP, PATH, Table, read_table

#: The indices of each patient's rows, by the patient's name.
PatientRows: TypeAlias = Mapping[str, list[int]]
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False, init=False)
class Patient:
    """One patient's photos and clinical data, for a `PatientModel` to judge or for a `Cohort`.

    Parameters
    ----------
    frames : image or iterable of images, optional
        The photos or video frames, as paths, bytes, binary files or uint8 arrays. One image by itself is one frame,
        and so is an array of (H, W) or of (H, W, C) with 1, 3 or 4 channels. None is read here.
    clinical : mapping of str to number, bool, str or None, optional
        The value in each clinical column, by its name in any letter case. Give None for a value that is not known.
    name : str, optional
        It comes back as the result's ``group``.
    quality : iterable of bool or None, optional
        Whether each frame is good, or None where that is not known. Only fitting uses it, to learn to choose frames.

    Attributes
    ----------
    frames : sequence of images
    clinical : mapping
    name : str or None
    quality : sequence of bool or None
        Empty if it was not given.

    Raises
    ------
    TypeError
        If `frames` holds the clinical data, or `clinical` is no mapping.
    ValueError
        If `quality` is given for more or fewer frames than there are.

    Examples
    --------
    >>> import pfdp
    >>> patient = pfdp.Patient(["left.jpg", "right.jpg"], {"temperature": 38.4, "cough": True, "ward": None})
    >>> len(patient.frames), patient.clinical["temperature"]
    (2, 38.4)
    >>> pfdp.Patient("throat.jpg").frames
    ['throat.jpg']
    """

    frames: Sequence[Source]
    clinical: Mapping[str, object]
    name: str | None
    quality: Sequence[bool | None]

    def __init__(
        self,
        frames: Source | Iterable[Source] | None = (),
        clinical: Mapping[str, object] | None = None,
        name: str | None = None,
        quality: Iterable[bool | None] = (),
    ) -> None:
        if clinical is None:
            clinical = {}
        if not hasattr(clinical, "items"):  # a row of a data frame serves, though it is no Mapping
            raise TypeError(
                f"clinical must map column names to values, not be a {type(clinical).__name__}; "
                "several frames go in one list"
            )
        object.__setattr__(self, "frames", _as_frames(frames))
        object.__setattr__(self, "clinical", clinical)
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "quality", _as_grades(quality, len(self.frames)))


def _as_frames(frames: Any) -> Sequence[Source]:
    if frames is None:
        return ()
    if is_one_source(frames):
        return [frames]
    if isinstance(frames, Mapping):
        raise TypeError("frames must be images, not a mapping; give clinical data as Patient(clinical=...)")
    if isinstance(frames, Sequence):  # it may load its frames on demand
        return frames
    try:
        iterator = iter(frames)
    except TypeError:
        raise TypeError(f"frames must be an image or a list of images, not {type(frames).__name__}") from None
    return list(iterator)


def _as_grades(quality: Iterable[bool | None], frame_count: int) -> Sequence[bool | None]:
    if isinstance(quality, str) or not isinstance(quality, Iterable):
        raise TypeError(f"quality must be a list with True, False or None for each frame, not {quality!r}")
    grades = quality if isinstance(quality, Sequence) else list(quality)
    if grades and len(grades) != frame_count:
        raise ValueError(f"there are {frame_count} frames but {len(grades)} grades of quality")
    return grades


def read_patients(
    path: str | os.PathLike[str], kinds: Mapping[str, str], identifier: str | None, *, frames: bool
) -> list[Patient]:
    """The patients of a table, for screening with a model that has these clinical columns."""
    table = read_table(path, [PATH, GROUP, *kinds])
    paths = listed_files(table, PATH, must_exist=False) if frames else None
    return patients_in(table, rows_by_patient(table, identifier), kinds, paths, strict=False)


def rows_by_patient(table: Table, identifier: str | None = None) -> PatientRows:
    """Without a `group` column each row is a patient."""
    rows: dict[str, list[int]] = {}
    for index, name in enumerate(groups_in(table) or _names_of_rows(table, identifier)):
        rows.setdefault(name, []).append(index)
    return rows


def _names_of_rows(table: Table, identifier: str | None) -> list[str]:
    """The cells of the `identifier` column, if each row has one of its own."""
    if identifier is not None and identifier in table.columns:
        names = table.columns[identifier]
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"row {number}" for number in table.numbers]


def patients_in(
    table: Table, patients: PatientRows, kinds: Mapping[str, str], paths: Sequence[str | None] | None, *, strict: bool
) -> list[Patient]:
    """`kinds` names the clinical columns to read, and `paths` holds each row's frame.

    Unless `strict`, a cell that is no number stays text, and so spoils only its own patient.
    """
    values = {column: _values(table, column, ColumnKind.named(kind), strict) for column, kind in kinds.items()}
    found = []
    for name, rows in patients.items():
        frames = list(first_row_of_each_frame(paths, rows)) if paths else []
        clinical = {column: agreed_value(table, name, rows, column, values[column]) for column in kinds}
        found.append(Patient(frames, clinical, name))
    return found


def first_row_of_each_frame(paths: Sequence[str | None], rows: Collection[int]) -> dict[str, int]:
    """By the frame's path. A file that is listed twice is one frame."""
    first_rows: dict[str, int] = {}
    for row in rows:
        if path := paths[row]:
            first_rows.setdefault(path, row)
    return first_rows


def agreed_value(
    table: Table, patient: str, rows: Sequence[int], column: str, values: Sequence[_Value | None]
) -> _Value | None:
    """The one value that a patient's rows give. Blank rows agree with any."""
    filled = [row for row in rows if values[row] is not None]
    if not filled:
        return None
    first, *others = filled
    for row in others:
        if values[row] != values[first]:
            texts = table.column(column)
            raise table.error(
                row,
                f"patient {patient!r} has {column} {texts[row]!r} here "
                f"but {texts[first]!r} in row {table.numbers[first]}",
            )
    return values[first]


def _values(table: Table, column: str, kind: ColumnKind, strict: bool) -> list[float | str | None]:
    texts = table.column(column)
    if kind is not ColumnKind.NUMBER:
        return [cells.meaning(text, kind) for text in texts]

    decimal_marks = numerals.decimal_marks_in(texts)
    if not decimal_marks and table.semicolons:
        decimal_marks = ".,"  # not even a point can be taken for granted
    values: list[float | str | None] = []
    for row, text in enumerate(texts):
        try:
            values.append(cells.number(text, decimal_marks))
        except ValueError as error:
            # An ambiguous number cannot be left as text: without its column, it might later be read the wrong way.
            if strict or isinstance(error, numerals.AmbiguousNumberError):
                raise table.error(row, f"in column {column!r}, {error}") from None
            values.append(text)
    return values
