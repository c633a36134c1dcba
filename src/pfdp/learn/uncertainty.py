"""Sets the band of uncertain scores, from verdicts that were made out of fold."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from pfdp.array_types import Array
from pfdp.learn import metrics
from pfdp.learn.folds import balance
from pfdp.models.band import Band

#: The error that is aimed at outside the band, with the classes weighed equally.
WANTED_ERROR = 0.05
#: In log odds: 0.38 to 0.62 around a half. A few photos can all be right by luck, which must not remove the band.
_LEAST_REACH = 0.5
#: A model that cannot reach the wanted error still answers for half of its cases. Its `about` gives the error left.
_MOST_UNCERTAIN = 0.5
_RECORDED = ("balanced_accuracy", "sensitivity", "specificity", "auroc")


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


def measured(truth: Array, chosen: Array, probabilities: Array, folds: int, band: Band) -> dict[str, Any]:
    """A fit's own figures, for its model's `about`."""
    found = metrics.measure(truth, chosen.astype(int), probabilities)
    figures = {name: metrics.number(found[name][0]) for name in _RECORDED}
    figures |= band_figures(truth, chosen, np.array([band.holds(score) for score in scores_of(probabilities)]))
    return {"measured": {"method": f"the fit's own {folds} folds over groups, which also calibrate it", **figures}}
