"""Labelled patients for fitting, from a table or a folder of classes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from pfdp.io.images.reading import Source, name_of
from pfdp.io.tables import cells
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.columns import Exclusion, exclusion_of
from pfdp.io.tables.groups import group_column
from pfdp.io.tables.labelled import one_name_each, read_labelled
from pfdp.io.tables.labels import labels_in
from pfdp.io.tables.listed import listed_files
from pfdp.io.tables.patients import (
    Patient,
    PatientRows,
    agreed_value,
    first_row_of_each_frame,
    patients_in,
    rows_by_patient,
)
from pfdp.io.tables.table import GROUP, LABEL, MASK, PATH, QUALITY, Table, key, read_table

#: Whether a frame is good, by the meaning of its cell in the column `quality`.
_GRADES = {
    **dict.fromkeys([cells.YES, "good", "usable", "ok"], True),
    **dict.fromkeys([cells.NO, "bad", "poor"], False),
}


@dataclass(frozen=True, init=False)
class Cohort:
    """Patients with their classes, and the columns that are their clinical data.

    `read_cohort` makes one from a table. The influenza recipe is fitted on one, and `pfdp.learn.evaluate` takes one.

    Parameters
    ----------
    patients : iterable of Patient
        Each with frames, clinical data or both.
    labels : iterable
        The class of each patient. Numbers and booleans become text.
    kinds : mapping of str to str, optional
        How each clinical column is read: ``"number"``, ``"yes/no"``, ``"plus/minus"``, ``"ticks"`` (where a blank is
        a no) or ``"category"``. A fit uses these columns alone, and by default none.
    left_out : mapping of str to str, optional
        Why each other column is not clinical data, in words for a report.
    identifier : str, optional
        The column that names the patients in a table that has no ``group``.

    Attributes
    ----------
    patients : list of Patient
    labels : list of str
    kinds : dict of str to str
    left_out : dict of str to str
    identifier : str or None

    Raises
    ------
    TypeError
        If `patients` holds anything but `Patient`, or one name stands in place of `labels`.
    ValueError
        If there are more or fewer labels than patients, or a kind is not one of those above.

    Examples
    --------
    >>> import pfdp
    >>> patients = [pfdp.Patient("ann.jpg", {"temperature": 36.8}), pfdp.Patient("bo.jpg", {"temperature": 39.1})]
    >>> cohort = pfdp.Cohort(patients, [False, True], kinds={"temperature": "number"})
    >>> cohort.labels
    ['False', 'True']
    """

    patients: list[Patient]
    labels: list[str]
    kinds: dict[str, str]
    left_out: dict[str, str]
    identifier: str | None

    def __init__(
        self,
        patients: Iterable[Patient],
        labels: Iterable[object],
        kinds: Mapping[str, str] | None = None,
        left_out: Mapping[str, str] | None = None,
        identifier: str | None = None,
    ) -> None:
        object.__setattr__(self, "patients", _checked_patients(patients))
        object.__setattr__(self, "labels", one_name_each(labels, "labels", len(self.patients), "patients"))
        object.__setattr__(self, "kinds", _checked_kinds(kinds or {}))
        object.__setattr__(self, "left_out", dict(left_out or {}))
        object.__setattr__(self, "identifier", identifier)

    def without(self, columns: str | Iterable[str]) -> Cohort:
        """Leave some clinical columns out of a fit.

        Parameters
        ----------
        columns : str or iterable of str
            One name or several, in any letter case. A name that is no clinical column changes nothing.

        Returns
        -------
        Cohort
            The same patients, with those columns gone from `kinds`.

        Examples
        --------
        >>> import pfdp
        >>> patient = pfdp.Patient(clinical={"temperature": 39.1, "pcr": True})
        >>> cohort = pfdp.Cohort([patient], ["yes"], kinds={"temperature": "number", "pcr": "yes/no"})
        >>> cohort.without("PCR").kinds
        {'temperature': 'number'}
        """
        dropped = {key(name) for name in _column_names(columns)}
        return replace(self, kinds={name: kind for name, kind in self.kinds.items() if key(name) not in dropped})


def read_cohort(
    data: str | os.PathLike[str],
    label: str = LABEL,
    ignore: str | Iterable[str] = (),
    *,
    kinds: Mapping[str, str] | None = None,
    frames: bool = True,
) -> Cohort:
    r"""List the patients of a data set with their classes, frames and clinical data. The frames are not read.

    Parameters
    ----------
    data : str or os.PathLike
        A table (CSV or .xlsx) with one row for each frame: its ``path``, the patient as ``group``, the label and any
        clinical columns, and optionally the frame's ``quality``. Without a patient column each row is a patient, and
        without ``path`` there are no frames. A value may stand on just one of a patient's rows.
        A folder of classes, as in `read_labelled`, gives frames alone, and the options after `label` do not apply.
    label : str, default "label"
        The column that holds the classes.
    ignore : str or iterable of str, optional
        Columns to leave out, such as another test that gives the answer away.
    kinds : mapping of str to str, optional
        The clinical columns and how to read them, as in `Cohort`. By default they are found from the cells:
        identifiers, dates, free text, constants and values that change with the frame are left out, and listed.
    frames : bool, default True
        Whether to look for the files in ``path``.

    Returns
    -------
    Cohort
        The patients in the order of their first rows. The names of the columns that were found are in lower case.

    Raises
    ------
    TableError
        If the table cannot be read, lacks a named column, lists a missing file, has a number that is unclear,
        leaves a patient without a label, or gives a patient two different values.
    ValueError
        If a kind is unknown, or a folder is not one of classes or has a patient in two of them.
    OSError
        If `data` does not exist or cannot be opened.

    Examples
    --------
    >>> import pathlib, tempfile, pfdp
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = pathlib.Path(folder, "visits.csv")
    ...     _ = table.write_text("group;label;Temp;Cough;Site\nAnn;no;36,8;N;Leeds\nBo;yes;39,1;Y;Leeds\n")
    ...     cohort = pfdp.read_cohort(table)
    >>> cohort.kinds
    {'temp': 'number', 'cough': 'yes/no'}
    >>> cohort.left_out
    {'site': 'it is the same for every patient'}
    >>> cohort.patients[1].name, cohort.patients[1].clinical
    ('Bo', {'temp': 39.1, 'cough': 'yes'})
    """
    if os.path.isdir(data):
        return _from_folder(data, label)

    table = read_table(data, [PATH, GROUP, label])
    rows = rows_by_patient(table)
    row_labels = _labels_where_given(table, label)
    ignored = _ignored_columns(table, ignore)

    candidates = _candidate_columns(table, label, ignored)
    exclusions = {name: why for name in candidates if (why := exclusion_of(table, name, rows.values()))}
    if kinds is None:
        kinds = {name: cells.kind_of(table.column(name)) for name in candidates if name not in exclusions}
    identifier = next((name for name, why in exclusions.items() if why is Exclusion.IDENTIFIER), None)
    rows = rows_by_patient(table, identifier)

    paths = None
    if frames and PATH in table.columns and PATH not in ignored:
        paths = listed_files(table, PATH)
    patients = patients_in(table, rows, _checked_kinds(kinds), paths, strict=True)
    if paths and QUALITY in table.columns and QUALITY not in {*ignored, key(label)}:
        patients = [
            replace(patient, quality=_grades(table, paths, patient_rows))
            for patient, patient_rows in zip(patients, rows.values(), strict=True)
        ]

    return Cohort(
        patients=patients,
        labels=_labels_of_patients(table, rows, label, row_labels),
        kinds=kinds,
        left_out={name: why.value for name, why in exclusions.items()},
        identifier=identifier,
    )


def _checked_patients(patients: Iterable[Patient]) -> list[Patient]:
    if isinstance(patients, str | os.PathLike):
        raise TypeError(
            f"patients must be a list of Patient, not the path {os.fspath(patients)!r}; pfdp.read_cohort reads a table"
        )
    if not isinstance(patients, Iterable):
        raise TypeError(f"patients must be a list of Patient, not one {type(patients).__name__}")
    listed = list(patients)
    for patient in listed:
        if not isinstance(patient, Patient):
            raise TypeError(f"each patient must be a pfdp.Patient(frames, clinical), not {type(patient).__name__}")
    return listed


def _checked_kinds(kinds: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(kinds, Mapping):
        raise TypeError(f"kinds must map column names to kinds, as in {{'age': 'number'}}, not {kinds!r}")
    return {name: ColumnKind.named(kind).value for name, kind in kinds.items()}


def _column_names(columns: str | Iterable[str]) -> list[str]:
    if isinstance(columns, str):
        return [columns]
    if isinstance(columns, Iterable):
        names = list(columns)
        if all(isinstance(name, str) for name in names):
            return names
    raise TypeError(f"expected a column's name or a list of names, not {columns!r}")


def _ignored_columns(table: Table, ignore: str | Iterable[str]) -> set[str]:
    names = _column_names(ignore)
    for name in names:
        table.require(name)  # a mistyped name would leave its column in
    return {key(name) for name in names}


def _candidate_columns(table: Table, label: str, ignored: set[str]) -> list[str]:
    """Those that have no other use."""
    taken = {GROUP, group_column(table), key(label), *ignored}
    if PATH in table.columns:  # without frames, a mask is something that a patient wears
        taken |= {PATH, MASK, QUALITY}
    return [name for name in table.columns if name not in taken]


def _labels_where_given(table: Table, column: str) -> list[str | None]:
    """One for each row. A patient's label may stand on one of the rows only."""
    texts = table.column(column)
    filled = [row for row, text in enumerate(texts) if text]
    filled_part = Table(
        path=table.path,
        columns={key(column): [texts[row] for row in filled]},
        numbers=[table.numbers[row] for row in filled],
    )
    labels = dict(zip(filled, labels_in(filled_part, column), strict=True))
    return [labels.get(row) for row in range(len(table))]


