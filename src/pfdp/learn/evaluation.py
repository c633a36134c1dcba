"""Cross-validates a recipe over groups, or tests a model as it is."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from pfdp.input.cohort import Cohort
from pfdp.input.image import Photo, name_of
from pfdp.input.labelled import Labelled, ordered_classes, read_labelled
from pfdp.kernels import arguments
from pfdp.learn.baselines import baselines
from pfdp.learn.copies import near_copy_groups
from pfdp.learn.folds import describe, required_folds
from pfdp.learn.patients import evaluate_patients
from pfdp.learn.recipe import attempts
from pfdp.learn.verdicts import Evaluation, truth_of
from pfdp.models.model import Model, Result

Progress = Callable[[Sequence[Any]], Iterable[Any]]


def evaluate(
    subject: Any,
    data: Labelled | Cohort | str | os.PathLike[str],
    *,
    label: str = "label",
    folds: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = iter,
) -> Evaluation:
    """A recipe is fitted anew in each fold of each of `repeats` shuffles, and screens the photos left out.

    Near-copies always share a fold, as do the images of a group. There are 3 shuffles by default, or 1 where
    networks are fitted. A model is tested as it is. `progress` wraps the list of fits.
    """
    folds = arguments.whole(folds, "folds", 2)
    repeats = None if repeats is None else arguments.whole(repeats, "repeats", 1, 1000)
    if getattr(subject, "per_patient", False):
        return evaluate_patients(subject, data, label, folds, repeats, seed, workers, progress)
    data = data if isinstance(data, Labelled) else read_labelled(data, label)  # type: ignore[arg-type]
    repeats = repeats or 3
    classes = subject.classes if isinstance(subject, Model) else ordered_classes(data.labels, subject.positive)
    truth = truth_of(data.labels, classes)
    read = attempts(subject.read, data.images, workers)
    usable = np.flatnonzero([isinstance(one, Photo) for one in read])
    photos = [one for one in read if isinstance(one, Photo)]
    if not photos:
        raise ValueError(f"no image can be used; the first has this problem: {read[0]}")
    groups = -1 - np.arange(len(read))
    groups[usable] = near_copy_groups(photos, data.groups and np.array(data.groups)[usable], workers=workers)
    unread = [Result(name_of(image), problem=str(one)) for image, one in zip(data.images, read, strict=True)]

    def screen(model: Model, rows: Iterable[int], results: list[Result]) -> None:
        for row, result in zip(rows, model.screen([photos[row] for row in rows], workers=workers), strict=True):
            results[usable[row]] = replace(result, path=unread[usable[row]].path)

    if isinstance(subject, Model):
        runs, method = [unread], "the model as it is"
        screen(subject, range(len(photos)), unread)
    else:
        runs = [list(unread) for _ in range(repeats)]
        shuffles = [required_folds(truth[usable], groups[usable], folds, seed + n, classes) for n in range(repeats)]
        for run, train, test in progress(
            [(run, *fold) for run, one in zip(runs, shuffles, strict=True) for fold in one]
        ):
            recipe = clone(subject).set_params(positive=classes[1] if len(classes) == 2 else subject.positive)
            labels = np.array(classes)[truth[usable[train]]]
            screen(recipe.fit([photos[row] for row in train], labels, groups[usable[train]]).model_, test, run)
        method = describe(shuffles)
    beside = {"baselines": baselines(photos, truth[usable], groups[usable], folds, seed)}
    return Evaluation(method, classes, truth, groups, runs, data.images, beside)
