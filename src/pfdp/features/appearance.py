"""What a model's subject looks like, so that the model can turn an image upright and refuse one of something else."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.finder.finder import Finder
from pfdp.features.looks import (
    ARRANGEMENT,
    ARRANGEMENT_LENGTH,
    TEXTURE,
    TEXTURE_LENGTH,
    at_each_turn,
    has_region,
    look_of,
    region_of,
    thumbnail_of,
)
from pfdp.io.images.photo import Photo
from pfdp.records import from_record

#: Keeps every distance finite, whatever a damaged file holds.
_LARGEST_NUMBER = 1e9
#: The ways in which a look can be odd: in its arrangement, in its texture, and in being upright at no turn.
ODDITIES = 3


class Recognition(NamedTuple):
    is_subject: bool
    #: The counter-clockwise quarter turns that make the subject upright. It is 0 for anything else.
    turn: int = 0


@dataclass(frozen=True, eq=False)
class Uprightness:
    """A linear score of a look's arrangement: about 1 for the subject upright, and 0 for it turned or as a negative."""

    weights: Array
    bias: float

    def __post_init__(self) -> None:
        _require_numbers(self.weights, ARRANGEMENT_LENGTH, "weights of uprightness")
        arguments.number(self.bias, "the bias of uprightness", -_LARGEST_NUMBER, _LARGEST_NUMBER)

    def __call__(self, looks: Array) -> Array:
        return np.asarray(looks[..., ARRANGEMENT] @ self.weights + self.bias)

    def to_json(self) -> dict[str, Any]:
        return {"bias": self.bias, "weights": self.weights}

    @classmethod
    def from_json(cls, data: Any) -> Uprightness:
        return from_record(cls, {**data, "weights": np.array(data["weights"], float)}, "the record of uprightness")


@dataclass(frozen=True, eq=False)
class Spread:
    """A normal distribution of one part of a look, by its main axes (probabilistic PCA)."""

    centre: Array
    #: (axes, length). Only their directions matter.
    axes: NDArray[np.int8]
    #: The standard deviation along each axis and, last, that in every other direction.
    deviations: Array

    def __post_init__(self) -> None:
        _require_numbers(self.centre, self.axes.shape[1], "values for a centre")
        _require_deviations(self.deviations, len(self.axes) + 1)
        if not self.axes.any(axis=1).all():
            raise ValueError("each axis of an appearance needs a direction")

    @cached_property
    def _unit_axes(self) -> Array:
        return np.asarray(self.axes / np.linalg.norm(self.axes, axis=1, keepdims=True))

    def distance(self, values: Array) -> Array:
        """Mahalanobis's distance from the centre, as the root mean square over all directions."""
        offsets = values - self.centre
        along = offsets @ self._unit_axes.T
        rest = offsets - along @ self._unit_axes
        squares = ((along / self.deviations[:-1]) ** 2).sum(axis=-1) + ((rest / self.deviations[-1]) ** 2).sum(axis=-1)
        return np.asarray(np.sqrt(squares / len(self.centre)))

    def to_json(self) -> dict[str, Any]:
        axes = base64.b64encode(self.axes.tobytes()).decode()
        return {"centre": self.centre, "deviations": self.deviations, "axes": axes}

    @classmethod
    def from_json(cls, data: Any, length: int) -> Spread:
        arrays = {
            "centre": np.array(data["centre"], float),
            "axes": np.frombuffer(base64.b64decode(data["axes"], validate=True), np.int8).reshape(-1, length),
            "deviations": np.array(data["deviations"], float),
        }
        return from_record(cls, data | arrays, "the record of a spread of looks")


