"""Sets the band of uncertain scores, from verdicts that were made out of fold."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from pfdp.array_types import Array
from pfdp.learn import metrics
from pfdp.learn.folds import balance
from pfdp.learn.intervals import intervals
from pfdp.models.band import Band

#: The error that is aimed at outside the band, with the classes weighed equally.
WANTED_ERROR = 0.05
#: In log odds: 0.38 to 0.62 around a half. A few photos can all be right by luck, which must not remove the band.
_LEAST_REACH = 0.5
#: A model that cannot reach the wanted error still answers for half of its cases. Its `about` gives the error left.
_MOST_UNCERTAIN = 0.5


def uncertain_band(truth: Array, chosen: Array, probabilities: Array, threshold: float) -> Band:
    """The narrowest band around the threshold, even in log odds, outside which few verdicts are wrong.

    With more than two classes a score is that of the label, and the band holds the lowest scores.
    """
    classes = probabilities.shape[1]
    centre = logit(np.clip(threshold if classes == 2 else 1 / classes, 1e-9, 1 - 1e-9))
    distances = abs(logit(scores_of(probabilities).clip(1e-9, 1 - 1e-9)) - centre)
    furthest_first = np.argsort(-distances, kind="stable")
    weights = balance(truth)[furthest_first]
    errors = np.cumsum(weights * (chosen != truth)[furthest_first]) / np.cumsum(weights)
    least_outside = int(len(truth) * (1 - _MOST_UNCERTAIN))
    last_outside = np.flatnonzero(errors <= WANTED_ERROR).max(initial=least_outside)
    reach = max(distances[furthest_first[last_outside]], _LEAST_REACH)
    low = expit(centre - reach) if classes == 2 else 0
    return Band(float(f"{low:.4g}"), float(f"{expit(centre + reach):.4g}"))


def scores_of(probabilities: Array) -> Array:
    return probabilities[:, 1] if probabilities.shape[1] == 2 else np.asarray(probabilities.max(axis=1))


def band_figures(truth: Array, chosen: Array, uncertain: Array) -> dict[str, float | None]:
    """The share of verdicts that are uncertain, and the share of the others that are wrong."""
    wrong = (chosen != truth)[~uncertain]
    return {
        "uncertain_share": round(float(uncertain.mean()), 4),
        "error_when_certain": round(float(wrong.mean()), 4) if len(wrong) else None,
    }


def measured(
    truth: Array, chosen: Array, probabilities: Array, folds: int, band: Band, groups: Array | None = None
) -> dict[str, Any]:
    """A fit's own figures with their intervals, for its model's `about`."""
    groups = np.arange(len(truth)) if groups is None else groups
    chosen = chosen.astype(int)
    found = metrics.measure(truth, chosen, probabilities)
    ends = intervals(truth, chosen[None], probabilities[None], groups, out_of_fold=True)
    uncertain = np.array([band.holds(score) for score in scores_of(probabilities)])
    return {
        "measured": {
            "method": f"the fit's own {folds} folds over groups, which also calibrate it",
            **{name: metrics.number(found[name][0]) for name in metrics.MAIN},
            **band_figures(truth, chosen, uncertain),
            "intervals": {name: ends[name] for name in metrics.MAIN},
            "auroc_by_class": [metrics.number(area) for area in metrics.class_aurocs(truth, probabilities)],
        }
    }
