"""The limits within which a model gives a verdict, and the advice for a photo outside them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Code, Unusable
from pfdp.features.quality import MEASURES, layout_of, quality_of
from pfdp.io.images.photo import Photo
from pfdp.records import from_record
from pfdp.runtime import isa

#: These mirror `core/screening/checks.pxi`.
NO_FAULT, _TOO_SMALL, _NO_SUBJECT, _TOO_FAR, _FIRST_MEASURE = range(5)
CHECKS_STRUCT = np.dtype([("least", "f8", len(MEASURES)), ("most", "f8", len(MEASURES)), ("min_side", "f8")])


class _Rule(NamedTuple):
    #: +1 if the measure's limit is a least value, or -1 if it is a most.
    sign: int
    code: Code
    advice: str


def _not_it(sign: int, why: str) -> _Rule:
    advice = f"this does not look like {{subject}} ({why}); retake it close up, with {{subject}} filling the frame"
    return _Rule(sign, "no_subject", advice)


_RULES = {
    "brightness": _Rule(1, "too_dark", "the photo is too dark; retake it with more light"),
    "white": _Rule(
        -1, "too_bright", "most of the photo is white: it is blown out, or not of {subject}; retake it with less light"
    ),
    "colour": _Rule(1, "no_colour", "the photo is grey; retake it in colour"),
    "tint": _not_it(-1, "it is in colour"),
    "clipped": _Rule(-1, "too_bright", "the photo is blown out; retake it with less light, or from further back"),
    "reddish": _not_it(1, "too little of it is red or pink"),
    "purple": _not_it(-1, "it is too blue"),
    "focus": _Rule(1, "blurred", "the photo is blurred; hold the camera still, focus and retake it"),
    "contrast": _Rule(1, "foggy", "the photo is foggy or flat; wipe the lens and retake it"),
    "grain": _Rule(-1, "noisy", "the photo is mostly noise; retake it with more light"),
    "black": _not_it(-1, "much of it is black"),
    "clutter": _not_it(-1, "it has too many hard edges"),
    "flesh": _not_it(1, "its detail is light and shade, not shades of red"),
    "glare": _Rule(-1, "glare", "reflections hide too much; retake it with less glare: tilt the light, or soften it"),
}
_UNLIKE = "this does not look like {subject}, or is on its side or a negative; retake it, or correct the file"


@dataclass(frozen=True)
class Checks:
    #: What the photo should show, such as "a throat".
    subject: str
    #: The least height and width before resizing. A subject that was found needs as many pixels as such a square.
    min_side: int
    limits: Mapping[str, float]
    #: If there are any, a photo's `layout_of` must correlate with one of these by `least_likeness`.
    layouts: Sequence[Sequence[float]] = ()
    least_likeness: float = 0.25
    #: What to do where a finder sees no subject.
    advice: str = "move closer and retake it"

    def __post_init__(self) -> None:
        arguments.whole(self.min_side, "min_side", 1, 2**31)
        for name, limit in self.limits.items():
            arguments.choice(name, "a quality measure", MEASURES)
            arguments.number(limit, name, -1e6, 1e6)
        arguments.number(self.least_likeness, "least_likeness", -1, 1)
        if self.layouts and not (np.shape(self.layouts)[1:] == (64,) and np.abs(self.layouts).max() <= 1):
            raise ValueError("a layout is 64 numbers from -1 to 1")

    @cached_property
    def struct(self) -> Array:
        """As the core reads it."""
        struct = np.zeros((), CHECKS_STRUCT)
        struct["least"], struct["most"], struct["min_side"] = -np.inf, np.inf, self.min_side
        for name, limit in self.limits.items():
            struct["least" if _RULES[name].sign > 0 else "most"][MEASURES.index(name)] = limit
        return struct

    def problem(self, photo: Photo, measures: Mapping[str, float] | None = None) -> Unusable | None:
        """Why a prepared photo cannot be judged, or None."""
        measures = measures or quality_of(photo)
        fault = isa.core.fault(self.struct, photo, np.array([measures[name] for name in MEASURES]))
        if fault != NO_FAULT:
            return self.refusal(fault, photo.original)
        if self.layouts and np.dot(self.layouts, layout_of(photo.pixels)).max() < self.least_likeness:
            return Unusable(_UNLIKE.format(subject=self.subject), "no_subject")
        return None

    def refusal(self, fault: int, original: tuple[int, int]) -> Unusable:
        """A fault of the core's, in words."""
        if fault == _TOO_SMALL:
            size = f"{original[0]}x{original[1]}"
            advice = f"the photo is too small ({size}); retake it with at least {self.min_side} pixels a side"
            return Unusable(advice, "too_small")
        if fault == _NO_SUBJECT:
            return Unusable(f"the photo does not show {self.subject}; {self.advice}", "no_subject")
        if fault == _TOO_FAR:
            return Unusable(f"the photo shows {self.subject} in too few pixels; move closer and retake it", "too_far")
        rule = _RULES[MEASURES[fault - _FIRST_MEASURE]]
        return Unusable(rule.advice.format(subject=self.subject), rule.code)

    def admitting(self, photos: Sequence[Photo]) -> Checks:
        """Loosened where need be, so that photos like all but the worst 2% of these pass with a margin."""
        measures = [quality_of(photo) for photo in photos]
        limits = {}
        for name, limit in self.limits.items():
            sign = _RULES[name].sign
            edge = np.quantile([sign * one[name] for one in measures], 0.02, method="lower")
            limits[name] = round(sign * min(sign * limit, float(edge - 0.1 * abs(edge))), 3)
        side = np.quantile([min(photo.original) for photo in photos], 0.02, method="lower")
        return replace(self, min_side=max(min(self.min_side, int(0.9 * side)), 1), limits=limits)

    def to_json(self) -> dict[str, Any]:
        plain = {"subject": self.subject, "advice": self.advice, "min_side": self.min_side, "limits": dict(self.limits)}
        return plain | ({"layouts": self.layouts, "least_likeness": self.least_likeness} if self.layouts else {})

    @classmethod
    def from_json(cls, data: Any) -> Checks:
        return from_record(cls, data, "the record of checks")


#: For a model without checks, which must still refuse a photo in which its finder sees nothing.
NO_LIMITS = Checks("the subject", 1, {})
CHEST = {"brightness": 40, "white": 0.3, "tint": 0.3, "focus": 0.14, "contrast": 0.06, "grain": 0.75, "clutter": 0.8}
#: Segmentation, not these, decides whether a close-up shows its subject.
CLOSE_UP = {"brightness": 50, "white": 0.3, "colour": 0.1, "clipped": 0.7, "focus": 0.13, "contrast": 0.07}
_LIGHT_AND_FOCUS = {"white": 0.2, "colour": 0.1, "clipped": 0.7, "focus": 0.16, "contrast": 0.11, "grain": 0.75}
#: For a throat that a finder has cut out. Below this contrast, haze makes an inflamed throat read as normal.
THROAT = Checks(
    "a throat",
    80,
    {"brightness": 55, **_LIGHT_AND_FOCUS, "contrast": 0.15, "glare": 0.015},
    advice="open wide, lower the tongue to show the back of the throat, and move closer",
)
#: Without a finder, colour and texture must tell a throat from other things.
THROAT_UNFOUND = Checks(
    "a throat",
    80,
    {
        "brightness": 65,
        **_LIGHT_AND_FOCUS,
        "reddish": 0.7,
        "purple": 0.55,
        "black": 0.15,
        "clutter": 0.65,
        "flesh": 0.2,
    },
)