@dataclass(frozen=True, eq=False, kw_only=True)
class UsualLook:
    """The looks of a model's training images, and how far from them another may be."""

    arrangement: Spread
    texture: Spread
    #: None where they show no one way up.
    uprightness: Uprightness | None
    #: The median and the standard deviation of each oddity, in new images of the subject.
    medians: Array = field(default_factory=lambda: np.zeros(ODDITIES))
    deviations: Array = field(default_factory=lambda: np.ones(ODDITIES))
    #: The greatest strangeness of an image that gets a verdict.
    limit: float = 0

    def __post_init__(self) -> None:
        _require_numbers(self.medians, ODDITIES, "medians")
        _require_deviations(self.deviations, ODDITIES)
        arguments.number(self.limit, "the limit on strangeness", 0, _LARGEST_NUMBER)

    def examine(self, looks: Array) -> tuple[Array, Array]:
        """For each of several looks, the turn at which it is most upright, and its oddities at that turn."""
        turns, scores = np.zeros(len(looks), int), np.ones(len(looks))
        if self.uprightness:
            candidates = at_each_turn(looks)
            scores_by_turn = self.uprightness(candidates)
            turns, scores = scores_by_turn.argmax(axis=1), scores_by_turn.max(axis=1)
            looks = candidates[np.arange(len(looks)), turns]
        distances = self.arrangement.distance(looks[:, ARRANGEMENT]), self.texture.distance(looks[:, TEXTURE])
        return turns, np.column_stack([*np.log(np.maximum(distances, 1 / _LARGEST_NUMBER)), 1 - scores])

    def strangeness(self, oddities: Array) -> Array:
        """In standard deviations. Another subject may be only a little odd in each way, so they are added up."""
        excess = np.maximum(oddities - self.medians, 0) / self.deviations
        return np.asarray(np.linalg.norm(excess, axis=1))

    def recognise(self, pixels: Array) -> Recognition:
        [turn], oddities = self.examine(look_of(thumbnail_of(pixels))[np.newaxis])
        return Recognition(True, int(turn)) if self.strangeness(oddities)[0] <= self.limit else Recognition(False)

    def to_json(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_json(cls, data: Any) -> UsualLook:
        parts = {
            "arrangement": Spread.from_json(data["arrangement"], ARRANGEMENT_LENGTH),
            "texture": Spread.from_json(data["texture"], TEXTURE_LENGTH),
            "uprightness": _unless_null(Uprightness.from_json, data["uprightness"]),
            "medians": np.array(data["medians"], float),
            "deviations": np.array(data["deviations"], float),
            "limit": data["limit"],
        }
        return from_record(cls, data | parts, "the record of the usual look")


@dataclass(frozen=True, eq=False, kw_only=True)
class Appearance:
    """The ways to recognise a subject. They are tried in this order, and one is enough."""

    #: Of what lies within a mask. It comes first, so that nothing outside a mask can change a verdict.
    region: UsualLook | None = None
    #: One that knows the subject. It only tells whether that is there and which way up, and cuts nothing out.
    finder: Finder | None = None
    whole: UsualLook | None = None

    def __post_init__(self) -> None:
        if not (self.finder or self.whole):
            raise ValueError("an appearance needs a finder or the look of whole images")

    def recognise(self, photo: Photo) -> Recognition:
        """Of a prepared photo."""
        found = Recognition(False)
        if self.region and has_region(photo):
            found = self.region.recognise(region_of(photo))
        if self.finder and not found.is_subject:
            found = seen_by(self.finder, photo)
        if self.whole and not found.is_subject:
            found = self.whole.recognise(photo.pixels)
        return found

    def to_json(self) -> dict[str, Any]:
        return {"region": self.region, "finder": self.finder, "whole": self.whole}

    @classmethod
    def from_json(cls, data: Any) -> Appearance:
        parts = {
            "region": _unless_null(UsualLook.from_json, data["region"]),
            "finder": _unless_null(Finder.from_json, data["finder"]),
            "whole": _unless_null(UsualLook.from_json, data["whole"]),
        }
        return from_record(cls, data | parts, "the record of the appearance")


def seen_by(finder: Finder, photo: Photo) -> Recognition:
    found = finder.find(photo.pixels)
    return Recognition(False) if found is None else Recognition(True, found.turn)


def _unless_null(build: Callable[[Any], object], data: Any) -> object:
    return None if data is None else build(data)


def _require_numbers(values: Array, count: int, what: str) -> None:
    if values.shape != (count,) or not (abs(values) <= _LARGEST_NUMBER).all():
        raise ValueError(f"an appearance needs {count} finite {what}")


def _require_deviations(values: Array, count: int) -> None:
    _require_numbers(values, count, "deviations")
    if (values < 1 / _LARGEST_NUMBER).any():
        raise ValueError("an appearance's deviations must be above 0")
