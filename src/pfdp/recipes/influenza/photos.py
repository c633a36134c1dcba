"""The influenza recipe's work on photos: the choice of frames, then the networks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import torch

from pfdp.array_types import Array
from pfdp.errors import ImageError, Unusable
from pfdp.features.checks import THROAT, THROAT_UNFOUND
from pfdp.features.finder.finder import Finder
from pfdp.features.prepare import Preparation
from pfdp.io.images.photo import Photo
from pfdp.io.tables.patients import Patient
from pfdp.learn.backbone import Backbone
from pfdp.learn.folds import Folds
from pfdp.learn.recipe import attempts, require_subjects
from pfdp.models.patient.frames import FrameChooser
from pfdp.recipes.influenza.members import Fitted
from pfdp.recipes.influenza.networks import Trainer, member
from pfdp.recipes.influenza.training import Examples

__all__ = ["Backbone", "PhotoLearner", "Trainer"]

LIGHT = "mobilenetv3_small_100.lamb_in1k"
_MOST_RATED, _MOST_CHECKED = 4000, 300


@dataclass
class PhotoLearner:
    trainer: Trainer
    views: int
    finder: Finder | None
    threads: int
    progress: Callable[[int, int], object] | None

    @property
    def about(self) -> dict[str, Any]:
        shape = {name: getattr(self.trainer, name) for name in ("sizes", "pooling", "contrast")}
        return {"architecture": self.trainer.backbone.architecture, **shape}

    def choose(self, patients: Sequence[Patient]) -> tuple[FrameChooser, list[list[Photo] | ImageError | Unusable]]:
        """The chooser, and each patient's frames or problem."""
        # The limits follow each patient's best frame, so that a burst's bad ones do not loosen them.
        some = patients[:: 1 + len(patients) // _MOST_CHECKED]
        unchecked = FrameChooser(None, 1, finder=self.finder)
        tried = attempts(lambda patient: unchecked(patient.frames)[0], some, self.threads)
        best = [one for one in tried if isinstance(one, Photo)]
        unseen = sum(isinstance(one, Unusable) and one.code == "no_subject" for one in tried)
        require_subjects(unseen, unseen + len(best), "patients' frames", THROAT.subject)
        if not best:
            raise ValueError(f"no patient has a readable photo: {tried[0]}")
        checks = (THROAT if self.finder else THROAT_UNFOUND).admitting(best)
        chooser = FrameChooser(checks, self.views, self._rater(patients, unchecked.prepare), finder=self.finder)
        return chooser, attempts(lambda patient: chooser(patient.frames), patients, self.threads)

    def fit(
        self, views: Sequence[Sequence[Photo]], values: Array, truth: Array, folds: Folds
    ) -> tuple[list[dict[str, list[Fitted]]], dict[str, Array]]:
        each = self.trainer.epochs + self.trainer.later_epochs * bool(values.shape[1])
        with self._running(self.trainer, len(folds) * len(self.trainer.sizes) * each) as trainer:
            return trainer.fit_folds(Examples([[photo.pixels for photo in own] for own in views], values, truth), folds)

    def _rater(self, patients: Sequence[Patient], prepare: Preparation) -> Fitted | None:
        """A light network, if frames have quality labels."""
        graded = [
            pair for one in patients for pair in zip(one.frames, one.quality, strict=False) if pair[1] is not None
        ]
        graded = [graded[at] for at in np.random.default_rng(0).permutation(len(graded))[:_MOST_RATED]]
        read = attempts(lambda pair: ([prepare(pair[0]).pixels], pair[1]), graded, self.threads)
        pairs = [one for one in read if not isinstance(one, Exception)]
        if len({good for _, good in pairs}) < 2:
            return None
        truth = np.array([good for _, good in pairs], int)
        own = self.trainer.backbone.architecture == LIGHT.partition(".")[0]
        epochs = min(max(1200 // len(truth), 3), 12)
        light = replace(
            self.trainer,
            backbone=self.trainer.backbone if own else Backbone(LIGHT),
            contrast=False,
            epochs=epochs,
            rate=1e-3,
        )
        with self._running(light, epochs) as trainer:
            examples = Examples([view for view, _ in pairs], np.zeros((len(truth), 0), np.float32), truth)
            return member(trainer.fit(examples, (160,)))

    @contextmanager
    def _running(self, trainer: Trainer, epochs: int) -> Iterator[Trainer]:
        done, before = count(1), torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            yield replace(trainer, tick=lambda: self.progress and self.progress(next(done), epochs))
        finally:
            torch.set_num_threads(before)
