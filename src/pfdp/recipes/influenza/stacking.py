"""Stacks models on a table over the networks. Whatever is stacked was predicted out of fold."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from pfdp.array_types import Array
from pfdp.learn.folds import Folds, balance
from pfdp.models.patient.ensemble import BIAS, IMAGES, Stack, with_image_score
from pfdp.recipes.influenza.boosters import Learner
from pfdp.recipes.influenza.members import Fitted
from pfdp.runtime import pool

#: How strongly the ridge's weights are drawn to their plain mean. It was set by trial.
_RIDGE_PENALTY = 3
#: The paper gives no penalty, so this is scikit-learn's.
_PLAIN_RIDGE_PENALTY = 1

#: From the members' probabilities (patients, members) and the classes to a weight for each member, and a bias.
type Joiner = Callable[[Array, Array], tuple[Array, float]]


class Stacked(NamedTuple):
    folds: list[Stack]
    #: Each patient's score, out of fold.
    scores: Array
    #: Each value's share of the tabular members' importance. With photos, their score comes first.
    importance: Array


class _Component(NamedTuple):
    """One learner, fitted in every fold."""

    members: list[Fitted]
    #: For each patient, out of fold.
    probabilities: Array
    #: (folds, values), in which each fold's sum to 1.
    importance: Array


def stack(
    values: Array,
    truth: Array,
    folds: Folds,
    networks: Mapping[str, Array],
    learners: Mapping[str, Learner],
    seed: int,
    threads: int,
    joiner: Joiner,
) -> Stacked:
    """`networks` holds their probabilities, out of fold. The stacks that come back lack only the networks."""
    table = with_image_score(values, networks[IMAGES]) if networks else values
    tabular = {}
    if values.shape[1]:
        tabular = {name: _fit_folds(learner, table, truth, folds, seed, threads) for name, learner in learners.items()}
    probabilities = {**networks, **{name: component.probabilities for name, component in tabular.items()}}
    columns = np.column_stack(list(probabilities.values()))

    scores = np.zeros(len(truth))
    stacks = []
    for fold, (train, test) in enumerate(folds):
        weights, bias = joiner(columns[train], truth[train])
        scores[test] = columns[test] @ weights + bias
        ridge = dict(zip(probabilities, weights.tolist(), strict=True))
        ridge[BIAS] = bias
        members = {name: component.members[fold] for name, component in tabular.items()}
        stacks.append(Stack(ridge=ridge, tabular=members))

    importance = np.zeros(table.shape[1])
    for component in tabular.values():
        importance += component.importance.sum(axis=0)
    return Stacked(stacks, scores.clip(0, 1), _shares(importance))


def _fit_folds(learner: Learner, table: Array, truth: Array, folds: Folds, seed: int, threads: int) -> _Component:
    def fit(rows: Array) -> tuple[Fitted, Array]:
        return learner(table[rows], truth[rows], seed)

    fits = list(pool.stream(fit, [train for train, _ in folds], threads))
    members = [member for member, _ in fits]
    probabilities = np.zeros(len(truth))
    for member, (_, test) in zip(members, folds, strict=True):
        probabilities[test] = member(table[test])[:, 1]
    return _Component(members, probabilities, np.array([_shares(importance) for _, importance in fits], float))


def _shares(amounts: Array) -> Array:
    """Scaled to a sum of 1, unless all are 0. NaN counts as 0."""
    amounts = np.nan_to_num(amounts)
    total = amounts.sum()
    return amounts / total if total else amounts


def plain_ridge(probabilities: Array, truth: Array) -> tuple[Array, float]:
    """As published: ordinary ridge regression, whose weights may be negative."""
    ridge = Ridge(alpha=_PLAIN_RIDGE_PENALTY).fit(probabilities, truth, balance(truth))
    return ridge.coef_, float(ridge.intercept_)


def ridge_towards_mean(probabilities: Array, truth: Array) -> tuple[Array, float]:
    """Not the paper's: the weights are shrunk towards the plain mean, and never negative.

    The members are alike, and a small table cannot rank them.
    """
    count = probabilities.shape[1]
    if count == 1:
        return np.ones(1), 0.0
    case_weights = balance(truth)
    error_of_mean = truth - probabilities.mean(axis=1)
    corrections = Ridge(alpha=_RIDGE_PENALTY).fit(probabilities, error_of_mean, case_weights).coef_
    weights = np.maximum(1 / count + corrections, 0)
    bias = np.average(truth - probabilities @ weights, weights=case_weights)
    return weights, float(bias)
