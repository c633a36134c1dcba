"""Folds that never split a group."""

import warnings
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from pfdp.kernels.batch import Array

Folds: TypeAlias = list[tuple[Array, Array]]


def group_folds(truth: Array, groups: Array, folds: int, seed: int) -> Folds:
    """Training and test rows. There are fewer folds if a class has few groups, and none if it has one."""
    folds = min(folds, *(len(set(groups[truth == one])) for one in np.unique(truth)))
    if folds < 2:
        return []
    # The splitter breaks ties by the order of the groups, so new names give a true shuffle.
    numbers = np.unique(groups, return_inverse=True)[1]
    renamed = np.random.default_rng(seed).permutation(numbers.max() + 1)[numbers]
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = list(StratifiedGroupKFold(folds, shuffle=True, random_state=seed).split(truth, truth, renamed))
    splits = [(train, test) for train, test in splits if len(test)]
    return splits if all(len(set(truth[train])) == len(set(truth)) for train, _ in splits) else []


def balance(truth: Array) -> Array:
    """Weights with a mean of 1 that give every class the same total."""
    _, index, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    return np.asarray(len(truth) / (len(sizes) * sizes[index]))


def required_folds(truth: Array, groups: Array, folds: int, seed: int, classes: Sequence[str]) -> Folds:
    sizes = [len(set(groups[truth == place])) for place in range(len(classes))]
    splits = group_folds(truth, groups, folds, seed) if min(sizes) > 1 else []
    if not splits:
        raise ValueError(
            f"class {classes[int(np.argmin(sizes))]!r} has usable cases in only {min(sizes)} groups, too few to "
            "cross-validate; a patient's images and near-copies count as one group"
        )
    return splits


def describe(shuffles: Sequence[Folds]) -> str:
    mean = f", mean of {len(shuffles)} shuffles" * (len(shuffles) > 1)
    return f"{len(shuffles[0])}-fold cross-validation over groups{mean}"
