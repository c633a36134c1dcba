"""Patients, from a table with one row for each frame."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from pfdp.io.images.portable import portable
from pfdp.io.images.reading import Source, is_one_source
from pfdp.io.tables.cells import MISSING, ColumnKind, spelling
from pfdp.io.tables.groups import NO_GROUPS, group_column, named_group_column
from pfdp.io.tables.listed import listed_files, path_column
from pfdp.io.tables.options import ListingOptions
from pfdp.io.tables.patient_rows import agreed_value, cases_of, first_row_of_each_frame, values_in
from pfdp.io.tables.table import GROUP, PATH, Table, read_table

#: The key of the column that tells a patient's visits apart, beside `GROUP` and `PATH`.
VISIT = "visit"


@dataclass(frozen=True, eq=False, init=False)
class Patient:
    """One patient's photos and clinical data, for any model to give one answer for, or for a `Cohort`.

    Parameters
    ----------
    frames : image or iterable of images, optional
        The photos, frames and video clips, as paths, bytes, binary files, uint8 arrays or `Frame` objects. One image
        by itself is one frame, and so is an array of (H, W) or of (H, W, C) with 1, 3 or 4 channels. None is read here.
    clinical : mapping of str to number, bool, str or None, optional
        The value in each clinical column, by its name in any letter case. Give None for a value that is not known.
        Only a `PatientModel` uses them.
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


def portable_case(case: Source | Patient) -> Any:
    """An image or a patient that another process or machine can read."""
    if isinstance(case, Patient):
        return replace(case, frames=[portable(frame) for frame in case.frames])
    return portable(case)


def known_key_columns(
    data: str | os.PathLike[str], kinds: Iterable[str], key_columns: Mapping[str, str], encoding: str | None
) -> dict[str, str]:
    """Those of a fit's `key_columns` that this table has too."""
    table = read_table(data, [PATH, GROUP, *kinds, *key_columns.values()], encoding)
    return {role: name for role, name in key_columns.items() if name in table.columns}


def read_patients(
    data: str | os.PathLike[str],
    kinds: Mapping[str, str],
    identifier: str | None,
    *,
    frames: bool,
    key_columns: Mapping[str, str] | None = None,
    group: str | None = None,
    **listing: Unpack[ListingOptions],
) -> list[Patient]:
    """The patients of a table, for screening with a model that has these clinical columns.

    The `key_columns` of the fit serve again, where this table has them, unless `group` names the patient's column.
    """
    key_columns = key_columns or {}
    table = read_table(data, [PATH, group or GROUP, *kinds], listing.get("encoding"))
    present = {role: name for role, name in key_columns.items() if name in table.columns}
    if group is not None:
        group = group_column(table, group)
    elif key_columns.get(GROUP) != NO_GROUPS:
        group = present.get(GROUP) or named_group_column(table, taken=kinds)
    cases = cases_of(table, group, present.get(VISIT) if group else None, identifier)

    paths = None
    if frames:
        images = listing.get("images")
        column = path_column(table, listing.get("path") or present.get(PATH), images=images, taken=kinds)
        paths = listed_files(table, column, must_exist=False, images=images)
    patients = patients_in(table, cases.rows, kinds, paths, strict=False)
    return with_words_for_blanks(patients, table, cases.rows, kinds)


def patients_in(
    table: Table,
    cases: Mapping[str, list[int]],
    kinds: Mapping[str, str],
    paths: Sequence[str | None] | None,
    *,
    strict: bool,
) -> list[Patient]:
    """`cases` holds the rows of each, `kinds` names the clinical columns to read, and `paths` holds each row's frame.

    Unless `strict`, a cell that is no number stays text, and so spoils only its own patient.
    """
    values = {column: values_in(table, column, ColumnKind.named(kind), strict=strict) for column, kind in kinds.items()}
    found = []
    for name, rows in cases.items():
        frames = list(first_row_of_each_frame(paths, rows)) if paths else []
        clinical = {
            column: agreed_value(table, name, rows, column, values[column], is_text=kind == ColumnKind.CATEGORY)
            for column, kind in kinds.items()
        }
        found.append(Patient(frames, clinical, name))
    return found


def with_words_for_blanks(
    patients: Sequence[Patient], table: Table, cases: Mapping[str, list[int]], kinds: Mapping[str, str]
) -> list[Patient]:
    """Leaves it to the model whether "UNK" is a blank: in a file before version 3, it may be a category."""
    columns = {name: table.column(name) for name, kind in kinds.items() if kind == ColumnKind.CATEGORY}
    found = []
    for patient, rows in zip(patients, cases.values(), strict=True):
        clinical = dict(patient.clinical)
        for name, texts in columns.items():
            if clinical[name] is None:
                words = (spelling(texts[row]) for row in rows)
                clinical[name] = next((word for word in words if word not in MISSING), None)
        found.append(replace(patient, clinical=clinical))
    return found
