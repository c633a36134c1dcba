"""What all recipes share: a scikit-learn classifier of images whose fitted state is a pfdp model."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from pfdp.errors import ImageError
from pfdp.features.base import Features, Unusable
from pfdp.features.quality import Checks
from pfdp.input.image import Photo, Source, name_of, read_photo
from pfdp.input.labelled import NEGATIVE, ordered_classes, read_labelled
from pfdp.input.tables import key
from pfdp.kernels import arguments
from pfdp.kernels.batch import Array
from pfdp.learn import metrics
from pfdp.learn.copies import near_copy_groups
from pfdp.learn.folds import Folds, balance, group_folds
from pfdp.models.model import Model, Result
from pfdp.runtime import pool

T = TypeVar("T")
R = TypeVar("R")
_MEASURED: WeakKeyDictionary[Photo, dict[Features, Array]] = WeakKeyDictionary()


@dataclass
class Training:
    photos: list[Photo]
    #: Each photo's place in `classes`.
    truth: Array
    classes: tuple[str, ...]
    given_groups: Array | None
    seed: int
    threads: int

    @cached_property
    def groups(self) -> Array:
        return near_copy_groups(self.photos, workers=self.threads) if self.given_groups is None else self.given_groups

    @cached_property
    def folds(self) -> Folds:
        """For choices that must be made on photos that a fit has not seen."""
        return group_folds(self.truth, self.groups, 5, self.seed)

    def sample(self, most: int) -> Training:
        """At most this many photos, at random. Rare classes are favoured."""
        if len(self.photos) <= most:
            return self
        weights = balance(self.truth)
        rows = np.random.default_rng(self.seed).choice(len(weights), most, replace=False, p=weights / weights.sum())
        groups = None if self.given_groups is None else self.given_groups[rows]
        return replace(self, photos=[self.photos[row] for row in rows], truth=self.truth[rows], given_groups=groups)

    def values(self, *steps: Features) -> Array:
        """(photos, values). They are kept while a photo lives, since every fold asks for the same ones."""

        def measure(photo: Photo) -> Array:
            known = _MEASURED.setdefault(photo, {})
            known.update({step: step(photo) for step in steps if step not in known})
            return np.concatenate([known[step] for step in steps], dtype=np.float32)

        return np.array(list(pool.stream(measure, self.photos, self.threads)))

    def measured(self, chosen: Array, chances: Array) -> dict[str, Any]:
        """For a model's `about`, from verdicts that were made out of fold."""
        return measured(self.truth, chosen, chances, len(self.folds)) if self.folds else {}


def measured(truth: Array, chosen: Array, chances: Array, folds: int) -> dict[str, Any]:
    found = metrics.measure(truth, chosen.astype(int), chances)
    figures = {name: metrics.number(found[name][0]) for name in (*metrics.NAMES[1:4], "auroc")}
    return {"measured": {"method": f"the fit's own {folds} folds over groups, which also calibrate it", **figures}}


