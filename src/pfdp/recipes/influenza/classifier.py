"""One answer for each patient from throat frames and symptoms, after Okiyama et al."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable, require
from pfdp.features.finder.finder import Finder
from pfdp.io.tables.cohort import Cohort, read_cohort
from pfdp.io.tables.labelled import ordered_classes
from pfdp.learn import metrics
from pfdp.learn.folds import group_folds, required_folds
from pfdp.learn.patients import linked_patients
from pfdp.learn.recipe import measured
from pfdp.learn.uncertainty import uncertain_band
from pfdp.learn.verdicts import truth_of
from pfdp.models.loading import chosen_finder
from pfdp.models.patient.clinical import Column, encode, fitted_columns, owners
from pfdp.models.patient.model import PatientModel, PatientResult
from pfdp.recipes.influenza.boosters import BOOSTERS, WITH_LOGISTIC
from pfdp.recipes.influenza.stacking import stack
from pfdp.runtime import pool

#: The backbone, each network's image sizes, the pooling, whether contrast is added, the epochs and the rate.
DEFAULT = ("mobilenetv3_small_100.lamb_in1k", [(224, 256)], "mean", True, 12, 1e-3)
PAPER = ("seresnext50_32x4d.racm_in1k", [(224,), (256,)], "max", False, 10, 2e-4)


@dataclass(eq=False, repr=False, kw_only=True)
class InfluenzaClassifier(BaseEstimator):  # type: ignore[misc]
    """A multi-view network, a multimodal one, LightGBM and CatBoost, joined by ridge regression in inner folds.

    `backbone` is a timm name, and `weights` a local file for it. `views` is the most frames kept of a patient.
    `ignore` names columns to leave out. With `checkpoints`, a folder, an interrupted fit resumes.
    `finder` is True for the bundled throat finder, a `Finder` of your own, or False to use whole frames.
    `progress` is called with the epochs done and their total. After fitting, `model_` screens and saves.
    """

    per_patient: ClassVar = True

    paper: bool = False
    backbone: str | None = None
    weights: str | os.PathLike[str] | None = None
    epochs: int | None = None
    views: int = 5
    inner_folds: int = 5
    ignore: Collection[str] = ()
    sensitivity: float | None = None
    specificity: float | None = None
    positive: Any = None
    seed: int = 0
    workers: int | None = None
    checkpoints: str | os.PathLike[str] | None = None
    progress: Callable[[int, int], object] | None = None
    finder: Finder | bool = True

    def fit_data(self, data: str | os.PathLike[str], label: str = "label") -> list[PatientResult]:
        """Fit on a table or a folder of classes. Returns the patients that had to be left out."""
        return self.fit(read_cohort(data, label, self.ignore)).problems_

    def fit(self, cohort: Cohort, rows: Any = None, groups: Array | None = None) -> Self:
        """On all patients, or on `rows`. `groups` joins those of them who must share a fold."""
        cohort = cohort.without(self.ignore)
        classes, threads = self._classes(cohort), pool.thread_count(self.workers)
        rows = np.arange(len(cohort.patients)) if rows is None else np.asarray(rows)
        patients, truth = [cohort.patients[row] for row in rows], truth_of(cohort.labels, classes)[rows]
        seeing = self._photographer(threads) if any(len(one.frames) for one in cohort.patients) else None
        if not (seeing or cohort.kinds):
            raise ValueError("there is nothing to fit on: no photos, and no clinical column")

        chooser, found = seeing.choose(patients) if seeing else (None, [list[Any]()] * len(patients))
        problems = {row: one for row, one in enumerate(found) if isinstance(one, Unusable)}
        self.problems_ = [
            PatientResult(None, problem=str(why), code=why.code, group=patients[row].name)
            for row, why in problems.items()
        ]
        kept = [row for row in range(len(found)) if row not in problems]
        patients, views, truth = [patients[row] for row in kept], [found[row] for row in kept], truth[kept]
        groups, count = linked_patients(views, threads) if groups is None else groups[kept], self.inner_folds
        folds = group_folds(truth, groups, count, self.seed) if len(set(truth)) == 2 else []
        folds = folds or required_folds(truth, np.arange(len(truth)), count, self.seed, classes)
        columns = fitted_columns(cohort.kinds, patients, cohort.patients)
        values = np.array([encode(columns, patient.clinical) for patient in patients])

        networks, chances = seeing.fit(views, values, truth, folds) if seeing else ([dict[str, Any]()] * len(folds), {})
        learners = BOOSTERS if self.paper else WITH_LOGISTIC
        stacks, scores, shares = stack(values, truth, folds, chances, learners, self.seed, threads)
        stacks = [replace(one, **own) for one, own in zip(stacks, networks, strict=True)]
        if seeing and columns:
            alone = stack(values, truth, folds, {}, learners, self.seed, threads).folds
            stacks = [replace(one, symptoms=other) for one, other in zip(stacks, alone, strict=True)]

        threshold = metrics.operating_point(truth, scores, self.sensitivity, self.specificity)
        probabilities = np.column_stack([1 - scores, scores])
        band = uncertain_band(truth, scores >= threshold, probabilities, threshold)
        about = {
            "recipe": "influenza" + ", as published" * bool(self.paper),
            "fitted on": dict(zip(classes, np.bincount(truth).tolist(), strict=True)),
            **measured(truth, scores >= threshold, probabilities, len(folds), band),
            "importance": _importance(columns, shares, bool(seeing)),
            "columns left out": cohort.left_out,
            "network": seeing and seeing.about,
        }
        self.model_ = PatientModel(classes, columns, chooser, stacks, threshold, cohort.identifier, about, band)
        return self

    def _classes(self, cohort: Cohort) -> tuple[str, ...]:
        """Checks the options too, before the long work."""
        classes = ordered_classes(cohort.labels, self.positive)
        if len(classes) != 2:
            raise ValueError(f"the influenza recipe tells two classes apart, not {', '.join(classes[:20])}")
        arguments.whole(self.inner_folds, "inner_folds", 2, 100)
        metrics.operating_point(np.arange(2), np.arange(2.0), self.sensitivity, self.specificity)
        return classes

    def _photographer(self, threads: int) -> Any:
        name, sizes, pooling, contrast, epochs, rate = PAPER if self.paper else DEFAULT
        epochs = arguments.whole(epochs if self.epochs is None else self.epochs, "epochs", 1)
        deep = require("pfdp.recipes.influenza.photos", "deep", "fitting on photos")
        backbone, folder = (
            deep.Backbone(self.backbone or name, self.weights),
            self.checkpoints and Path(self.checkpoints),
        )
        trainer = deep.Trainer(backbone, sizes, pooling, contrast, epochs, rate, self.seed, folder)
        return deep.PhotoLearner(trainer, self.views, chosen_finder(self.finder), threads, self.progress)

    def save(self, path: str | os.PathLike[str]) -> None:
        self.model_.save(path)


def _importance(columns: Sequence[Column], shares: Array, photographed: bool) -> dict[str, float]:
    """By column, the highest first."""
    names = np.array(["the photos"] * photographed + [columns[at].name for at in owners(columns)])
    totals = {str(name): round(float(shares[names == name].sum()), 4) for name in names} if columns else {}
    return dict(sorted(totals.items(), key=lambda item: -item[1]))
