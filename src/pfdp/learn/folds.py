"""Folds that never split a group."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.utils.class_weight import compute_sample_weight

from pfdp.array_types import Array

#: The training rows and the test rows of each fold.
type Folds = list[tuple[Array, Array]]
#: Passes tasks through, and may show how many are done, as `tqdm` does.
type Progress = Callable[[Sequence[Any]], Iterable[Any]]
#: Fits on the first rows, and gives a verdict for each of the second.
type Judge[R] = Callable[[Array, Array], Sequence[R]]
USUAL_FOLDS = 5
#: A figure needs this many groups of each class. With fewer, even verdicts that are all right may be luck.
LEAST_GROUPS = 5


def group_folds(truth: Array, groups: Array, folds: int, seed: int) -> Folds:
    """Training and test rows. There are fewer folds if a class has few groups, and none if it has one."""
    classes = np.unique(truth)
    count = min(folds, *_group_counts(truth, groups, classes))
    if count < 2:
        return []
    # The splitter breaks ties by the order of the groups, so new names give a true shuffle.
    names, group_of = np.unique(groups, return_inverse=True)
    renamed = np.random.default_rng(seed).permutation(len(names))[group_of]
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        splits = [(train, test) for train, test in splitter.split(truth, truth, renamed) if len(test)]
    if any(len(set(truth[train])) < len(classes) for train, _ in splits):
        return []
    return splits


def required_folds(truth: Array, groups: Array, folds: int, seed: int, classes: Sequence[str]) -> Folds:
    """`group_folds`, or an error that names the class which is too small."""
    counts = _group_counts(truth, groups, range(len(classes)))
    splits = group_folds(truth, groups, folds, seed) if min(counts) > 1 else []
    if not splits:
        smallest = classes[int(np.argmin(counts))]
        raise ValueError(
            f"class {smallest!r} has usable cases in only {_groups(min(counts))}, too few to "
            "cross-validate; a patient's images and near-copies count as one group"
        )
    return splits


def in_rows(folds: Folds, rows: Array) -> Folds:
    """Folds of some rows of a data set, as rows of the whole."""
    return [(rows[train], rows[test]) for train, test in folds]


def size_cautions(truth: Array, groups: Array, classes: Sequence[str]) -> list[str]:
    """A sentence if a class has too few groups to support a figure."""
    counts = _group_counts(truth, groups, range(len(classes)))
    if min(counts) >= LEAST_GROUPS:
        return []
    smallest = classes[int(np.argmin(counts))]
    return [
        f"The figures will not carry over to new cases: class {smallest!r} has only {_groups(min(counts))}, "
        f"and it takes at least {LEAST_GROUPS} to validate a model."
    ]


def _group_counts(truth: Array, groups: Array, classes: Iterable[int]) -> list[int]:
    return [len(set(groups[truth == label])) for label in classes]


def balance(truth: Array) -> Array:
    """Weights with a mean of 1 that give every class the same total."""
    return np.asarray(compute_sample_weight("balanced", truth))


def out_of_fold[R](judge: Judge[R], shuffles: Sequence[Folds], progress: Progress) -> tuple[list[list[R]], str]:
    """For each shuffle, the verdicts of the rows that it tests, in the order of the rows; and the method in words."""
    tasks = [(shuffle, train, test) for shuffle, folds in enumerate(shuffles) for train, test in folds]
    by_row: list[dict[int, R]] = [{} for _ in shuffles]
    for shuffle, train, test in progress(tasks):
        by_row[shuffle].update(zip(test, judge(train, test), strict=True))
    runs = [[verdicts[row] for row in sorted(verdicts)] for verdicts in by_row]

    method = f"{len(shuffles[0])}-fold cross-validation over groups"
    if len(shuffles) > 1:
        method += f", mean of {len(shuffles)} shuffles"
    return runs, method


def _groups(count: int) -> str:
    return "1 group" if count == 1 else f"{count} groups"
