"""How good a set of verdicts is, and where to put a threshold."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from pfdp import arguments
from pfdp.array_types import Array

#: The keys of `measure`, in its order.
NAMES = (
    "accuracy",
    "balanced_accuracy",
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "fpr",
    "fnr",
    "f1",
    "kappa",
    "auroc",
)
#: Those that a short account gives.
MAIN = ("balanced_accuracy", "sensitivity", "specificity", "auroc")
#: Figures are reported to a hundredth of a per cent.
_DECIMALS = 4
#: A wanted sensitivity or specificity below this is taken for a mistake.
_LEAST_WANTED_RATE = 0.01
#: A threshold of 0 would call every case positive, and has no log odds.
_LEAST_THRESHOLD = 1e-9


def measure(truth: Array, chosen: Array, probabilities: Array, weights: Array | None = None) -> dict[str, Array]:
    """Every metric, once for each row of `weights`, which say how often each case counts.

    `probabilities` is (cases, classes). Two classes give the positive one's rates, and more the mean over classes
    of each against the rest. What is undefined is NaN. scikit-learn's functions take one weighting a call,
    which is too slow for resampling; the tests hold these to them.
    """
    cases, classes = probabilities.shape
    if weights is None:
        weights = np.ones((1, cases))
    confusion = _confusion(truth, chosen, classes, weights)
    # Each of these is (weightings, classes), with each class in turn as the positive one.
    true_positives = np.diagonal(confusion, axis1=1, axis2=2)
    positives = confusion.sum(axis=2)
    predicted = confusion.sum(axis=1)
    total = positives.sum(axis=1, keepdims=True)
    negatives = total - positives
    true_negatives = negatives - predicted + true_positives
    reported = [1] if classes == 2 else list(range(classes))

    with np.errstate(invalid="ignore", divide="ignore"):
        accuracy = true_positives.sum(axis=1) / total[:, 0]
        chance_agreement = (positives * predicted / total**2).sum(axis=1)
        sensitivity = true_positives / positives
        specificity = true_negatives / negatives
        if classes == 2:
            precision = true_positives / predicted
        else:  # a class that is present but never chosen has a precision of 0
            precision = np.where(positives + predicted > 0, true_positives / np.maximum(predicted, 1), np.nan)
        rates = {
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": precision,
            "npv": true_negatives / (total - predicted),
            "fpr": 1 - specificity,
            "fnr": 1 - sensitivity,
            "f1": 2 * true_positives / (positives + predicted),
        }
        areas = [_auroc(truth == label, probabilities[:, label], weights) for label in reported]
        return {
            "accuracy": accuracy,
            "balanced_accuracy": _mean_over_classes(sensitivity),
            **{name: _mean_over_classes(rate[:, reported]) for name, rate in rates.items()},
            "kappa": (accuracy - chance_agreement) / (1 - chance_agreement),
            "auroc": _mean_over_classes(np.column_stack(areas)),
        }


def class_aurocs(truth: Array, probabilities: Array) -> Array:
    """Of each class against the rest. It is NaN for a class that has no case, or all of them."""
    weights = np.ones((1, len(truth)))
    with np.errstate(invalid="ignore"):
        return np.concatenate([_auroc(truth == label, scores, weights) for label, scores in enumerate(probabilities.T)])


def _confusion(truth: Array, chosen: Array, classes: int, weights: Array) -> Array:
    """(weightings, true class, chosen class)."""
    cases = len(truth)
    cell_of_case = truth * classes + chosen
    membership = sparse.csr_array((np.ones(cases), (cell_of_case, np.arange(cases))), shape=(classes**2, cases))
    return np.asarray((membership @ weights.T).T.reshape(-1, classes, classes))


def _mean_over_classes(rates: Array) -> Array:
    """Of those for which the rate is defined."""
    return np.asarray(np.nansum(rates, axis=1) / np.isfinite(rates).sum(axis=1))


def _auroc(is_positive: Array, scores: Array, weights: Array) -> Array:
    """The share of pairs of a positive and a negative in which the positive scores higher. A tie counts half."""
    order = np.argsort(scores)
    _, starts = np.unique(scores[order], return_index=True)
    ordered_weights = weights[:, order]
    # The weight at each distinct score, from the lowest.
    positives = np.add.reduceat(ordered_weights * is_positive[order], starts, axis=1)
    negatives = np.add.reduceat(ordered_weights * ~is_positive[order], starts, axis=1)
    negatives_below = negatives.cumsum(axis=1) - negatives / 2
    pairs = positives.sum(axis=1) * negatives.sum(axis=1)
    return np.asarray((positives * negatives_below).sum(axis=1) / pairs)


def number(value: Any) -> float | None:
    """Rounded for JSON, which has no NaN."""
    if not math.isfinite(value):
        return None
    return round(float(value), _DECIMALS) + 0.0  # the sum turns -0.0 into 0.0


def threshold_for(
    truth: Array, scores: Array, *, sensitivity: float | None = None, specificity: float | None = None
) -> float:
    """The cut-off, halfway between two scores, at which `scores >= cut` first reaches the wanted rate."""
    if (sensitivity is None) == (specificity is None):
        raise ValueError("choose the operating point by a sensitivity or by a specificity, not both")
    if specificity is not None:
        return _cut_above(scores, truth == 0, specificity)
    return -_cut_above(-scores, truth == 1, sensitivity)


def _cut_above(scores: Array, in_class: Array, wanted: float | None) -> float:
    """The lowest cut between two scores that is expected to lie above the wanted share of a class's new cases."""
    share = arguments.number(wanted, "the wanted rate", _LEAST_WANTED_RATE, 1)
    ranked = np.sort(scores[in_class])
    # A new case falls within the k first of n with a probability of k / (n + 1).
    needed = math.ceil(share * (len(ranked) + 1) - 1e-9)  # rounding must not push a whole number up
    last = ranked[min(needed, len(ranked)) - 1]
    higher = scores[scores > last]
    following = higher.min() if len(higher) else last + 1e-6  # just clear of the highest score
    return float((last + following) / 2)


def operating_point(
    truth: Array, probabilities: Array, sensitivity: float | None, specificity: float | None = None
) -> float:
    """A model's threshold on the positive class's probability: a half, unless a rate is wanted."""
    if sensitivity is None and specificity is None:
        return 0.5
    threshold = threshold_for(truth, probabilities, sensitivity=sensitivity, specificity=specificity)
    return float(np.clip(threshold, _LEAST_THRESHOLD, 1))
