"""What the recipes that judge single images share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Unpack

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import ImageError, Unusable, bare
from pfdp.features.base import Features
from pfdp.features.checks import Checks
from pfdp.features.finder.finder import Finder
from pfdp.features.looks import turned
from pfdp.features.prepare import Preparation
from pfdp.io.images.photo import Sighting
from pfdp.io.images.reading import Source
from pfdp.io.tables.labelled import Labelled
from pfdp.io.tables.labels import ordered_classes
from pfdp.io.tables.options import DataOptions
from pfdp.learn.data_sets import Data, ImageSet, as_labelled
from pfdp.learn.inputs import Problem, attempts, image_list, require_subjects
from pfdp.learn.recipe import Recipe
from pfdp.learn.strays import find_strays, stray
from pfdp.learn.subject import fit_appearance, serving_finder, sightings
from pfdp.learn.training import Example, Training
from pfdp.models.image.model import Model
from pfdp.models.result import Result, refused
from pfdp.runtime import pool


class ImageRecipe(Recipe[Model]):
    """A recipe fills in `_preparation`, `_checks`, `_learn` and, if it follows a paper, `_as_published`."""

    #: The options that go with `paper` alone.
    _published_only: ClassVar[tuple[str, ...]] = ()
    #: Whether the model learns what its subject looks like, so that it turns images and refuses other things.
    _learns_appearance: ClassVar[bool] = True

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

    def read(self, data: Data, label: str, workers: int | None, **options: Unpack[DataOptions]) -> ImageSet:
        """The data as this recipe fits on it."""
        labelled = as_labelled(data, label, **options)
        ordered_classes(labelled.labels, self.positive)  # unclear classes are told before the long work
        read = attempts(self._example, labelled.images, workers)
        self._require_subjects([outcome for outcome in read if isinstance(outcome, Example)])
        for row, outcome in enumerate(read):
            if isinstance(outcome, Example):
                read[row] = self._unseen(outcome) or outcome
        return ImageSet(labelled, read, workers)

    def _data_set(self, cases: Sequence[Source], labels: list[str], groups: Array | None, threads: int) -> ImageSet:
        return ImageSet(Labelled(cases, labels, groups), list(pool.stream(self._example, cases, threads)), threads)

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
        groups: Array,
        threads: int,
    ) -> tuple[Model, list[Result]]:
        examples = list(pool.stream(self._example, cases, threads))
        self._require_subjects(examples)
        training = Training(
            examples=examples, truth=truth, classes=classes, groups=groups, seed=self.seed, threads=threads
        )
        training, unseen = self._without(training, [self._unseen(example) for example in examples])
        training, strays, finder = self._sorted_out(training)

        model = self._as_published(training) if self.paper else self._learn(training)
        checks = self._checks().admitting(training.photos)
        if self._learns_appearance:
            checks = replace(checks, appearance=fit_appearance(training, finder))
        model = replace(
            model,
            about={"fitted on": dict(zip(classes, np.bincount(training.truth).tolist(), strict=True)), **model.about},
            checks=checks,
            finder=self._preparation().finder,
        )
        return model, unseen + strays

    def _sorted_out(self, training: Training) -> tuple[Training, list[Result], Finder | None]:
        """The images upright and without strays; those left out; and the finder that knows them, if one does."""
        finder = None
        left_out: list[Result] = []
        if self._learns_appearance:
            finder = serving_finder(training)
            seen, turns = sightings(training, finder)
            training, left_out = self._without(training, [None if one else stray(self._checks()) for one in seen])
            training, unmeasured = self._upright(training, turns[seen])
            left_out += unmeasured
        training, strays = self._without(training, find_strays(training, self._checks()))
        return training, left_out + strays, finder

    def _upright(self, training: Training, turns: Array) -> tuple[Training, list[Result]]:
        """With each image turned, less those that then cannot be measured."""
        examples = list(training.examples)
        problems: list[Problem | None] = [None] * len(examples)
        for row in np.flatnonzero(turns):
            try:
                examples[row] = self._example(Example(turned(examples[row].photo, int(turns[row]))))
            except Unusable as error:
                problems[row] = bare(error)
        return self._without(replace(training, examples=examples), problems)

    def _without(self, training: Training, problems: Sequence[Problem | None]) -> tuple[Training, list[Result]]:
        """The images that have no problem, and a result for each of the others."""
        kept = training.only(np.flatnonzero([problem is None for problem in problems]))
        for place, name in enumerate(training.classes):
            if place not in kept.truth:
                raise ValueError(f"no image of class {name!r} shows {self._checks().subject}")
        pairs = zip(training.photos, problems, strict=True)
        return kept, [refused(photo.name, problem) for photo, problem in pairs if problem]

    def _unseen(self, example: Example) -> Unusable | None:
        """The problem of a photo in which the finder saw no subject."""
        return self._checks().problem(example.photo) if example.photo.sighting is Sighting.NOT_SEEN else None

    def _judge(self, cases: Sequence[Source]) -> list[Result]:
        model = self.model_

        def judge(image: Source) -> Result:
            return model.conclude(None, model.features(model.upright(model.prepare(image))))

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
