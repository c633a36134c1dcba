"""The influenza recipe's work on photos: the choice of frames, then the networks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import torch

from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.checks import THROAT, THROAT_UNFOUND
from pfdp.features.finder.finder import Finder
from pfdp.features.prepare import Preparation
from pfdp.io.images.photo import Photo
from pfdp.io.tables.patients import Patient
from pfdp.learn.backbone import Backbone
from pfdp.learn.folds import Folds
from pfdp.learn.inputs import Problem, attempts, require_subjects
from pfdp.models.patient.frames import FrameChooser
from pfdp.recipes.influenza.members import Fitted
from pfdp.recipes.influenza.networks import Trainer, member
from pfdp.recipes.influenza.training import Examples

__all__ = ["Backbone", "PhotoLearner", "Trainer"]

#: The backbone of the network that rates frames, and the size at which it sees them.
LIGHT = "mobilenetv3_small_100.lamb_in1k"
_RATER_SIZE = 160
#: The rater sees about this many frames in all, in 3 to 12 epochs.
_RATER_WORK = 1200
#: Samples of this size are enough, and keep a large cohort's fit short.
_MOST_RATED = 4000
_MOST_CHECKED = 300


@dataclass(kw_only=True)
class PhotoLearner:
    trainer: Trainer
    views: int
    finder: Finder | None
    threads: int
    progress: Callable[[int, int], object] | None

    @property
    def about(self) -> dict[str, Any]:
        """What it takes to build the networks again, for heat maps."""
        return {
            "architecture": self.trainer.backbone.architecture,
            "sizes": self.trainer.sizes,
            "pooling": self.trainer.pooling,
            "contrast": self.trainer.contrast,
        }

    def fit_chooser(self, patients: Sequence[Patient]) -> FrameChooser:
        """Its limits follow each patient's best frame, so that a burst's bad ones do not loosen them."""
        unchecked = FrameChooser(None, 1, finder=self.finder)
        outcomes = self.choose(unchecked, patients[:: 1 + len(patients) // _MOST_CHECKED])
        best = [outcome[0] for outcome in outcomes if isinstance(outcome, list)]
        unseen = sum(isinstance(outcome, Unusable) and outcome.code == "no_subject" for outcome in outcomes)
        require_subjects(unseen, unseen + len(best), "patients' frames", THROAT.subject)
        if not best:
            raise ValueError(f"no patient has a readable photo: {outcomes[0]}")
        usual = THROAT if self.finder else THROAT_UNFOUND
        checks = usual.admitting([photo for photo, fault in zip(best, usual.outliers(best), strict=True) if not fault])
        return FrameChooser(checks, self.views, self._rater(patients, unchecked.prepare), finder=self.finder)

    def choose(self, chooser: FrameChooser, patients: Sequence[Patient]) -> list[list[Photo] | Problem]:
        """Each patient's frames, or their problem."""
        return attempts(lambda patient: chooser(patient.frames), patients, self.threads)

    def fit(
        self, views: Sequence[Sequence[Photo]], values: Array, truth: Array, folds: Folds
    ) -> tuple[list[dict[str, list[Fitted]]], dict[str, Array]]:
        """Each fold's networks, and each kind's probabilities out of fold."""
        epochs = self.trainer.epochs
        if values.shape[1]:
            epochs += self.trainer.later_epochs
        examples = Examples([[photo.pixels for photo in photos] for photos in views], values, truth)
        with self._running(self.trainer, len(folds) * len(self.trainer.sizes) * epochs) as trainer:
            return trainer.fit_folds(examples, folds)

    def _rater(self, patients: Sequence[Patient], prepare: Preparation) -> Fitted | None:
        """A light network, if frames have quality labels of both kinds."""
        graded = []
        for patient in patients:
            for frame, is_good in zip(patient.frames, patient.quality, strict=False):
                if is_good is not None:
                    graded.append((frame, is_good))
        graded = [graded[index] for index in np.random.default_rng(0).permutation(len(graded))[:_MOST_RATED]]
        views, truth = [], []
        for outcome, (_, is_good) in zip(
            attempts(lambda pair: prepare(pair[0]), graded, self.threads), graded, strict=True
        ):
            if isinstance(outcome, Photo):
                views.append([outcome.pixels])
                truth.append(int(is_good))
        if len(set(truth)) < 2:
            return None

        backbone = self.trainer.backbone
        if backbone.architecture != LIGHT.partition(".")[0]:
            backbone = Backbone(LIGHT)
        epochs = min(max(_RATER_WORK // len(truth), 3), 12)
        light = replace(self.trainer, backbone=backbone, contrast=False, epochs=epochs, rate=1e-3)
        examples = Examples(views, np.zeros((len(truth), 0), np.float32), np.array(truth))
        with self._running(light, epochs) as trainer:
            return member(trainer.fit(examples, (_RATER_SIZE,)))

    @contextmanager
    def _running(self, trainer: Trainer, epochs: int) -> Iterator[Trainer]:
        """The trainer, on this fit's threads and reporting its progress through `epochs`."""
        done = count(1)

        def tick() -> None:
            if self.progress:
                self.progress(next(done), epochs)

        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            yield replace(trainer, tick=tick)
        finally:
            torch.set_num_threads(before)
