"""Labelled patients for fitting, from a table or a folder of classes."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.cohort_sources import Wishes, fields_of_folder, fields_of_table
from pfdp.io.tables.labelled import one_name_each
from pfdp.io.tables.options import DataOptions, Splits
from pfdp.io.tables.patients import Patient
from pfdp.io.tables.table import LABEL, key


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
    groups : iterable, optional
        Where the cases are visits, the person of each. No fold splits a person.
    sites : iterable, optional
        The clinic of each patient. An evaluation then gives figures for each.
    held_out : iterable of bool, optional
        Whether each patient is kept for the test.
    grouping : str, optional
        How the patients were told apart, in words for a report.
    key_columns : mapping of str to str, optional
        The table's columns that served as ``"group"``, ``"visit"`` and ``"path"``. A model screens tables by them too.
    notes : iterable of str, optional
        What a person should know of how the table was read.

    Attributes
    ----------
    patients : list of Patient
    labels : list of str
    kinds : dict of str to str
    left_out : dict of str to str
    identifier : str or None
    groups, sites : list of str or None
    held_out : list of bool or None
    grouping : str
    key_columns : dict of str to str
    notes : list of str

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
    groups: list[str] | None
    sites: list[str] | None
    held_out: list[bool] | None
    grouping: str
    key_columns: dict[str, str]
    notes: list[str]

    def __init__(
        self,
        patients: Iterable[Patient],
        labels: Iterable[object],
        kinds: Mapping[str, str] | None = None,
        left_out: Mapping[str, str] | None = None,
        identifier: str | None = None,
        *,
        groups: Iterable[object] | None = None,
        sites: Iterable[object] | None = None,
        held_out: Iterable[bool] | None = None,
        grouping: str = "the patients were given",
        key_columns: Mapping[str, str] | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        object.__setattr__(self, "patients", _checked_patients(patients))
        count = len(self.patients)
        object.__setattr__(self, "labels", one_name_each(labels, "labels", count, "patients"))
        object.__setattr__(self, "kinds", _checked_kinds(kinds or {}))
        object.__setattr__(self, "left_out", dict(left_out or {}))
        object.__setattr__(self, "identifier", identifier)
        for field, names in [("groups", groups), ("sites", sites)]:
            object.__setattr__(self, field, None if names is None else one_name_each(names, field, count, "patients"))
        if held_out is not None:
            held_out = [bool(flag) for flag in held_out]
            one_name_each(held_out, "flags in held_out", count, "patients")
        object.__setattr__(self, "held_out", held_out)
        object.__setattr__(self, "grouping", grouping)
        object.__setattr__(self, "key_columns", dict(key_columns or {}))
        object.__setattr__(self, "notes", list(notes))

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
        dropped = column_keys(columns)
        return replace(self, kinds={name: kind for name, kind in self.kinds.items() if key(name) not in dropped})


def read_cohort(
    data: str | os.PathLike[str],
    label: str = LABEL,
    ignore: str | Iterable[str] = (),
    *,
    kinds: Mapping[str, str] | None = None,
    frames: bool = True,
    columns: str | Iterable[str] | None = None,
    keep_extremes: str | Iterable[str] = (),
    visit: str | None = None,
    group: str | None = None,
    site: str | None = None,
    path: str | None = None,
    images: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    relabel: Mapping[str, str | None] | None = None,
    splits: Splits | None = None,
) -> Cohort:
    r"""List the patients of a data set with their classes, frames and clinical data. The frames are not read.

    Parameters
    ----------
    data : str or os.PathLike
        A table (CSV or .xlsx) with one row for each frame: its ``path``, the patient as ``group``, the label and any
        clinical columns, and optionally the frame's ``quality``. Without a patient column each row is a patient, and
        without ``path`` there are no frames. A value may stand on just one of a patient's rows.
        A folder of classes, as in `read_labelled`, gives frames alone.
    label : str, default "label"
        The column that holds the classes.
    ignore : str or iterable of str, optional
        Columns to leave out, such as another test that gives the answer away.
    kinds : mapping of str to str, optional
        The clinical columns and how to read them, as in `Cohort`. By default they are found from the cells:
        identifiers, dates, free text, text that few patients share, constants and values that change with the frame
        are left out, and listed. A code for "not known", such as -999, then becomes a blank, and is in `Cohort.notes`.
    frames : bool, default True
        Whether to look for the files in ``path``.
    columns : str or iterable of str, optional
        The clinical columns, whose kinds are still found from the cells. It does not go with `kinds`.
    keep_extremes : str or iterable of str, optional
        Columns in which a number such as 999 is real.
    visit : str, optional
        The column that tells a patient's visits apart. Each visit is then a case, with its own label and values,
        and `Cohort.groups` holds the patients.
    group, site, path, images, encoding, relabel, splits : optional
        As in `read_labelled`.

    Returns
    -------
    Cohort
        The patients in the order of their first rows. The names of the columns that were found are in lower case.

    Raises
    ------
    TableError
        If the table cannot be read, lacks a named column, lists a missing file, has a number that is unclear,
        leaves a patient without a label, gives a patient two different values, or has a column that may be the
        patient's or may be a measurement. The message names the option that settles it.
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
    options = DataOptions(
        group=group, site=site, path=path, images=images, encoding=encoding, relabel=relabel, splits=splits
    )
    wishes = Wishes(
        ignore=column_keys(ignore),
        kinds=None if kinds is None else _checked_kinds(kinds),
        columns=None if columns is None else column_keys(columns),
        keep_extremes=column_keys(keep_extremes),
        visit=visit,
        frames=frames,
    )
    if kinds is not None and columns is not None:
        raise ValueError("give columns or kinds, not both")
    read = fields_of_folder if os.path.isdir(data) else fields_of_table
    return Cohort(**read(data, label, wishes, options))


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


def column_keys(columns: str | Iterable[str]) -> list[str]:
    """The `key` of each name, once."""
    if isinstance(columns, str):
        return [key(columns)]
    if isinstance(columns, Iterable):
        names = list(columns)
        if all(isinstance(name, str) for name in names):
            return list(dict.fromkeys(map(key, names)))
    raise TypeError(f"expected a column's name or a list of names, not {columns!r}")
