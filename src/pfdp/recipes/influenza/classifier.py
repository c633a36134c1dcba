"""One answer for each patient from throat frames and symptoms, after Okiyama et al."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Unpack

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable, require
from pfdp.features.finder.finder import Finder
from pfdp.io.images.photo import Photo
from pfdp.io.tables.cohort import column_keys
from pfdp.io.tables.options import DataOptions
from pfdp.learn import metrics
from pfdp.learn.data_sets import CohortPart, Data, PatientSet, as_cohort
from pfdp.learn.folds import Folds, required_folds
from pfdp.learn.recipe import Recipe
from pfdp.learn.telling_columns import column_cautions, single_column_aurocs
from pfdp.learn.uncertainty import measured, uncertain_band
from pfdp.models.loading import chosen_finder
from pfdp.models.patient.clinical import Column, encode, owners
from pfdp.models.patient.model import PatientModel
from pfdp.models.result import Result
from pfdp.recipes.influenza.admission import admit
from pfdp.recipes.influenza.boosters import BOOSTERS, WITH_LOGISTIC
from pfdp.recipes.influenza.inputs import as_cohort_part, narrowed
from pfdp.recipes.influenza.stacking import Stacked, plain_ridge, ridge_towards_mean, stack

if TYPE_CHECKING:
    from pfdp.recipes.influenza.photos import PhotoLearner


class _Design(NamedTuple):
    """Of the networks."""

    backbone: str
    #: A network is fitted for each entry, at those image sizes.
    sizes: Sequence[Sequence[int]]
    pooling: str
    #: Whether local contrast is added to the input.
    contrast: bool
    epochs: int
    rate: float


_DEFAULT = _Design("mobilenetv3_small_100.lamb_in1k", [(224, 256)], "mean", contrast=True, epochs=12, rate=1e-3)
_PAPER = _Design("seresnext50_32x4d.racm_in1k", [(224,), (256,)], "max", contrast=False, epochs=10, rate=2e-4)
#: The networks that take one size alone are transformers and their kin, which are usually tuned at about this rate.
_TRANSFORMER_RATE = 1e-4


@dataclass(eq=False, repr=False, kw_only=True)
class InfluenzaClassifier(Recipe[PatientModel]):
    """Two classes of patient, from frames of the throat, clinical data or both. It needs the extra `deep`.

    A multi-view network, a multimodal one, LightGBM, CatBoost and logistic regression are joined by ridge regression
    in inner folds. `pfdp.learn.Recipe` has its methods, whose cases are here `pfdp.Patient` objects or a `pfdp.Cohort`.

    Parameters
    ----------
    paper : bool, default False
        The networks, the members and the ridge regression as published.
    finder : bool or Finder, default True
        True for the bundled throat finder, a finder of your own, or False to use whole frames.
    backbone : str, optional
        A timm name, in place of MobileNetV3 or the paper's SE-ResNeXt-50.
    weights : str or path, optional
        A local file of the backbone's weights, in place of a download.
    epochs : int, optional
        Passes over the photos for each network. By default 12, or 10 with `paper`.
    views : int, default 5
        The most frames to keep of a patient.
    inner_folds : int, default 5
        The folds that are stacked and averaged.
    columns : collection of str, optional
        The clinical columns to use. By default, all that look like clinical data.
    ignore : collection of str, optional
        Clinical columns to leave out.
    keep_extremes : collection of str, optional
        Columns whose far-out values are real. Otherwise a patient with one is left out, and listed.
    visit : str, optional
        A table's column that tells a patient's visits apart, as in `pfdp.read_cohort`.
    sensitivity, specificity : float, optional
        One of these moves the threshold, so that this share of positives or of negatives is judged rightly.
    positive : optional
        The positive label. By default, the one that is not "normal", "no", 0 or the like.
    seed : int, default 0
        Decides every random choice.
    workers : int, optional
        The most threads to use. By default, all usable cores.
    checkpoints : str or path, optional
        A folder from which an interrupted fit resumes.
    progress : callable, optional
        Called with the epochs done and their total.

    References
    ----------
    Okiyama et al. 2022, "Examining the Use of an Artificial Intelligence Model to Diagnose Influenza",
    doi:10.2196/38751.

    Examples
    --------
    >>> import pfdp
    >>> from pfdp.recipes import InfluenzaClassifier
    >>> patients = [pfdp.Patient(clinical={"temperature": 36.5 + day / 10}) for day in range(30)]
    >>> fitted = InfluenzaClassifier(inner_folds=2).fit(patients, ["no"] * 15 + ["yes"] * 15)
    >>> fitted.predict([pfdp.Patient(clinical={"temperature": 39.5})]).tolist()
    ['yes']
    """

    name: ClassVar = "influenza"
    fits_networks: ClassVar = True

    paper: bool = False
    finder: Finder | bool = True
    backbone: str | None = None
    weights: str | os.PathLike[str] | None = None
    epochs: int | None = None
    views: int = 5
    inner_folds: int = 5
    columns: Collection[str] | None = None
    ignore: Collection[str] = ()
    keep_extremes: Collection[str] = ()
    visit: str | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    positive: object = None
    seed: int = 0
    workers: int | None = None
    checkpoints: str | os.PathLike[str] | None = None
    progress: Callable[[int, int], object] | None = None

    def read(self, data: Data, label: str, workers: int | None, **options: Unpack[DataOptions]) -> PatientSet:
        """The data as this recipe fits on it."""
        own = {"columns": self.columns, "ignore": self.ignore, "keep_extremes": self.keep_extremes, "visit": self.visit}
        cohort = as_cohort(data, label, **own, **options)
        data_set = PatientSet(narrowed(cohort, self.columns, self.ignore), workers, for_fitting=True)
        data_set.reading_notes = cohort.notes
        return data_set

    def _data_set(self, cases: CohortPart, labels: list[str], groups: Array | None, threads: int) -> PatientSet:
        cohort = replace(narrowed(cases.cohort, self.columns, self.ignore), labels=labels)
        return PatientSet(cohort, threads, for_fitting=True, groups=groups)

    def _cases(self, X: Any) -> CohortPart:
        return as_cohort_part(X, self.columns)

    def _has_operating_point(self) -> bool:
        return self.sensitivity is not None or self.specificity is not None

    def _check_options(self) -> None:
        arguments.whole(self.inner_folds, "inner_folds", 2, 100)
        metrics.operating_point(np.arange(2), np.arange(2.0), self.sensitivity, self.specificity)  # on made-up scores

    def _fit_model(
        self, cases: CohortPart, truth: Array, classes: tuple[str, ...], groups: Array, threads: int
    ) -> tuple[PatientModel, list[Result]]:
        if len(classes) != 2:
            raise ValueError(f"the influenza recipe tells two classes apart, not {', '.join(classes[:20])}")
        cohort = cases.cohort
        has_photos = any(len(patient.frames) for patient in cohort.patients)
        learner = self._photo_learner(threads) if has_photos else None
        chooser = learner.fit_chooser(cases.patients) if learner else None
        frames = learner.choose(chooser, cases.patients) if learner and chooser else None

        admitted = admit(cases, groups, frames, column_keys(self.keep_extremes))
        rows, columns = admitted.rows, admitted.columns
        truth, groups = truth[rows], groups[rows]
        folds = required_folds(truth, groups, self.inner_folds, self.seed, classes)
        values = np.array([encode(columns, cohort.patients[row].clinical) for row in cases.rows[rows]])
        ensemble = self._fit_ensemble(learner, admitted.views, values, truth, folds, threads)
        alone = single_column_aurocs(cohort.without(admitted.left_out), cases.rows[rows], truth, groups, self.seed)

        threshold = metrics.operating_point(truth, ensemble.scores, self.sensitivity, self.specificity)
        chosen = ensemble.scores >= threshold
        probabilities = np.column_stack([1 - ensemble.scores, ensemble.scores])
        band = uncertain_band(truth, chosen, probabilities, threshold)
        about = {
            "fitted on": dict(zip(classes, np.bincount(truth).tolist(), strict=True)),
            **measured(truth, chosen, probabilities, len(folds), band, groups),
            "importance": _importance(columns, ensemble.importance, has_photos),
            "columns used": {column.name: column.kind.value for column in columns},
            "columns left out": admitted.left_out,
            "cautions": column_cautions(alone),
            "network": learner.about if learner else None,
        }
        model = PatientModel(
            classes=classes,
            about=about,
            threshold=threshold,
            uncertain=band,
            clinical_columns=columns,
            chooser=chooser,
            folds=ensemble.folds,
            identifier=cohort.identifier,
            key_columns=cohort.key_columns,
            least_filled=admitted.least_filled,
        )
        return model, admitted.problems

    def _fit_ensemble(
        self,
        learner: PhotoLearner | None,
        views: list[list[Photo]],
        values: Array,
        truth: Array,
        folds: Folds,
        threads: int,
    ) -> Stacked:
        members = BOOSTERS if self.paper else WITH_LOGISTIC
        joiner = plain_ridge if self.paper else ridge_towards_mean
        if learner is None:
            return stack(values, truth, folds, {}, members, self.seed, threads, joiner)
        networks, probabilities = learner.fit(views, values, truth, folds)
        ensemble = stack(values, truth, folds, probabilities, members, self.seed, threads, joiner)
        stacks = [
            replace(fold, images=own["images"], multimodal=own["multimodal"])
            for fold, own in zip(ensemble.folds, networks, strict=True)
        ]
        if values.shape[1]:
            without_photos = stack(values, truth, folds, {}, members, self.seed, threads, joiner).folds
            stacks = [replace(fold, symptoms=other) for fold, other in zip(stacks, without_photos, strict=True)]
        return ensemble._replace(folds=stacks)

    def _photo_learner(self, threads: int) -> PhotoLearner:
        design = _PAPER if self.paper else _DEFAULT
        epochs = arguments.whole(design.epochs if self.epochs is None else self.epochs, "epochs", 1)
        photos = require("pfdp.recipes.influenza.photos", "deep", "fitting on photos")  # it loads PyTorch
        backbone = photos.Backbone(self.backbone or design.backbone, self.weights)
        trainer = photos.Trainer(
            backbone=backbone,
            sizes=[(backbone.only_side,)] if backbone.only_side else design.sizes,
            pooling=design.pooling,
            contrast=design.contrast,
            epochs=epochs,
            rate=_TRANSFORMER_RATE if backbone.only_side else design.rate,
            seed=self.seed,
            checkpoints=Path(self.checkpoints) if self.checkpoints else None,
        )
        learner: PhotoLearner = photos.PhotoLearner(
            trainer=trainer,
            views=self.views,
            finder=chosen_finder(self.finder),
            threads=threads,
            progress=self.progress,
        )
        return learner

    def _judge(self, cases: CohortPart) -> Sequence[Result]:
        results = self.model_.screen(cases.patients, workers=self.workers)
        for index, result in enumerate(results):
            if result.code:
                raise Unusable(f"patient {result.name or index}: {result.problem}", result.code)
        return results


def _importance(columns: Sequence[Column], shares: Array, has_photos: bool) -> dict[str, float]:
    """By column, the highest first. `shares` has one for the photos, if any, and then one for each encoded value."""
    if not columns:
        return {}
    names = [columns[index].name for index in owners(columns)]
    totals: dict[str, float] = {}
    for name, share in zip(["the photos", *names] if has_photos else names, shares.tolist(), strict=True):
        totals[name] = totals.get(name, 0) + share
    return {name: round(totals[name], 4) for name in sorted(totals, key=totals.__getitem__, reverse=True)}
