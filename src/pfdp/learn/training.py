"""The photos that an image recipe learns from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pfdp.array_types import Array
from pfdp.features.base import Features
from pfdp.io.images.photo import Photo
from pfdp.learn.folds import Folds, balance, group_folds
from pfdp.learn.pixel_store import STORE
from pfdp.learn.uncertainty import measured, uncertain_band
from pfdp.models.image.model import Model
from pfdp.runtime import pool

_INNER_FOLDS = 5


class Example:
    """A prepared photo. It keeps what has been measured of it, since every fold of an evaluation asks again."""

    def __init__(self, photo: Photo) -> None:
        #: In a large set, its pixels are read from a file at each use: keep the photo, and not its pixels.
        self.photo = STORE.hold(photo, owner=self)
        self._measured: dict[Features, Array] = {}

    def values(self, step: Features) -> Array:
        if step not in self._measured:
            self._measured[step] = step(self.photo)
        return self._measured[step]


@dataclass(kw_only=True)
class Training:
    examples: list[Example]
    #: Each photo's place in `classes`.
    truth: Array
    classes: tuple[str, ...]
    #: Shared by a patient's photos, and by near-copies.
    groups: Array
    seed: int
    threads: int

    @cached_property
    def photos(self) -> list[Photo]:
        return [example.photo for example in self.examples]

    @cached_property
    def folds(self) -> Folds:
        """For choices that must be made on photos that a fit has not seen."""
        return group_folds(self.truth, self.groups, _INNER_FOLDS, self.seed)

    def sample(self, most: int) -> Training:
        """At most this many photos, at random. Rare classes are favoured."""
        if len(self.examples) <= most:
            return self
        weights = balance(self.truth)
        rows = np.random.default_rng(self.seed).choice(len(weights), most, replace=False, p=weights / weights.sum())
        return self.only(rows)

    def only(self, rows: Array) -> Training:
        return replace(
            self,
            examples=[self.examples[row] for row in rows],
            truth=self.truth[rows],
            groups=self.groups[rows],
        )

    def values(self, *steps: Features) -> Array:
        """(photos, values), with those of the steps end to end."""

        def measure(example: Example) -> Array:
            return np.concatenate([example.values(step) for step in steps], dtype=np.float32)

        return np.array(list(pool.stream(measure, self.examples, self.threads)))

    def calibrated(self, model: Model, chosen: Array, probabilities: Array) -> Model:
        """With its figures and its uncertain band, from verdicts that were made out of fold."""
        if not self.folds:
            return model
        band = uncertain_band(self.truth, chosen, probabilities, model.threshold)
        about = measured(self.truth, chosen, probabilities, len(self.folds), band, self.groups)
        return replace(model, about=about, uncertain=band)
