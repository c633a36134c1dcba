"""How good a set of verdicts is, with intervals from resampling whole groups."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from pfdp import arguments
from pfdp.array_types import Array

NAMES = (
    "accuracy", "balanced_accuracy", "sensitivity", "specificity", "ppv", "npv", "fpr", "fnr", "f1", "kappa", "auroc",
)  # fmt: skip
RESAMPLES = 2000


def measure(truth: Array, chosen: Array, chances: Array, weights: Array | None = None) -> dict[str, Array]:
    """Every metric, once for each row of `weights`, which say how often each case counts.

    `chances` is (cases, classes). Two classes give the positive one's rates, and more the mean over classes
    of each against the rest. What is undefined is NaN. scikit-learn's functions take one weighting a call,
    which is too slow for resampling; the tests hold these to them.
    """
    cases, classes = chances.shape
    weights = np.ones((1, cases)) if weights is None else weights
    cells = sparse.csr_array((np.ones(cases), (truth * classes + chosen, np.arange(cases))), (classes**2, cases))
    confusion = (cells @ weights.T).T.reshape(-1, classes, classes)
    right, real, said = np.diagonal(confusion, 0, 1, 2), confusion.sum(2), confusion.sum(1)
    total = real.sum(1, keepdims=True)
    cleared, judged = total - real - said + right, [1] if classes == 2 else list(range(classes))
    with np.errstate(invalid="ignore", divide="ignore"):
        accuracy, luck = right.sum(1) / total[:, 0], (real * said / total**2).sum(1)
        # Among several classes, one that is never chosen has a precision of 0.
        precision = right / said if classes == 2 else np.where(real + said > 0, right / np.maximum(said, 1), np.nan)
        rates = {
            "sensitivity": right / real,
            "specificity": cleared / (total - real),
            "ppv": precision,
            "npv": cleared / (total - said),
            "fpr": 1 - cleared / (total - real),
            "fnr": 1 - right / real,
            "f1": 2 * right / (real + said),
        }
        return {
            "accuracy": accuracy,
            "balanced_accuracy": _mean(right / real),
            **{name: _mean(rate[:, judged]) for name, rate in rates.items()},
            "kappa": (accuracy - luck) / (1 - luck),
            "auroc": _mean(np.column_stack([_auroc(truth == one, chances[:, one], weights) for one in judged])),
        }


def _mean(rates: Array) -> Array:
    return np.asarray(np.nansum(rates, axis=1) / np.isfinite(rates).sum(axis=1))


def _auroc(positive: Array, scores: Array, weights: Array) -> Array:
    order = np.argsort(scores)
    starts = np.unique(scores[order], return_index=True)[1]
    ill, well = (np.add.reduceat(weights[:, order] * side[order], starts, axis=1) for side in (positive, ~positive))
    return np.asarray((ill * (well.cumsum(1) - well / 2)).sum(1) / (ill.sum(1) * well.sum(1)))


def intervals(truth: Array, chosen: Array, chances: Array, groups: Array) -> dict[str, list[float | None]]:
    """95% percentile intervals of the mean over runs. `chosen` is (runs, cases), with -1 for no verdict."""
    numbers = np.unique(groups, return_inverse=True)[1]
    count, random, draws = numbers.max() + 1, np.random.default_rng(0), []
    at_once = max(min(4_000_000 // len(truth), RESAMPLES), 1)
    for _ in range(RESAMPLES // at_once):
        weights = random.multinomial(count, np.full(count, 1 / count), at_once)[:, numbers].astype(float)
        runs = [
            [*measure(truth[ok], picks[ok], run[ok], weights[:, ok]).values()]
            for picks, run, ok in zip(chosen, chances, chosen >= 0, strict=True)
        ]
        draws.append(np.mean(runs, axis=0))
    # No error in n groups still leaves room for a rate of 3 / n, though every resample agrees.
    room = 3 / min(len(set(numbers[truth == one])) for one in np.unique(truth))
    found: dict[str, list[float | None]] = {}
    for name, values in zip(NAMES, np.hstack(draws), strict=True):
        found[name] = [None, None]
        if np.isfinite(values).any():
            low, high = np.nanpercentile(values, [2.5, 97.5])
            if low == high and low in (0, 1):
                low, high = max(low - room, 0), min(high + room, 1)
            found[name] = [number(low), number(high)]
    return found


def number(value: Any) -> float | None:
    """For JSON, which has no NaN."""
    return round(float(value), 4) + 0.0 if math.isfinite(value) else None


def threshold_for(
    truth: Array, scores: Array, *, sensitivity: float | None = None, specificity: float | None = None
) -> float:
    """The cut-off, halfway between two scores, at which `scores >= cut` first reaches the wanted rate."""
    if (sensitivity is None) == (specificity is None):
        raise ValueError("choose the operating point by a sensitivity or by a specificity, not both")
    sign, side = (-1, 1) if specificity is None else (1, 0)
    wanted = arguments.number(specificity if sensitivity is None else sensitivity, "the wanted rate", 0.01, 1)
    ranked = np.sort(sign * scores[truth == side])
    # A new case falls within the k first of n with a chance of k / (n + 1).
    last = ranked[min(math.ceil(wanted * (len(ranked) + 1) - 1e-9), len(ranked)) - 1]
    beyond = (sign * scores)[sign * scores > last]
    return float(sign * (last + (beyond.min() if len(beyond) else last + 1e-6)) / 2)


def operating_point(truth: Array, chances: Array, sensitivity: float | None, specificity: float | None = None) -> float:
    """A model's threshold on the positive class's chance: a half, unless a rate is wanted."""
    if sensitivity is None and specificity is None:
        return 0.5
    return float(np.clip(threshold_for(truth, chances, sensitivity=sensitivity, specificity=specificity), 1e-9, 1))
