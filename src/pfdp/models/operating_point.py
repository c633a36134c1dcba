"""Moves a model's threshold, and puts its scores on the scale of a local prevalence."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from pfdp import arguments
from pfdp.models.band import Band

if TYPE_CHECKING:
    from pfdp.models.base import ScreeningModel

#: The key in `about` of what a fit measured: for "sensitivity" and for "specificity", rows of `Point`s.
POINTS = "operating points"
#: Every fit calibrates its scores for equally common classes.
EVEN = 0.5
#: Of a prevalence and of a threshold.
SHARE_LIMITS = (1e-6, 1 - 1e-6)
#: Keeps the log odds of a fitted threshold of 1 finite.
_LEAST_SHARE = 1e-12
#: The figures in `about` that hold at any threshold.
_OF_THE_RANKING = ("method", "auroc", "auroc_by_class")


class Point(NamedTuple):
    """The threshold, for even classes, at which a fit expects a wanted rate; and the rates that it measured there."""

    wanted: float
    threshold: float
    sensitivity: float
    specificity: float


def log_odds(share: float) -> float:
    share = min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)
    return math.log(share / (1 - share))


def shifted(probability: float, shift: float) -> float:
    """With `shift` added to its log odds. 0 and 1 stay as they are."""
    if shift == 0:
        return probability
    weighed = probability * math.exp(shift)
    return weighed / (weighed + (1 - probability))


def at_prevalence[M: ScreeningModel[Any]](model: M, prevalence: float) -> M:
    """Bayes' rule moves the scores. The threshold and the band move with them, so that no label changes."""
    prevalence = arguments.number(prevalence, "prevalence, a share and not a percentage,", *SHARE_LIMITS)
    shift = log_odds(prevalence) - log_odds(model.prevalence)
    return replace(
        model.with_scores_shifted(shift),
        prevalence=prevalence,
        threshold=shifted(model.threshold, shift),
        uncertain=_shifted_band(model.uncertain, shift),
    )


def at_threshold[M: ScreeningModel[Any]](model: M, threshold: float, point: Point | None = None) -> M:
    """The band keeps its width in log odds. Figures that were measured at the old threshold are dropped."""
    about = dict(model.about)
    if isinstance(measured := about.get("measured"), dict):  # a model file may hold anything here
        about["measured"] = {name: measured[name] for name in _OF_THE_RANKING if name in measured}
        if point:
            about["measured"] |= {"sensitivity": point.sensitivity, "specificity": point.specificity}
    shift = log_odds(threshold) - log_odds(model.threshold)
    return replace(model, about=about, threshold=threshold, uncertain=_shifted_band(model.uncertain, shift))


def at_rate[M: ScreeningModel[Any]](model: M, rate: str, wanted: float) -> M:
    """`rate` is "sensitivity" or "specificity". A value between two that the fit recorded takes the higher."""
    points = _points(model.about, rate)
    wanted = arguments.number(wanted, rate, points[0].wanted, points[-1].wanted)
    point = next(point for point in points if point.wanted >= wanted)
    return at_threshold(model, shifted(point.threshold, log_odds(model.prevalence)), point)


def in_words(model: ScreeningModel[Any]) -> str:
    """The threshold of a model of two classes, and what is known of its effect."""
    text = f"the model gives {model.classes[1]} from a score of {model.threshold:.3g}"
    if model.prevalence != EVEN:
        text += f", and assumes a prevalence of {_percent(model.prevalence)}"
    try:
        measured = model.about["measured"]
        sensitivity, specificity = float(measured["sensitivity"]), float(measured["specificity"])
    except KeyError, TypeError, ValueError:
        return f"{text}; the sensitivity and specificity at this threshold were not measured"
    text += f"; its fit measured a sensitivity of {sensitivity:.0%} and a specificity of {specificity:.0%} there"
    rightly = sensitivity * model.prevalence
    wrongly = (1 - specificity) * (1 - model.prevalence)
    if model.prevalence != EVEN and rightly > 0 and wrongly > 0:
        text += f", by which {rightly / (rightly + wrongly):.0%} of those flagged are flagged rightly"
    return text


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def _shifted_band(band: Band, shift: float) -> Band:
    return Band(shifted(band.low, shift), shifted(band.high, shift))


def _points(about: dict[str, Any], rate: str) -> list[Point]:
    try:
        points = [Point(*(arguments.number(value, rate, 0, 1) for value in row)) for row in about[POINTS][rate]]
    except KeyError, TypeError, ValueError:
        points = []
    if not points:
        raise ValueError(
            f"this model does not record the threshold for each {rate}: it is from an earlier pfdp, or was fitted "
            "as its paper was or on too few patients; fit it again, or give a threshold"
        )
    return sorted(points)
