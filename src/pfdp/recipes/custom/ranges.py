"""Learns ranges of local contrast for any classes, with the throat recipe's search."""

from functools import lru_cache
from itertools import product

import numpy as np

from pfdp.array_types import Array
from pfdp.features.counts import MatchCounts, Probe
from pfdp.features.frame_zones import frame_zones
from pfdp.features.log_counts import LogCounts
from pfdp.features.region import InRegion
from pfdp.learn.folds import balance
from pfdp.learn.linear import Scorer, inner_folds
from pfdp.learn.training import Training
from pfdp.models.image.decisions import COUNT_OFFSET
from pfdp.recipes.throat.candidates import WINDOWS, open_ranges
from pfdp.recipes.throat.templates import MAX_TEMPLATES
from pfdp.recipes.throat.weighing import Score, fit_score

SIZE = (224, 224)
#: Local contrast has half the height and width.
_ZONES = frame_zones(SIZE[0] // 2, SIZE[1] // 2)
#: Half as many as for a throat, since the search runs for every class.
_RANGES = 200
#: A search's time grows with the square of its photos, so a larger set gives it a random sample.
_MOST_PHOTOS = 2000


def learn_ranges(training: Training) -> tuple[LogCounts, Scorer]:
    """A few templates for each class. The search is repeated in each fold, so that the scores are honest."""
    probes = _candidates(training.seed)
    counts = training.values(_counting_all(training.seed)).T.astype(np.uint16)
    scores = np.zeros((len(training.truth), len(training.classes)))
    for train, test in inner_folds(training):
        tested = counts[:, test]
        scores[test] = np.column_stack([score.margin(tested) for score in _search(counts, training, train)])

    found = _search(counts, training, np.arange(len(training.truth)))
    chosen = np.unique([score.chosen for score in found])
    usual = np.log(counts[chosen] + float(COUNT_OFFSET)).mean(axis=1)
    weights = np.zeros((len(found), len(chosen)))
    bias = np.zeros(len(found))
    for row, score in enumerate(found):
        columns = np.searchsorted(chosen, score.chosen)
        weights[row, columns] = score.weights
        bias[row] = score.weights @ (usual[columns] - score.centre)
    step = LogCounts(_counter([probes[index] for index in chosen]), COUNT_OFFSET)
    return step, Scorer(weights, usual, bias, scores)


@lru_cache(maxsize=1)
def _candidates(seed: int) -> list[Probe]:
    """Every range in every window and zone."""
    ranges = open_ranges(np.random.default_rng(seed))[:_RANGES]
    return [
        Probe(
            name=f"the area that is {bounds.description} {place}: template {number}",
            low=bounds.low.tolist(),
            high=bounds.high.tolist(),
            window=(side, side),
            zones=_ZONES[place],
        )
        for number, (side, place, bounds) in enumerate(product(WINDOWS, _ZONES, ranges), 1)
    ]


def _counter(probes: list[Probe]) -> MatchCounts:
    return MatchCounts(probes, SIZE, space="local-contrast")


@lru_cache(maxsize=1)
def _counting_all(seed: int) -> InRegion:
    """The folds of an evaluation get the same step, and so find each photo already counted."""
    return InRegion((_counter(_candidates(seed)),))


def _search(counts: Array, training: Training, rows: Array) -> list[Score]:
    """For each class, the score that tells it from the rest in these photos."""
    if len(rows) > _MOST_PHOTOS:
        odds = balance(training.truth[rows])
        rows = np.random.default_rng(training.seed).choice(rows, _MOST_PHOTOS, replace=False, p=odds / odds.sum())
    sample, truth = counts.take(rows, axis=1)[..., None], training.truth[rows]

    def against_rest(place: int) -> Score:
        return fit_score(sample, (truth == place).astype(int), MAX_TEMPLATES, emphasis=np.ones(len(counts)))

    if len(training.classes) == 2:
        positive = against_rest(1)
        return [positive._replace(weights=-positive.weights), positive]
    return [against_rest(place) for place in range(len(training.classes))]
