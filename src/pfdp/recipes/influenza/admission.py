"""Which patients and which clinical columns a fit can use."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.io.images.photo import Photo
from pfdp.learn.clinical_columns import extreme_patients, fitted_columns, least_filled
from pfdp.learn.data_sets import CohortPart
from pfdp.learn.inputs import Problem
from pfdp.models.patient.clinical import Column, emptiness
from pfdp.models.patient.result import PatientResult
from pfdp.models.result import Result


class Admitted(NamedTuple):
    #: The places of the patients among those who were offered, and their frames.
    rows: Array
    views: list[list[Photo]]
    #: The results of the others.
    problems: list[Result]
    columns: list[Column]
    #: Why each other column is not used.
    left_out: dict[str, str]
    least_filled: int


def admit(
    cases: CohortPart, groups: Array, frames: Sequence[list[Photo] | Problem] | None, trusted: Collection[str]
) -> Admitted:
    """`frames` holds each patient's, or why they have none. Far-out values are real in the `trusted` columns."""
    cohort, patients = cases.cohort, cases.patients
    refusals: dict[int, Problem] = {}
    views: dict[int, list[Photo]] = {}
    for row, outcome in enumerate(frames or []):
        if isinstance(outcome, list):
            views[row] = outcome
        else:
            refusals[row] = outcome
    for row, cause in extreme_patients(cohort.kinds, patients, trusted).items():
        refusals.setdefault(row, Unusable(cause, "bad_data"))

    rows = [row for row in range(len(patients)) if row not in refusals]
    if not rows:
        raise ValueError(f"no patient can be used; the first has this problem: {refusals[0]}")
    kept = [patients[row] for row in rows]
    columns, too_rare = fitted_columns(cohort.kinds, kept, groups[rows].tolist(), cohort.patients)
    left_out = cohort.left_out | too_rare
    needed = least_filled(columns, kept)
    if frames is None:
        _require_columns(columns, left_out)
        for row in rows:
            if too_empty := emptiness(columns, patients[row].clinical, needed):
                refusals[row] = Unusable(too_empty, "bad_data")
        rows = [row for row in rows if row not in refusals]

    problems: list[Result] = [
        PatientResult(path=None, problem=str(error), code=error.code, group=patients[row].name or f"patient {row}")
        for row, error in sorted(refusals.items())
    ]
    return Admitted(np.array(rows), [views.get(row, []) for row in rows], problems, columns, left_out, needed)


def _require_columns(columns: Sequence[Column], left_out: Mapping[str, str]) -> None:
    if not columns:
        reasons = "".join(f"; {name!r} is left out, since {reason}" for name, reason in left_out.items())
        advice = "; --columns names those to use" if left_out else ""
        raise ValueError(f"there is nothing to fit on: no photos, and no clinical column{reasons}{advice}")
