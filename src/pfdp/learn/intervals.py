"""95% intervals for the metrics, with the group as the unit of chance.

A small sample may lack a mistake, or a success, by luck. So each lower end is found with one more group whose verdicts
are all wrong, and each upper end with one whose verdicts are all right. For a rate over independent cases, that is
exactly the interval of Clopper and Pearson.

Verdicts that were made out of fold are not independent, since each case also trains the fits that judge the others.
Where there is nothing to learn, that up to doubles a figure's variance; where a model is right, it adds little.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import betaincinv

from pfdp.array_types import Array
from pfdp.learn import metrics

#: The two ends, which are None where the figure is undefined.
type Interval = list[float | None]

#: Enough to leave 50 beyond each end of a 95% interval.
RESAMPLES = 2000
#: The probability that is left beyond each end.
_TAIL = 0.025
#: Resamples times cases that are weighed at once. It holds a table of weights to 32 MB.
_WEIGHTS_AT_ONCE = 4_000_000
#: Each rate of errors, and the rate of successes that it is the rest of.
_ERROR_RATES = {"fpr": "specificity", "fnr": "sensitivity"}


def intervals(
    truth: Array, chosen: Array, probabilities: Array, groups: Array, *, out_of_fold: bool = False
) -> dict[str, Interval]:
    """Of each metric's mean over the runs. `chosen` is (runs, cases), with -1 for no verdict."""
    has_verdict = (chosen >= 0).any(axis=0)
    truth, chosen, probabilities = truth[has_verdict], chosen[:, has_verdict], probabilities[:, has_verdict]
    _, group_of = np.unique(groups[has_verdict], return_inverse=True)

    figures = _mean_over_runs(truth, chosen, probabilities, np.ones((1, len(truth))))
    inflation = _inflation(figures["balanced_accuracy"][0], probabilities.shape[2]) if out_of_fold else 1.0

    lows = _resampled_ends(truth, chosen, probabilities, group_of, inflation, is_right=False)
    highs = _resampled_ends(truth, chosen, probabilities, group_of, inflation, is_right=True)
    ends = {name: (lows[name], highs[name]) for name in metrics.NAMES}
    for name, counted in _counted_by_rate(truth, chosen, probabilities.shape[2]).items():
        trials = np.bincount(group_of, counted.mean(axis=0))
        hits = np.bincount(group_of, (counted & (chosen == truth)).mean(axis=0))
        ends[name] = _rate_interval(hits, trials, inflation)
    for name, opposite in _ERROR_RATES.items():
        low, high = ends[opposite]
        ends[name] = (1 - high, 1 - low)

    found: dict[str, Interval] = {}
    for name, [value] in figures.items():
        low, high = ends[name]
        # A figure lies within its own interval, and one that is undefined has none: both pass NaN on.
        found[name] = [metrics.number(np.minimum(low, value)), metrics.number(np.maximum(high, value))]
    return found


def _inflation(balanced_accuracy: float, classes: int) -> float:
    """Of the variance out of fold: from 1 with no errors, to 2 with as many as chance makes."""
    return 1 + min((1 - balanced_accuracy) / (1 - 1 / classes), 1)


def _counted_by_rate(truth: Array, chosen: Array, classes: int) -> dict[str, Array]:
    """For each metric that is a plain share of right verdicts, (runs, cases): those that it is a share of."""
    judged = chosen >= 0
    if classes > 2:
        return {"accuracy": judged}
    return {
        "accuracy": judged,
        "sensitivity": judged & (truth == 1),
        "specificity": judged & (truth == 0),
        "ppv": chosen == 1,
        "npv": chosen == 0,
    }


def _rate_interval(hits: Array, trials: Array, inflation: float) -> tuple[float, float]:
    """From each group's right verdicts, and all that it has."""
    hits, trials = hits[trials > 0], trials[trials > 0]
    if not len(trials):
        return np.nan, np.nan
    return _least_rate(hits, trials, inflation), 1 - _least_rate(trials - hits, trials, inflation)


