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

_LOGS = np.log(np.arange(2**16) + COUNT_OFFSET).astype(np.float32)
#: The minimum counts that a rule may have, a third apart.
_STEPS = np.unique(np.round(4 ** np.arange(0, 7.01, 0.2))).astype(int)
_LEVELS = np.searchsorted(_STEPS, np.arange(2**16), "right").astype(np.uint8)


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
        return np.asarray(np.log(np.sort((counts[self.chosen] + 0.5) / self.minimum[:, None], axis=0)[-self.at_least]))


def fit_score(counts: Array, truth: Array, templates: int, emphasis: Array) -> Score:
    """Ridge regression on all candidates sets the target, and a few are chosen to imitate it.

    Choosing by the labels themselves fits their noise: with few photos, some candidate always does by luck.
    `emphasis` is the size of weight that each candidate is expected to have, which guides a fit on few photos.
    """
    candidates, photos, copies = counts.shape
    logs, weight = _LOGS[counts], balance(truth)
    means = (logs.reshape(-1, copies) @ np.full(copies, 1 / copies, np.float32)).reshape(candidates, photos)
    centre = means @ weight / photos
    columns = logs.reshape(candidates, -1)
    columns -= centre.astype(np.float32)[:, None]
    scale = np.sqrt(np.einsum("ij,ij->i", columns, columns) / columns.shape[1]) + np.float32(0.2)
    columns /= scale[:, None]
    typical = (means - centre[:, None]) / scale[:, None]
    trusted = typical * (emphasis**2 / (emphasis**2).sum())[:, None]
    dual = np.linalg.solve(typical.T @ trusted + np.diag(0.2 / weight), 2.0 * truth - 1)
    target = ((trusted @ dual).astype(np.float32) @ columns).astype(float)
    penalty = 0.03 * len(target)
    chosen = search.select_by_ridge(columns, target, min(templates, candidates), penalty)
    kept = columns[chosen].astype(float)
    weights = np.linalg.solve(kept @ kept.T + penalty * np.eye(len(chosen)), kept @ target)
    return Score(chosen, weights / scale[chosen], centre[chosen])


def fit_vote(counts: Array, truth: Array, templates: int, at_least: int) -> Vote:
    """Boosting by majority: each rule is chosen for the photos whose verdict its vote is likeliest to settle."""
    levels = _LEVELS[counts].reshape(len(counts), -1)
    sign, weight = (np.repeat(one, counts.shape[2]) for one in (2 * truth - 1, balance(truth)))
    fires = expit(logit((at_least - 0.5) / templates) + 0.5 * sign)  # what later rules are expected to do
    votes, taken, rules = np.zeros(len(sign), int), np.zeros(len(counts), bool), []
    for later in reversed(range(templates)):
        settles = binom.pmf(at_least - 1 - votes, later, fires)
        index, level = search.best_threshold(levels, sign * weight * (settles / (settles.max() or 1) + 0.02), taken)
        taken[index] = True
        votes += levels[index] >= level
        rules.append((index, _STEPS[level - 1]))
    chosen, minimum = np.transpose(rules)
    return Vote(chosen, minimum, at_least)
