"""From the counts of many candidate templates to a decision on a few of them.

`counts` is (candidates, photos, copies), and `truth` is 0 or 1 for each photo.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from scipy.stats import binom

from pfdp.array_types import Array
from pfdp.learn.folds import balance
from pfdp.models.image.decisions import COUNT_OFFSET
from pfdp.recipes.throat import search

#: Counts have 16 bits, so their logarithms and their levels are looked up.
_LOGS = np.log(np.arange(2**16) + COUNT_OFFSET).astype(np.float32)
#: The minimum counts that a rule may have, a third apart.
_STEPS = np.unique(np.round(4 ** np.arange(0, 7.01, 0.2))).astype(int)
_LEVELS = np.searchsorted(_STEPS, np.arange(2**16), "right").astype(np.uint8)
# The next three were set by cross-validation, in which a few times more or less changed little.
#: Added to each candidate's deviation, so that one which hardly varies is not blown up.
_SCALE_FLOOR = 0.2
#: Of the ridge regression on all candidates.
_TEACHER_PENALTY = 0.2
#: Of that on the chosen ones, for each copy of a photo.
_IMITATION_PENALTY = 0.03
#: In log odds, how far a rule that is still to be chosen is expected to lean the right way.
_EXPECTED_EDGE = 0.5
#: The weight left to photos whose verdict is settled, so that a rule is still chosen well when all are.
_LEAST_WEIGHT = 0.02
#: The candidates that are held in double precision at a time. All at once would triple the memory of a fit.
_BLOCK = 1024


class Score(NamedTuple):
    chosen: Array
    weights: Array
    #: Logarithms halfway between the classes.
    centre: Array

    def margin(self, counts: Array) -> Array:
        """Above 0 for a positive. `counts` is (candidates, photos)."""
        return np.asarray(self.weights @ (_LOGS[counts[self.chosen]] - self.centre[:, None]))


class Vote(NamedTuple):
    chosen: Array
    minimum: Array
    at_least: int

    def margin(self, counts: Array) -> Array:
        """The logarithm of the most by which every minimum could be multiplied, and the photo stay positive."""
        ratios = (counts[self.chosen] + 0.5) / self.minimum[:, None]
        return np.asarray(np.log(np.sort(ratios, axis=0)[-self.at_least]))


def fit_score(counts: Array, truth: Array, templates: int, emphasis: Array) -> Score:
    """Ridge regression on all candidates sets the target, and a few are chosen to imitate it.

    Choosing by the labels themselves fits their noise: with few photos, some candidate always does by luck.
    `emphasis` is the size of weight that each candidate is expected to have, which guides a fit on few photos.
    """
    candidates, photos, copies = counts.shape
    logs = _LOGS[counts]
    photo_weights = balance(truth)
    means = (logs.reshape(-1, copies) @ np.full(copies, 1 / copies, np.float32)).reshape(candidates, photos)
    centre = means @ photo_weights / photos

    # Each candidate's standardised values on every copy, in place, since this is the largest array of a fit.
    columns = logs.reshape(candidates, -1)
    columns -= centre.astype(np.float32)[:, None]
    scale = np.sqrt(np.einsum("ij,ij->i", columns, columns) / columns.shape[1]) + np.float32(_SCALE_FLOOR)
    columns /= scale[:, None]

    teacher = _teacher_weights(means, centre, scale, emphasis, truth)
    target = (teacher.astype(np.float32) @ columns).astype(float)

    penalty = _IMITATION_PENALTY * len(target)
    chosen = search.select_by_ridge(columns, target, min(templates, candidates), penalty)
    kept = columns[chosen].astype(float)
    weights = np.linalg.solve(kept @ kept.T + penalty * np.eye(len(chosen)), kept @ target)
    return Score(chosen, weights / scale[chosen], centre[chosen])


def _teacher_weights(means: Array, centre: Array, scale: Array, emphasis: Array, truth: Array) -> Array:
    """Ridge regression on each photo's mean over its copies, solved in its dual form."""
    expected_size = emphasis / np.linalg.norm(emphasis)
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(means), _BLOCK)]

    def emphasised(block: slice) -> Array:
        return np.asarray((means[block] - centre[block, None]) * (expected_size[block] / scale[block])[:, None])

    products = np.diag(_TEACHER_PENALTY / balance(truth))
    for block in blocks:
        values = emphasised(block)
        products += values.T @ values
    dual = np.linalg.solve(products, 2.0 * truth - 1)
    return np.asarray(expected_size * np.concatenate([emphasised(block) @ dual for block in blocks]))


def bytes_to_fit(counts: Array) -> int:
    """Roughly the memory of one fit: the counts, their logarithms, the means, and twice the photos' products."""
    candidates, photos, _ = counts.shape
    return int((2 + 4) * counts.size + 4 * candidates * photos + 2 * 8 * photos**2)


def fit_vote(counts: Array, truth: Array, templates: int, at_least: int) -> Vote:
    """Boosting by majority: each rule is chosen for the photos whose verdict its vote is likeliest to settle."""
    candidates, _, copies = counts.shape
    levels = _LEVELS[counts].reshape(candidates, -1)
    signs = np.repeat(2 * truth - 1, copies)
    weights = np.repeat(balance(truth), copies)
    # How likely each later rule is to hold on each photo.
    holds = expit(logit((at_least - 0.5) / templates) + _EXPECTED_EDGE * signs)
    votes = np.zeros(len(signs), int)
    taken = np.zeros(candidates, bool)
    chosen, minimum = [], []
    for later_rules in reversed(range(templates)):
        settles = binom.pmf(at_least - 1 - votes, later_rules, holds)
        gains = signs * weights * (settles / (settles.max() or 1) + _LEAST_WEIGHT)
        index, level = search.best_threshold(levels, gains, taken)
        taken[index] = True
        votes += levels[index] >= level
        chosen.append(index)
        minimum.append(_STEPS[level - 1])
    return Vote(np.array(chosen), np.array(minimum), at_least)
