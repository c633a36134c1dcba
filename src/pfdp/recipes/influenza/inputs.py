"""What a user may give to the influenza recipe as its cases."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pfdp.io.tables.cells import kind_of
from pfdp.io.tables.cohort import Cohort, column_keys
from pfdp.io.tables.columns import Exclusion, is_title_of_identifier, may_name_people
from pfdp.io.tables.identifiers import is_repeating_identifier
from pfdp.io.tables.patients import Patient
from pfdp.io.tables.table import key
from pfdp.learn.data_sets import CohortPart


def as_cohort_part(cases: Any, columns: Collection[str] | None) -> CohortPart:
    if isinstance(cases, CohortPart):
        return cases
    cohort = cases if isinstance(cases, Cohort) else _cohort_of(cases, column_keys(columns or []))
    return CohortPart(cohort, np.arange(len(cohort.patients)))


def narrowed(cohort: Cohort, columns: Collection[str] | None, ignore: Collection[str]) -> Cohort:
    """With the `columns` alone, if any are named, and without those to `ignore`."""
    if columns is None:
        return cohort.without(ignore)
    present = column_keys(cohort.kinds)
    wanted = [name for name in column_keys(columns) if name not in column_keys(ignore)]
    for name in wanted:
        if name not in present:
            raise ValueError(f"the patients have no clinical column {name!r}; they have {', '.join(present) or 'none'}")
    return cohort.without(name for name in present if name not in wanted)


def _cohort_of(cases: Any, chosen: Collection[str]) -> Cohort:
    """Every clinical value that any patient has is a column, and is blank for those who lack it."""
    patients = list(cases) if isinstance(cases, Iterable) else []
    if not patients or not all(isinstance(patient, Patient) for patient in patients):
        raise TypeError("expected a pfdp.Cohort or a list of pfdp.Patient; for a table, use fit_data")
    blanks = dict.fromkeys(name for patient in patients for name in patient.clinical)
    patients = [replace(patient, clinical={**blanks, **patient.clinical}) for patient in patients]
    texts = {name: [_text(patient.clinical[name]) for patient in patients] for name in blanks}

    titled = {name: column for name, column in texts.items() if is_title_of_identifier(key(name))}
    left_out = {name: Exclusion.NAMES for name, column in texts.items() if may_name_people(column)}
    left_out |= dict.fromkeys(titled, Exclusion.IDENTIFIER)
    left_out = {name: why for name, why in left_out.items() if key(name) not in chosen}

    sources = {"their names": [_text(patient.name) for patient in patients]}
    sources |= {f"the values of {name!r}": column for name, column in titled.items()}
    return Cohort(
        patients,
        ["unlabelled"] * len(patients),  # the labels come apart, as in scikit-learn
        kinds={name: kind_of(column) for name, column in texts.items() if name not in left_out},
        left_out={name: why.value for name, why in left_out.items()},
        **_people(sources),
    )


def _text(value: object) -> str:
    return "?" if value is None else str(value)


def _people(sources: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """A cohort's `groups` and `grouping`, from the first identifier that repeats."""
    for source, names in sources.items():
        if is_repeating_identifier(names, None, named_so=True):
            groups = [f"case {place}" if name == _text(None) else name for place, name in enumerate(names)]
            return {"groups": groups, "grouping": f"{source} tell which cases are one patient's"}
    return {}
