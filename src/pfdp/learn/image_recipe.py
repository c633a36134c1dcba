"""What the recipes that judge single images share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import ImageError, Unusable
from pfdp.features.base import Features
from pfdp.features.checks import Checks
from pfdp.features.prepare import Preparation
from pfdp.io.images.photo import Photo, Sighting
from pfdp.io.images.reading import Source
from pfdp.io.tables.labels import ordered_classes
from pfdp.learn.data_sets import Data, ImageSet, as_labelled
from pfdp.learn.inputs import attempts, image_list, require_subjects
from pfdp.learn.recipe import Recipe
from pfdp.learn.training import Example, Training
from pfdp.models.image.model import Model
from pfdp.models.result import Result, refused
from pfdp.runtime import pool


class ImageRecipe(Recipe[Model]):
    """A recipe fills in `_preparation`, `_checks`, `_learn` and, if it follows a paper, `_as_published`."""

    #: The options that go with `paper` alone.
    _published_only: ClassVar[tuple[str, ...]] = ()

    def _preparation(self) -> Preparation:
        """The size at which photos are seen, and the finder if there is one."""
        raise NotImplementedError

    def _checks(self) -> Checks:
        """The usual limits, before they are fitted to the photos."""
        raise NotImplementedError

    def _learn(self, training: Training) -> Model:
        """The model without its checks and its finder."""
        raise NotImplementedError

    def _as_published(self, training: Training) -> Model:
        raise ValueError(f"the recipe {self.name} follows no paper")

    def _segmenter(self) -> Features | None:
        """The step that may find no subject in a photo. It is tried first, so that such a photo can be left out."""
        return None

    def _fitted_checks(self, photos: Sequence[Photo]) -> Checks:
        return self._checks().admitting(photos)

    def read(self, data: Data, label: str, workers: int | None) -> ImageSet:
        """The data as this recipe fits on it."""
        labelled = as_labelled(data, label)
        ordered_classes(labelled.labels, self.positive)  # unclear classes are told before the long work
        read = attempts(self._example, labelled.images, workers)
        self._require_subjects([outcome for outcome in read if isinstance(outcome, Example)])
        for row, outcome in enumerate(read):
            if isinstance(outcome, Example):
                read[row] = self._unseen(outcome) or outcome
        return ImageSet(labelled, read, workers)

    def _cases(self, X: Any) -> list[Source]:
        return image_list(X)

    def _check_options(self) -> None:
        if self.paper and self.sensitivity is not None:
            raise ValueError("the option sensitivity goes without paper")
        for option in self._published_only:
            if not self.paper and getattr(self, option) is not None:
                raise ValueError(f"the option {option} goes with paper")

    def _fit_model(
        self,
        cases: Sequence[Source | Example],
        truth: Array,
        classes: tuple[str, ...],
        groups: Array | None,
        threads: int,
    ) -> tuple[Model, list[Result]]:
        examples = list(pool.stream(self._example, cases, threads))
        self._require_subjects(examples)
        problems = {row: problem for row, example in enumerate(examples) if (problem := self._unseen(example))}
        rows = [row for row in range(len(examples)) if row not in problems]
        for place, name in enumerate(classes):
            if place not in truth[rows]:
                raise ValueError(f"no image of class {name!r} shows {self._checks().subject}")
        training = Training(
            examples=[examples[row] for row in rows],
            truth=truth[rows],
            classes=classes,
            given_groups=None if groups is None else groups[rows],
            seed=self.seed,
            threads=threads,
        )
        model = self._as_published(training) if self.paper else self._learn(training)
        model = replace(
            model,
            about={"fitted on": dict(zip(classes, np.bincount(training.truth).tolist(), strict=True)), **model.about},
            checks=self._fitted_checks(training.photos),
            finder=self._preparation().finder,
        )
        return model, [refused(examples[row].photo.name, problem) for row, problem in problems.items()]

    def _unseen(self, example: Example) -> Unusable | None:
        """The problem of a photo in which the finder saw no subject."""
        return self._checks().problem(example.photo) if example.photo.sighting is Sighting.NOT_SEEN else None

    def _judge(self, cases: Sequence[Source]) -> list[Result]:
        model = self.model_

        def judge(image: Source) -> Result:
            return model.conclude(None, model.features(model.prepare(image)))

        results = []
        for index, outcome in enumerate(attempts(judge, cases, self.workers)):
            if not isinstance(outcome, Result):
                raise ImageError(f"image {index}: {outcome}")
            results.append(outcome)
        return results

    def _example(self, image: Source | Example) -> Example:
        """Raises `ImageError` or `Unusable` for an image that cannot be measured."""
        example = image if isinstance(image, Example) else Example(self._preparation()(image))
        if step := self._segmenter():
            example.values(step)
        return example

    def _require_subjects(self, examples: Sequence[Example]) -> None:
        unseen = sum(example.photo.sighting is Sighting.NOT_SEEN for example in examples)
        require_subjects(unseen, len(examples), "photos", self._checks().subject)