class Recipe(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Images are paths, bytes or uint8 arrays. After `fit`, `model_` screens and saves."""

    per_patient: ClassVar = False
    name: ClassVar[str]
    size: ClassVar[tuple[int, int]]
    checks: ClassVar[Checks]
    #: The options that go with `paper` alone.
    published_only: ClassVar[tuple[str, ...]] = ()
    paper: bool
    sensitivity: float | None
    positive: Any
    seed: int
    workers: int | None

    def _learn(self, training: Training) -> Model:
        raise NotImplementedError

    def _as_published(self, training: Training) -> Model:
        raise NotImplementedError

    def _checks_for(self, photos: Sequence[Photo]) -> Checks:
        return self.checks.admitting(photos)

    def read(self, image: Source) -> Photo:
        """The photo that this recipe would fit on. Raises `ImageError` or `Unusable` if there is none."""
        photo = read_photo(image, self.size)
        if (step := self._finder()) and step not in _MEASURED.setdefault(photo, {}):
            _MEASURED[photo][step] = step(photo)
        return photo

    def _finder(self) -> Features | None:
        """The step that may find no subject in a photo."""
        return None

    def fit(self, X: Iterable[Source], y: Any, groups: Any = None) -> Self:
        """Without `groups` (the patients), near-copies are found and kept together in the inner folds."""
        images, threads, y = image_list(X), pool.thread_count(self.workers), column_or_1d(y, warn=True)
        if len(images) != len(y) or (groups is not None and len(groups) != len(y)):
            raise ValueError(f"there are {len(images)} images, so there must be as many labels and groups")
        if any(one is None or key(str(one)) in ("nan", "<na>") for one in (*y, *([] if groups is None else groups))):
            raise ValueError("a label or a group is missing")
        check_classification_targets(y)
        arguments.whole(self.seed, "seed", 0, 2**31)
        for option in ("sensitivity",) if self.paper else self.published_only:
            if getattr(self, option) is not None:
                raise ValueError(f"the option {option} goes {'without' if self.paper else 'with'} paper")
        self.classes_ = np.unique(y)
        names = self._class_names()
        if len({*map(key, names)}) < len(names):
            raise ValueError(f"some labels differ only in case or spacing: {names}")
        positive = next((one for one in self.classes_ if one == self.positive), self.positive)
        unclear = len(names) == 2 and sum(key(name) in NEGATIVE for name in names) != 1
        if positive is None and unclear and (self.sensitivity is None or y.dtype.kind in "biuf"):
            positive = names[1]  # as everywhere in scikit-learn
        classes = ordered_classes(names, positive)
        truth = np.array([classes.index(name) for name in names])[np.searchsorted(self.classes_, y)]
        photos = list(pool.stream(self.read, images, threads))
        groups = None if groups is None else np.asarray(groups)
        learn = self._as_published if self.paper else self._learn
        model = learn(Training(photos, truth, classes, groups, self.seed, threads))
        sizes = dict(zip(classes, np.bincount(truth).tolist(), strict=True))
        about = {"recipe": self.name + ", as published" * bool(self.paper), "fitted on": sizes, **model.about}
        self.model_ = replace(model, about=about, checks=self._checks_for(photos))
        return self

    def fit_data(self, data: str | os.PathLike[str], label: str = "label") -> list[Result]:
        """`fit` on a folder of classes or a table. Returns the images that had to be left out.

        Near-copies stay together in the inner folds, whatever groups the table gives them.
        """
        found = read_labelled(data, label)
        classes = ordered_classes(found.labels, self.positive)
        read = attempts(self.read, found.images, self.workers)
        rows = [row for row, one in enumerate(read) if isinstance(one, Photo)]
        for lost in set(classes) - {found.labels[row] for row in rows}:
            raise ValueError(f"no image of class {lost!r} can be used: {read[found.labels.index(lost)]}")
        photos = [one for one in read if isinstance(one, Photo)]
        given = found.groups and [found.groups[row] for row in rows]
        groups = near_copy_groups(photos, given, workers=self.workers) if given else None
        self.fit(photos, [found.labels[row] for row in rows], groups)
        return [
            Result(name_of(at), problem=one) for at, one in zip(found.images, read, strict=True) if isinstance(one, str)
        ]

    def predict(self, X: Iterable[Source]) -> Array:
        """Without the quality checks of `model_.screen`. An image that cannot be measured raises `ImageError`."""
        names = self._class_names()
        return np.asarray(self.classes_[[names.index(result.label or "") for result in self._screen(X)]])

    def predict_proba(self, X: Iterable[Source]) -> Array:
        names = self._class_names()
        return np.array([[result.probabilities[name] for name in names] for result in self._screen(X)])

    def save(self, path: str | os.PathLike[str]) -> None:
        check_is_fitted(self)
        self.model_.save(path)

    def _class_names(self) -> list[str]:
        check_is_fitted(self)
        return [str(one) for one in self.classes_]

    def _screen(self, images: Iterable[Source]) -> Sequence[Result]:
        results = list(
            pool.stream(replace(self.model_, checks=None).judge, image_list(images), pool.thread_count(self.workers))
        )
        for index, result in enumerate(results):
            if result.problem:
                raise ImageError(f"image {index}: {result.problem}")
        return results


def image_list(images: Any) -> list[Source]:
    """One image is iterable too, by rows or by letters."""
    array = isinstance(images, np.ndarray) and images.dtype.kind not in "UO"
    if isinstance(images, str | bytes | os.PathLike) or (
        array and images.ndim < 4 and min(images.shape[2:] or [0]) <= 4
    ):
        raise ValueError("expected a list of images; put a single one in a list")
    return list(np.ravel(images) if getattr(images, "shape", ())[1:] == (1,) else images)  # a table's one column


def attempts(read: Callable[[T], R], items: Sequence[T], workers: int | None) -> list[R | str]:
    """What `read` gives for each item, or the item's problem."""

    def attempt(item: T) -> R | str:
        try:
            return read(item)
        except (ImageError, Unusable) as error:
            return str(error)

    return list(pool.stream(attempt, items, pool.thread_count(workers)))
