"""Cross-validates a recipe over groups, or tests a model as it is."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import name_of
from pfdp.io.tables.cohort import Cohort
from pfdp.io.tables.labelled import Labelled, ordered_classes, read_labelled
from pfdp.learn.baselines import baselines
from pfdp.learn.copies import near_copy_groups
from pfdp.learn.folds import Progress, out_of_fold, required_folds
from pfdp.learn.patients import evaluate_patients
from pfdp.learn.recipe import attempts
from pfdp.learn.verdicts import Evaluation, truth_of
from pfdp.models.image.model import Model
from pfdp.models.result import Result, refused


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
    if subject.per_patient:
        return evaluate_patients(subject, data, label, folds, repeats, seed, workers, progress)
    data = data if isinstance(data, Labelled) else read_labelled(data, label)  # type: ignore[arg-type]
    repeats = repeats or 3
    classes = subject.classes if isinstance(subject, Model) else ordered_classes(data.labels, subject.positive)
    truth = truth_of(data.labels, classes)
    if isinstance(subject, Model):
        read = attempts(subject.prepare, data.images, workers)
    else:
        read = subject.read_all(data.images, workers)
    usable = np.flatnonzero([isinstance(one, Photo) for one in read])
    photos = [one for one in read if isinstance(one, Photo)]
    if not photos:
        raise ValueError(f"no image can be used; the first has this problem: {read[0]}")
    groups = -1 - np.arange(len(read))
    groups[usable] = near_copy_groups(photos, data.groups and np.array(data.groups)[usable], workers=workers)

    def judge(train: Array, test: Array) -> list[Result]:
        recipe = clone(subject).set_params(positive=classes[1] if len(classes) == 2 else subject.positive)
        labels = np.array(classes)[truth[usable[train]]]
        model: Model = recipe.fit([photos[row] for row in train], labels, groups[usable[train]]).model_
        return model.screen([photos[row] for row in test], workers=workers)

    if isinstance(subject, Model):
        judged, method = [subject.screen(photos, workers=workers)], "the model as it is"
    else:
        shuffles = [required_folds(truth[usable], groups[usable], folds, seed + n, classes) for n in range(repeats)]
        judged, method = out_of_fold(judge, shuffles, progress)
    runs = [
        [
            replace(next(results), path=name) if isinstance(one, Photo) else refused(name, one)
            for name, one in zip(map(name_of, data.images), read, strict=True)
        ]
        for results in map(iter, judged)
    ]
    beside = {"baselines": baselines(photos, truth[usable], groups[usable], folds, seed)}
    return Evaluation(method, classes, truth, groups, runs, data.images, beside)
