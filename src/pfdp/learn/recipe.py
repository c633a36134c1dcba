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

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import ImageError, Unusable, bare
from pfdp.features.base import Features
from pfdp.features.checks import Checks
from pfdp.features.prepare import Preparation
from pfdp.io.images.photo import Photo, Sighting
from pfdp.io.images.reading import Source, name_of
from pfdp.io.tables.labelled import NEGATIVE, ordered_classes, read_labelled
from pfdp.io.tables.table import key
from pfdp.learn import metrics
from pfdp.learn.copies import near_copy_groups
from pfdp.learn.folds import Folds, balance, group_folds
from pfdp.learn.uncertainty import band_figures, scores_of, uncertain_band
from pfdp.models.band import Band
from pfdp.models.image.model import Model
from pfdp.models.result import Result, refused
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

    def calibrated(self, model: Model, chosen: Array, chances: Array) -> Model:
        """With its figures and its uncertain band, from verdicts that were made out of fold."""
        if not self.folds:
            return model
        band = uncertain_band(self.truth, chosen, chances, model.threshold)
        return replace(model, about=measured(self.truth, chosen, chances, len(self.folds), band), uncertain=band)


def measured(truth: Array, chosen: Array, chances: Array, folds: int, band: Band) -> dict[str, Any]:
    """For a model's `about`."""
    found = metrics.measure(truth, chosen.astype(int), chances)
    figures = {name: metrics.number(found[name][0]) for name in (*metrics.NAMES[1:4], "auroc")}
    figures |= band_figures(truth, chosen, np.array([band.holds(score) for score in scores_of(chances)]))
    return {"measured": {"method": f"the fit's own {folds} folds over groups, which also calibrate it", **figures}}


def require_subjects(unseen: int, total: int, what: str, subject: str) -> None:
    """A finder that sees nothing in most photos would make a model that refuses them."""
    if 2 * unseen > total:
        raise ValueError(
            f"{unseen} of {total} {what} do not show {subject}; "
            "to fit on whole photos, give --no-finder, or finder=False in Python"
        )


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

    def _preparation(self) -> Preparation:
        return Preparation(size=self.size)

    def _prepared(self, image: Source) -> Photo:
        """Raises `ImageError` or `Unusable` for an image that cannot be measured."""
        photo = self._preparation()(image)
        if (step := self._segmenter()) and step not in _MEASURED.setdefault(photo, {}):
            _MEASURED[photo][step] = step(photo)
        return photo

    def read_all(self, images: Sequence[Source], workers: int | None) -> list[Photo | ImageError | Unusable]:
        """For each image, the photo that this recipe would fit on, or why there is none."""
        read = attempts(self._prepared, images, workers)
        self._require_subjects([one for one in read if isinstance(one, Photo)])
        for row, one in enumerate(read):
            if isinstance(one, Photo) and one.sighting is Sighting.NOT_SEEN:
                read[row] = self.checks.problem(one) or one
        return read

    def _require_subjects(self, photos: Sequence[Photo]) -> None:
        unseen = sum(photo.sighting is Sighting.NOT_SEEN for photo in photos)
        require_subjects(unseen, len(photos), "photos", self.checks.subject)

    def _segmenter(self) -> Features | None:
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
        photos = list(pool.stream(self._prepared, images, threads))
        self._require_subjects(photos)
        groups = None if groups is None else np.asarray(groups)
        learn = self._as_published if self.paper else self._learn
        model = learn(Training(photos, truth, classes, groups, self.seed, threads))
        sizes = dict(zip(classes, np.bincount(truth).tolist(), strict=True))
        about = {"recipe": self.name + ", as published" * bool(self.paper), "fitted on": sizes, **model.about}
        self.model_ = replace(model, about=about, checks=self._checks_for(photos), finder=self._preparation().finder)
        return self

    def fit_data(self, data: str | os.PathLike[str], label: str = "label") -> list[Result]:
        """`fit` on a folder of classes or a table. Returns the images that had to be left out.

        Near-copies stay together in the inner folds, whatever groups the table gives them.
        """
        found = read_labelled(data, label)
        classes = ordered_classes(found.labels, self.positive)
        read = self.read_all(found.images, self.workers)
        rows = [row for row, one in enumerate(read) if isinstance(one, Photo)]
        for lost in set(classes) - {found.labels[row] for row in rows}:
            raise ValueError(f"no image of class {lost!r} can be used: {read[found.labels.index(lost)]}")
        photos = [one for one in read if isinstance(one, Photo)]
        given = found.groups and [found.groups[row] for row in rows]
        groups = near_copy_groups(photos, given, workers=self.workers) if given else None
        self.fit(photos, [found.labels[row] for row in rows], groups)
        pairs = zip(found.images, read, strict=True)
        return [refused(name_of(image), one) for image, one in pairs if not isinstance(one, Photo)]

    def predict(self, X: Iterable[Source]) -> Array:
        """Without the checks of `model_.screen`: where a finder sees no subject, the whole image is judged.

        An image that cannot be measured raises `ImageError`.
        """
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
        check_is_fitted(self)
        model = self.model_

        def judge(image: Source) -> Result:
            return model.conclude(None, model.features(model.prepare(image)))

        results = []
        for index, one in enumerate(attempts(judge, image_list(images), self.workers)):
            if not isinstance(one, Result):
                raise ImageError(f"image {index}: {one}")
            results.append(one)
        return results


def image_list(images: Any) -> list[Source]:
    """One image is iterable too, by rows or by letters."""
    array = isinstance(images, np.ndarray) and images.dtype.kind not in "UO"
    if isinstance(images, str | bytes | os.PathLike) or (
        array and images.ndim < 4 and min(images.shape[2:] or [0]) <= 4
    ):
        raise ValueError("expected a list of images; put a single one in a list")
    return list(np.ravel(images) if getattr(images, "shape", ())[1:] == (1,) else images)  # a table's one column


def attempts(read: Callable[[T], R], items: Sequence[T], workers: int | None) -> list[R | ImageError | Unusable]:
    """What `read` gives for each item, or the item's problem."""

    def attempt(item: T) -> R | ImageError | Unusable:
        try:
            return read(item)
        except (ImageError, Unusable) as error:
            return bare(error)

    return list(pool.stream(attempt, items, pool.thread_count(workers)))
