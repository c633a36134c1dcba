"""How well each clinical column tells the classes apart by itself. One that does so too well gives the answer away."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pfdp.array_types import Array
from pfdp.io.tables import cells
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.cohort import Cohort
from pfdp.learn.folds import Folds, group_folds
from pfdp.learn.metrics import class_aurocs
from pfdp.models.patient.clinical import as_text, number_in, values_of

_FOLDS = 5
#: Numbers are also cut into this many equal groups, which shows a class that lies at both ends, or is blank.
_BINS = 8
#: No symptom or sign does so well alone. A treatment, a ward or a second test does.
_TELLING_AUROC = 0.9


def column_notes(cohort: Cohort, truth: Array, groups: Array) -> dict[str, Any]:
    """What an evaluation says of the clinical columns. `truth` and `groups` hold a value for each patient."""
    aurocs = single_column_aurocs(cohort, np.arange(len(truth)), truth, groups, seed=0)
    return {
        "columns_used": cohort.kinds,
        "left_out": cohort.left_out,
        "single_columns": aurocs,
        "cautions": column_cautions(aurocs),
    }


def column_cautions(aurocs: Mapping[str, float]) -> list[str]:
    return [
        f"The column {name!r} alone gives the answer, or nearly (AUROC {auroc:.2f}). If it is known only after the "
        f"diagnosis, the figures will not carry over to new patients; fit again with --ignore {name!r}."
        for name, auroc in aurocs.items()
        if auroc >= _TELLING_AUROC
    ]


def single_column_aurocs(cohort: Cohort, rows: Array, truth: Array, groups: Array, seed: int) -> dict[str, float]:
    """Out of fold, the highest first. `truth` (0 or 1) and `groups` hold a value for each of the cohort's `rows`.

    Whether a cell is blank counts too, as a treatment's dose gives the answer by being there at all.
    """
    folds = group_folds(truth, groups, _FOLDS, seed) if len(set(truth)) == 2 else []
    if not folds:
        return {}
    names = list(cohort.kinds)
    table = [values_of(cohort.patients[row].clinical, names) for row in rows]
    aurocs = {}
    for place, name in enumerate(names):
        kind = ColumnKind.named(cohort.kinds[name])
        if kind is ColumnKind.NUMBER:
            numbers = np.array([number_in(name, values[place]) for values in table], float)
            candidates = _scores_of_numbers(numbers, truth, folds)
        else:
            meanings = np.array([cells.meaning(as_text(values[place]), kind) or "" for values in table])
            candidates = [_scores_of_categories(meanings, truth, folds)]
        aurocs[name] = max(_auroc(truth, scores) for scores in candidates)
    return {name: round(aurocs[name], 4) for name in sorted(aurocs, key=aurocs.__getitem__, reverse=True)}


def _auroc(truth: Array, scores: Array) -> float:
    return float(class_aurocs(truth, np.column_stack([-scores, scores]))[1])


def _scores_of_categories(values: Array, truth: Array, folds: Folds) -> Array:
    scores = np.zeros(len(truth))
    for train, test in folds:
        scores[test] = _lean_of_categories(values, truth, train)[test]
    return scores


def _scores_of_numbers(numbers: Array, truth: Array, folds: Folds) -> list[Array]:
    """The numbers themselves, turned so that higher is positive; and their bins as categories."""
    is_blank = np.isnan(numbers)
    in_order, binned = np.zeros((2, len(truth)))
    for train, test in folds:
        known = numbers[train][~is_blank[train]]
        if not len(known):
            continue
        filled = np.where(is_blank, np.median(known), numbers)
        direction = np.sign(_auroc(truth[train], filled[train]) - 0.5)
        in_order[test] = direction * filled[test]
        edges = np.quantile(known, np.arange(1, _BINS) / _BINS)
        bins = np.where(is_blank, -1, np.digitize(numbers, edges))
        binned[test] = _lean_of_categories(bins, truth, train)[test]
    return [in_order, binned]


def _lean_of_categories(values: Array, truth: Array, train: Array) -> Array:
    """For every row, from -1 if only negative training rows have its value to 1 if only positive ones do."""
    names, codes = np.unique(values, return_inverse=True)
    negative, positive = (
        np.bincount(codes[members], minlength=len(names)) / len(members)
        for members in (train[truth[train] == 0], train[truth[train] == 1])
    )
    total = positive + negative
    return np.asarray(np.divide(positive - negative, total, out=np.zeros(len(names)), where=total > 0)[codes])
