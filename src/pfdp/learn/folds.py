"""Folds that never split a group."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.utils.class_weight import compute_sample_weight

from pfdp.array_types import Array

Folds: TypeAlias = list[tuple[Array, Array]]
Progress: TypeAlias = Callable[[Sequence[Any]], Iterable[Any]]
R = TypeVar("R")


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
    return np.asarray(compute_sample_weight("balanced", truth))


def required_folds(truth: Array, groups: Array, folds: int, seed: int, classes: Sequence[str]) -> Folds:
    sizes = [len(set(groups[truth == place])) for place in range(len(classes))]
    splits = group_folds(truth, groups, folds, seed) if min(sizes) > 1 else []
    if not splits:
        raise ValueError(
            f"class {classes[int(np.argmin(sizes))]!r} has usable cases in only {min(sizes)} groups, too few to "
            "cross-validate; a patient's images and near-copies count as one group"
        )
    return splits


def out_of_fold(
    judge: Callable[[Array, Array], Iterable[R]], shuffles: Sequence[Folds], progress: Progress
) -> tuple[list[list[R]], str]:
    """For each shuffle, what `judge(train, test)` says of each row when it is tested; and the method in words."""
    runs: list[dict[int, R]] = [{} for _ in shuffles]
    for run, train, test in progress([(run, *fold) for run, one in zip(runs, shuffles, strict=True) for fold in one]):
        run.update(zip(test, judge(train, test), strict=True))
    mean = f", mean of {len(shuffles)} shuffles" * (len(shuffles) > 1)
    method = f"{len(shuffles[0])}-fold cross-validation over groups{mean}"
    return [[run[row] for row in range(len(run))] for run in runs], method
