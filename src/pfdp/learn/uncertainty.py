"""Sets the band of uncertain scores, from verdicts that were made out of fold."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from pfdp.array_types import Array
from pfdp.learn import metrics
from pfdp.learn.folds import balance
from pfdp.learn.intervals import intervals
from pfdp.models.band import Band
from pfdp.models.operating_point import POINTS, Point

#: The error that is aimed at outside the band, with the classes weighed equally.
WANTED_ERROR = 0.05
#: In log odds: 0.38 to 0.62 around a half. A few photos can all be right by luck, which must not remove the band.
_LEAST_REACH = 0.5
#: A model that cannot reach the wanted error still answers for half of its cases. Its `about` gives the error left.
_MOST_UNCERTAIN = 0.5
#: The sensitivities and specificities for which a model records a threshold, in percent.
_WANTED_RATES = (*range(50, 80, 5), *range(80, 101))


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
    has_scores = probabilities.shape[1] == 2 and not np.isin(probabilities, (0, 1)).all()
    points = {POINTS: operating_points(truth, probabilities)} if has_scores else {}
    return {
        "measured": {
            "method": f"the fit's own {folds} folds over groups, which also calibrate it",
            **{name: metrics.number(found[name][0]) for name in metrics.MAIN},
            **band_figures(truth, chosen, uncertain),
            "intervals": {name: ends[name] for name in metrics.MAIN},
            "auroc_by_class": [metrics.number(area) for area in metrics.class_aurocs(truth, probabilities)],
        },
        **points,
    }


def operating_points(truth: Array, probabilities: Array) -> dict[str, list[list[float]]]:
    """What `ScreeningModel.adjusted` needs to give the threshold that a fit for each rate would."""

    def point(wanted: float, threshold: float) -> list[float]:
        flagged = probabilities[:, 1] >= threshold
        sensitivity, specificity = float(flagged[truth == 1].mean()), float(1 - flagged[truth == 0].mean())
        return list(Point(wanted, float(f"{threshold:.6g}"), round(sensitivity, 4), round(specificity, 4)))

    rates = [percent / 100 for percent in _WANTED_RATES]
    return {
        "sensitivity": [point(rate, metrics.operating_point(truth, probabilities[:, 1], rate)) for rate in rates],
        "specificity": [point(rate, metrics.operating_point(truth, probabilities[:, 1], None, rate)) for rate in rates],
    }