def _least_rate(hits: Array, trials: Array, inflation: float) -> float:
    """The lower end: that of a beta distribution with the rate's mean and its variance between groups."""
    if not hits.any():
        return 0.0
    hits = np.append(hits, 0)
    trials = np.append(trials, max(_usual_size(trials), 1))
    rate = hits.sum() / trials.sum()
    variance = np.sum((hits - rate * trials) ** 2) / trials.sum() ** 2 * len(trials) / (len(trials) + 1)
    independent_trials = rate * (1 - rate) / variance - 1
    # Groups that happen to be alike are worth no more than their cases.
    independent_trials = np.clip(independent_trials, 1, trials.sum()) / inflation
    return float(betaincinv(rate * independent_trials, (1 - rate) * independent_trials, _TAIL))


def _usual_size(sizes: Array) -> float:
    """Of the group that a case taken at random is in."""
    return float(np.sum(sizes**2) / sizes.sum())


def _resampled_ends(
    truth: Array, chosen: Array, probabilities: Array, group_of: Array, inflation: float, *, is_right: bool
) -> dict[str, float]:
    """Each metric's upper end, with a further group that is right; or its lower end, with one that is wrong."""
    runs, _, classes = probabilities.shape
    # The further group is one case of each class, with a score beyond all real ones.
    present = np.unique(truth)
    called = present if is_right else (present + 1) % classes
    is_own_class = np.eye(classes, dtype=bool)[present]
    scores = np.where(is_own_class == is_right, np.inf, -np.inf)
    case_weights = np.concatenate([np.ones(len(truth)), _further_weights(truth, group_of, present)])

    truth = np.concatenate([truth, present])
    chosen = np.hstack([chosen, np.tile(called, (runs, 1))])
    probabilities = np.hstack([probabilities, np.tile(scores, (runs, 1, 1))])
    group_of = np.concatenate([group_of, np.full(len(present), group_of.max() + 1)])
    batches = [
        _mean_over_runs(truth, chosen, probabilities, weights * case_weights)
        for weights in resamples(group_of, inflation)
    ]
    level = 1 - _TAIL if is_right else _TAIL
    return {name: np.quantile(np.concatenate([batch[name] for batch in batches]), level) for name in metrics.NAMES}


def _further_weights(truth: Array, group_of: Array, present: Array) -> Array:
    """One group's worth of cases, shared among the classes. Most goes to those with the fewest groups."""
    sizes = [np.unique(group_of[truth == label], return_counts=True)[1] for label in present]
    shares = np.array([1 / len(of_class) for of_class in sizes])
    return np.asarray(shares / shares.sum() * [_usual_size(of_class) for of_class in sizes])


def resamples(group_of: Array, inflation: float = 1) -> Iterator[Array]:
    """(resamples, cases) in batches: a random weight for each group, as in Rubin's Bayesian bootstrap.

    Unlike drawing with replacement, this never loses a small class. `inflation` multiplies the weights' variance.
    """
    random = np.random.default_rng(0)
    at_once = max(_WEIGHTS_AT_ONCE // len(group_of), 1)
    for done in range(0, RESAMPLES, at_once):
        count = min(at_once, RESAMPLES - done)
        yield random.standard_gamma(1 / inflation, (count, group_of.max() + 1))[:, group_of]


def _mean_over_runs(truth: Array, chosen: Array, probabilities: Array, weights: Array) -> dict[str, Array]:
    """Each metric, for each row of `weights`."""
    runs = []
    for run_chosen, run_probabilities in zip(chosen, probabilities, strict=True):
        judged = run_chosen >= 0
        runs.append(metrics.measure(truth[judged], run_chosen[judged], run_probabilities[judged], weights[:, judged]))
    return {name: np.mean([run[name] for run in runs], axis=0) for name in metrics.NAMES}
