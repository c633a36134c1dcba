"""What a user may give to the influenza recipe as its cases."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from pfdp.io.tables.cells import kind_of
from pfdp.io.tables.cohort import Cohort
from pfdp.io.tables.patients import Patient
from pfdp.learn.data_sets import CohortPart


def as_cohort_part(cases: Any) -> CohortPart:
    if isinstance(cases, CohortPart):
        return cases
    cohort = cases if isinstance(cases, Cohort) else _cohort_of(cases)
    return CohortPart(cohort, np.arange(len(cohort.patients)))


def _cohort_of(cases: Any) -> Cohort:
    """Every clinical value that any patient has is a column, and is blank for those who lack it."""
    patients = list(cases) if isinstance(cases, Iterable) else []
    if not patients or not all(isinstance(patient, Patient) for patient in patients):
        raise TypeError("expected a pfdp.Cohort or a list of pfdp.Patient; for a table, use fit_data")
    blanks = dict.fromkeys(name for patient in patients for name in patient.clinical)
    patients = [replace(patient, clinical={**blanks, **patient.clinical}) for patient in patients]
    kinds = {}
    for name in blanks:
        values = [patient.clinical[name] for patient in patients]
        kinds[name] = kind_of(["?" if value is None else str(value) for value in values])
    return Cohort(patients, ["unlabelled"] * len(patients), kinds)  # the labels come apart, as in scikit-learn