def _labels_of_patients(
    table: Table, patients: PatientRows, column: str, row_labels: Sequence[str | None]
) -> list[str]:
    labels = []
    for name, rows in patients.items():
        label = agreed_value(table, name, rows, column, row_labels)
        if label is None:
            raise table.error(rows[0], f"its {column} is blank; label the patient or remove the rows")
        labels.append(label)
    return labels


def _grades(table: Table, paths: Sequence[str | None], rows: Sequence[int]) -> list[bool | None]:
    """One for each of a patient's frames."""
    texts = table.column(QUALITY)
    grades: dict[int, bool | None] = {}
    for row in rows:
        meaning = cells.meaning(texts[row])
        if meaning is None:
            grades[row] = None
        elif meaning in _GRADES:
            grades[row] = _GRADES[meaning]
        else:
            raise table.error(row, f"a frame's quality is good, bad or blank, not {meaning!r}; or use --ignore quality")
    return [grades[row] for row in first_row_of_each_frame(paths, rows).values()]


def _from_folder(folder: str | os.PathLike[str], label: str) -> Cohort:
    labelled = read_labelled(folder, label)
    names = labelled.groups or [name_of(image) or "" for image in labelled.images]
    frames: dict[str, list[Source]] = {}
    labels: dict[str, str] = {}
    for name, image, image_label in zip(names, labelled.images, labelled.labels, strict=True):
        frames.setdefault(name, []).append(image)
        if labels.setdefault(name, image_label) != image_label:
            raise ValueError(f"patient {name!r} has two labels: {labels[name]} and {image_label}")
    return Cohort([Patient(frames[name], name=name) for name in frames], labels.values())
