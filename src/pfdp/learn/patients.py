"""Evaluates a recipe or a model that judges patients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.io.tables.cohort import Cohort, read_cohort
from pfdp.io.tables.labelled import ordered_classes
from pfdp.learn.baselines import baselines
from pfdp.learn.comparison import compare
from pfdp.learn.copies import near_copy_groups
from pfdp.learn.folds import Progress, out_of_fold, required_folds
from pfdp.learn.recipe import attempts
from pfdp.learn.verdicts import Evaluation, truth_of
from pfdp.models.patient.frames import FrameChooser
from pfdp.models.patient.model import PatientModel


def linked_patients(views: Sequence[Sequence[Photo]], workers: int | None) -> Array:
    """A number for each patient, shared by those who have near-copies of one photo."""
    owner = np.repeat(np.arange(len(views)), [len(own) for own in views])
    groups = -1 - np.arange(len(views))
    if len(owner):
        groups[owner] = near_copy_groups([photo for own in views for photo in own], owner, workers=workers)
    return groups


def evaluate_patients(
    subject: Any,
    data: Any,
    label: str,
    folds: int,
    repeats: int | None,
    seed: int,
    workers: int | None,
    progress: Progress,
) -> Evaluation:
    fitted = isinstance(subject, PatientModel)
    if not isinstance(data, Cohort):
        wanted = {"kinds": subject.kinds, "frames": bool(subject.chooser)} if fitted else {"ignore": subject.ignore}
        data = read_cohort(data, label, **wanted)
    classes = subject.classes if fitted else ordered_classes(data.labels, subject.positive)
    truth, patients = truth_of(data.labels, classes), data.patients
    best = attempts(lambda patient: FrameChooser(None)(patient.frames), patients, workers)
    views = [own if isinstance(own, list) else [] for own in best]
    groups, notes = linked_patients(views, workers), {}

    def judge(train: Array, test: Array) -> Any:
        model = clone(subject).fit(data, train, groups[train]).model_
        return model.screen([patients[row] for row in test], workers=workers)

    if fitted:
        runs, method = [subject.screen(patients, workers=workers)], "the model as it is"
    else:
        repeats = repeats or (1 if any(views) else 3)
        shuffles = [required_folds(truth, groups, folds, seed + n, classes) for n in range(repeats)]
        (runs, method), notes = out_of_fold(judge, shuffles, progress), {"left_out": data.left_out}
    judged = [row for row, result in enumerate(runs[0]) if result.label is not None]
    parts = (
        {name: np.array([runs[0][row].components[name] for row in judged]) for name in runs[0][judged[0]].components}
        if judged
        else {}
    )
    seen = [row for row, own in enumerate(views) if own] or list(range(len(views)))
    beside = {
        "components": compare(truth[judged], np.array([runs[0][row].score for row in judged]), parts),
        "baselines": baselines([own[0] for own in views if own], truth[seen], groups[seen], folds, seed),
    }
    return Evaluation(method, classes, truth, groups, runs, [own[0] if own else None for own in views], beside | notes)
