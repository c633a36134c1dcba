"""Stacks models on a table over the networks. Whatever is stacked was predicted out of fold."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import Ridge

from pfdp.array_types import Array
from pfdp.learn.folds import Folds, balance
from pfdp.models.patient.ensemble import BIAS, IMAGES, Stack, with_image_score
from pfdp.recipes.influenza.boosters import Learner
from pfdp.runtime import pool


class Stacked(NamedTuple):
    folds: list[Stack]
    #: Each patient's score, out of fold.
    scores: Array
    #: Each value's share of the tabular members' importance. With photos, their score comes first.
    importance: Array


def stack(
    values: Array,
    truth: Array,
    folds: Folds,
    networks: Mapping[str, Array],
    learners: Mapping[str, Learner],
    seed: int,
    threads: int,
) -> Stacked:
    """`networks` holds their chances, out of fold. The stacks that come back lack only the networks themselves."""
    chances, importance = dict(networks), np.zeros(values.shape[1] + bool(networks))
    table = with_image_score(values, networks[IMAGES]) if networks else values
    members = {}
    for name, learn in learners.items() if values.shape[1] else ():
        fits = list(pool.stream(lambda fold, learn=learn: learn(table[fold[0]], truth[fold[0]], seed), folds, threads))  # type: ignore[misc]
        members[name], chances[name] = [member for member, _ in fits], np.zeros(len(truth))
        for (member, shares), (_, test) in zip(fits, folds, strict=True):
            chances[name][test] = member(table[test])[:, 1]
            importance += np.nan_to_num(shares) / (np.nansum(shares) or 1)
    columns, scores, stacks = np.column_stack([*chances.values()]), np.zeros(len(truth)), []
    for place, (train, test) in enumerate(folds):
        weights, bias = _ridge(columns[train], truth[train])
        scores[test] = columns[test] @ weights + bias
        ridge = {**dict(zip(chances, weights.tolist(), strict=True)), BIAS: bias}
        stacks.append(Stack(ridge, tabular={name: fitted[place] for name, fitted in members.items()}))
    return Stacked(stacks, scores.clip(0, 1), importance / (importance.sum() or 1))


def _ridge(chances: Array, truth: Array) -> tuple[Array, float]:
    """Shrunk towards the plain mean, and never negative: the members are alike, and a small table cannot rank them."""
    count = chances.shape[1]
    if count == 1:
        return np.ones(1), 0.0
    fitted = Ridge(alpha=3).fit(chances, truth - chances.mean(axis=1), balance(truth))
    weights = np.maximum(fitted.coef_ + 1 / count, 0)
    return weights, float(np.average(truth - chances @ weights, weights=balance(truth)))
