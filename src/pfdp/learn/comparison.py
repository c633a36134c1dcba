"""Compares two scores on the same patients."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.stats import norm, rankdata

from pfdp.array_types import Array
from pfdp.learn.intervals import intervals
from pfdp.learn.metrics import class_aurocs, number

#: A 95% interval reaches this many standard errors each way.
_Z_95 = norm.ppf(0.975)


def compare(
    truth: Array,
    ensemble: Array,
    components: Mapping[str, Array],
    groups: Array | None = None,
    *,
    out_of_fold: bool = False,
) -> dict[str, dict[str, Any]]:
    """Each score's AUROC, and what the ensemble gains over each component. Nothing, unless both classes are there."""
    if len(set(truth)) != 2:
        return {}
    groups = np.arange(len(truth)) if groups is None else groups
    found = {"ensemble": _auroc_figures(truth, ensemble, groups, out_of_fold)}
    for name, scores in components.items():
        found[name] = _auroc_figures(truth, scores, groups, out_of_fold) | _gain_figures(truth, scores, ensemble)
    return found


def delong(truth: Array, old: Array, new: Array) -> tuple[float, float]:
    """The gain in AUROC from `old` to `new`, and its two-sided p-value (DeLong et al. 1988)."""
    old_positives, old_negatives = _placements(truth, old)
    new_positives, new_negatives = _placements(truth, new)
    positives = new_positives - old_positives
    negatives = new_negatives - old_negatives
    gain = float(positives.mean())
    error = _standard_error(positives, negatives)
    if error == 0:  # every case moved alike
        return gain, 1.0 if gain == 0 else 0.0
    return gain, float(2 * norm.sf(abs(gain) / error))


def improvement(truth: Array, changes: Array) -> tuple[float, list[float]]:
    """The mean change among positives less that among negatives, with a 95% interval.

    Of the changes in probability, this is the integrated discrimination improvement.
    """
    positives = changes[truth == 1]
    negatives = changes[truth == 0]
    value = float(positives.mean() - negatives.mean())
    margin = _Z_95 * _standard_error(positives, negatives)
    return value, [value - margin, value + margin]


def net_share(moves: Array) -> tuple[float, list[float]]:
    """Among one class, the share moved the right way (1) less the share moved the wrong way (-1), with an interval.

    The interval is Agresti and Min's, whose half a case of each kind keeps it from closing where all move alike.
    """
    count = len(moves) + 2
    right, wrong = (np.sum(moves > 0) + 0.5) / count, (np.sum(moves < 0) + 0.5) / count
    margin = _Z_95 * math.sqrt((right + wrong - (right - wrong) ** 2) / count)
    return float(moves.mean()), [max(right - wrong - margin, -1), min(right - wrong + margin, 1)]


def _auroc_figures(truth: Array, scores: Array, groups: Array, out_of_fold: bool) -> dict[str, Any]:
    probabilities = np.column_stack([1 - scores, scores])
    ends = intervals(truth, probabilities.argmax(axis=1)[None], probabilities[None], groups, out_of_fold=out_of_fold)
    return {"auroc": number(class_aurocs(truth, probabilities)[1]), "auroc_interval": ends["auroc"]}


def _gain_figures(truth: Array, old: Array, new: Array) -> dict[str, Any]:
    _, p_value = delong(truth, old, new)
    moves = np.sign(new - old)
    positives, positives_interval = net_share(moves[truth == 1])
    negatives, negatives_interval = net_share(-moves[truth == 0])
    nri = positives + negatives
    # Each end lies as far off as those of the two parts do together, as in Newcombe's interval for a difference.
    below, above = np.hypot(np.subtract(positives_interval, positives), np.subtract(negatives_interval, negatives))
    idi, idi_interval = improvement(truth, new - old)
    return {
        "delong_p": number(p_value),
        "nri": number(nri),
        "nri_interval": [number(nri - below), number(nri + above)],
        # The paper gives these two parts, whose sum is the NRI.
        "nri_positives": number(positives),
        "nri_positives_interval": [number(end) for end in positives_interval],
        "nri_negatives": number(negatives),
        "nri_negatives_interval": [number(end) for end in negatives_interval],
        "idi": number(idi),
        "idi_interval": [number(end) for end in idi_interval],
    }


def _placements(truth: Array, scores: Array) -> tuple[Array, Array]:
    """For each positive, the share of negatives below it; for each negative, the share of positives above it."""
    is_positive = truth == 1
    is_negative = truth == 0
    # A case's rank among all, less its rank in its own class, counts the other class below it.
    ranks = rankdata(scores)
    negatives_below = ranks[is_positive] - rankdata(scores[is_positive])
    positives_below = ranks[is_negative] - rankdata(scores[is_negative])
    return negatives_below / is_negative.sum(), 1 - positives_below / is_positive.sum()


def _standard_error(positives: Array, negatives: Array) -> float:
    """Of the sum or the difference of the two classes' means. It is NaN if a class has one case."""
    if min(len(positives), len(negatives)) < 2:
        return math.nan
    return math.sqrt(positives.var(ddof=1) / len(positives) + negatives.var(ddof=1) / len(negatives))
