"""Measures of a photo's quality, and the limits within which a model gives a verdict."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PIL import Image

from pfdp.input.image import Photo
from pfdp.kernels import arguments
from pfdp.kernels.batch import Array
from pfdp.kernels.contrast import colour_batch
from pfdp.runtime import isa

_BLOWN_OUT = "the photo is blown out; retake it with less light, or from further back"
_NOT_IT = "this does not look like {subject} (%s); retake it close up, with {subject} filling the frame"
_UNLIKE = "this does not look like {subject}, or is on its side or a negative; retake it, or correct the file"
#: For each measure, in the order of checking: +1 if its limit is a least value or -1 if a most, and the problem.
_RULES = {
    "brightness": (1, "the photo is too dark; retake it with more light"),
    "white": (-1, "most of the photo is white: it is blown out, or not of {subject}; retake it with less light"),
    "colour": (1, "the photo is grey; retake it in colour, with {subject} filling the frame"),
    "tint": (-1, _NOT_IT % "it is in colour"),
    "clipped": (-1, _BLOWN_OUT),
    "reddish": (1, _NOT_IT % "too little of it is red or pink"),
    "purple": (-1, _NOT_IT % "it is too blue"),
    "focus": (1, "the photo is blurred; hold the camera still, focus and retake it"),
    "contrast": (1, "the photo is foggy or flat; wipe the lens and retake it"),
    "grain": (-1, "the photo is mostly noise; retake it with more light"),
    "black": (-1, _NOT_IT % "much of it is black"),
    "clutter": (-1, _NOT_IT % "it has too many hard edges"),
    "flesh": (1, _NOT_IT % "its detail is light and shade, not shades of red"),
}

CHEST = {"brightness": 40, "white": 0.3, "tint": 0.3, "focus": 0.14, "contrast": 0.06, "grain": 0.75, "clutter": 0.8}
#: Segmentation, not these, decides whether a close-up shows its subject.
CLOSE_UP = {"brightness": 50, "white": 0.3, "colour": 0.1, "clipped": 0.7, "focus": 0.13, "contrast": 0.07}
_MOUTH = {
    "brightness": 65, "white": 0.2, "colour": 0.1, "clipped": 0.7, "reddish": 0.7, "focus": 0.16,
    "contrast": 0.11, "grain": 0.75, "black": 0.15, "clutter": 0.65, "flesh": 0.2, "purple": 0.55,
}  # fmt: skip


def measure_quality(image: Array) -> dict[str, float]:
    """The measures that `Checks` limits, of a uint8 grey or RGB image at a model's size."""
    colour = image if image.ndim == 3 else np.broadcast_to(image[..., None], (*image.shape, 3))
    tallies = np.zeros(13, np.int64)
    isa.core.quality(None, colour_batch(colour).images, tallies)
    rows, cols = image.shape[0] // 2, image.shape[1] // 2
    sums, edges = tallies[:10].tolist(), tallies[10:].tolist()
    peak, chroma, white, clipped, black, reddish, light, squared, red, yellow = (one / (rows * cols) for one in sums)
    fine, coarse, coarse_red = (one / (16 * (rows - 8) * (cols - 8)) for one in edges)
    spread, light = math.sqrt(max(squared - light**2, 0)), light + 1
    # Blood makes flesh vary in redness. Fur, wood and skin are browner, and vary in lightness.
    hue = yellow / (max(red, 0) + 4)
    return {
        "brightness": peak / 4, "white": white, "colour": chroma / light, "tint": chroma / light,
        "clipped": clipped, "reddish": reddish,
        "focus": fine / (coarse + 1), "contrast": spread / light, "grain": fine / (coarse + 1), "black": black,
        "clutter": 4 * coarse / light,
        "flesh": coarse_red / (coarse + 1) - 0.2 * min(max(hue, 0), 0.7), "purple": -hue,
    }  # fmt: skip


def layout_of(image: Array) -> Array:
    """The image as 8x8 grey values with a mean of 0 and a length of 1, so that a product is a correlation."""
    small = np.asarray(Image.fromarray(image).convert("L").resize((8, 8), Image.Resampling.BOX), float).ravel()
    return np.asarray((small - small.mean()) / (8 * small.std() or 1))


@dataclass(frozen=True)
class Checks:
    #: What the photo should show, such as "a throat".
    subject: str
    #: The least height and width before resizing.
    min_side: int
    limits: Mapping[str, float]
    #: If there are any, a photo's `layout_of` must correlate with one of these by `least_likeness`.
    layouts: Sequence[Sequence[float]] = ()
    least_likeness: float = 0.25

    def __post_init__(self) -> None:
        arguments.whole(self.min_side, "min_side", 1)
        for name, limit in self.limits.items():
            arguments.choice(name, "a quality measure", list(_RULES))
            arguments.number(limit, name, -1e6, 1e6)
        arguments.number(self.least_likeness, "least_likeness", -1, 1)
        if self.layouts and not (np.shape(self.layouts)[1:] == (64,) and np.abs(self.layouts).max() <= 1):
            raise ValueError("a layout is 64 numbers from -1 to 1")

    def problem(self, photo: Photo, measures: Mapping[str, float] | None = None) -> str | None:
        if min(photo.original) < self.min_side:
            height, width = photo.original
            return f"the photo is too small ({height}x{width}); retake it with at least {self.min_side} pixels a side"
        measures = measures or measure_quality(photo.pixels)
        for name, (sign, problem) in _RULES.items():
            if name in self.limits and sign * (measures[name] - self.limits[name]) < 0:
                return problem.format(subject=self.subject)
        if self.layouts and np.dot(self.layouts, layout_of(photo.pixels)).max() < self.least_likeness:
            return _UNLIKE.format(subject=self.subject)
        return None

    def admitting(self, photos: Sequence[Photo]) -> Checks:
        """Loosened where need be, so that photos like all but the worst 2% of these pass with a margin."""
        measures = [measure_quality(photo.pixels) for photo in photos]
        limits = {}
        for name, limit in self.limits.items():
            sign = _RULES[name][0]
            edge = np.quantile([sign * one[name] for one in measures], 0.02, method="lower")
            limits[name] = round(sign * min(sign * limit, float(edge - 0.1 * abs(edge))), 3)
        side = np.quantile([min(photo.original) for photo in photos], 0.02, method="lower")
        return replace(self, min_side=max(min(self.min_side, int(0.9 * side)), 1), limits=limits)

    def to_json(self) -> dict[str, Any]:
        plain = {"subject": self.subject, "min_side": self.min_side, "limits": dict(self.limits)}
        return plain | ({"layouts": self.layouts, "least_likeness": self.least_likeness} if self.layouts else {})


THROAT = Checks("a throat", 80, _MOUTH)
