"""The limits within which a model gives a verdict, and the advice for a photo outside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Code, Unusable
from pfdp.features.appearance import Appearance
from pfdp.features.quality import MEASURES, layout_of, quality_of
from pfdp.io.images.photo import Photo
from pfdp.records import from_record
from pfdp.runtime import isa

#: These mirror `core/screening/checks.pxi`.
NO_FAULT, _TOO_SMALL, _NO_SUBJECT, _TOO_FAR, _FIRST_MEASURE = range(5)
FAULTS = range(_TOO_SMALL, _FIRST_MEASURE + len(MEASURES))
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

#: A fit admits all but this share of its photos, and widens each limit beyond them by this share of its value.
_WORST_SHARE, _MARGIN = 0.02, 0.1
#: The same for telling outliers. No photo of the real sets that were tried lies so far out.
_MOST_OUTLIERS, _OUTLIER_MARGIN = 0.06, 0.35


def _widened(measure: str, limit: float, margin: float) -> float:
    return limit - _RULES[measure].sign * margin * abs(limit)


@dataclass(frozen=True)
class Checks:
    #: What the photo should show, such as "a throat".
    subject: str
    #: The least height and width before resizing. A subject that was found needs as many pixels as such a square.
    min_side: int
    limits: Mapping[str, float]
    #: In older models, in place of an appearance: a photo's `layout_of` must correlate with one by `least_likeness`.
    layouts: Sequence[Sequence[float]] = ()
    least_likeness: float = 0.25
    #: What to do where a finder sees no subject.
    advice: str = "move closer and retake it"
    #: What the subject looks like. `Model` applies it, since it also turns a photo.
    appearance: Appearance | None = None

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

    def refusal(self, fault: int, original: tuple[int, int] | None = None) -> Unusable:
        """A fault of the core's, in words. `original` is the photo's size, if it is known."""
        if fault == _TOO_SMALL:
            size = f" ({original[0]}x{original[1]})" if original else ""
            advice = f"the photo is too small{size}; retake it with at least {self.min_side} pixels a side"
            return Unusable(advice, "too_small")
        if fault == _NO_SUBJECT:
            return Unusable(f"the photo does not show {self.subject}; {self.advice}", "no_subject")
        if fault == _TOO_FAR:
            return Unusable(f"the photo shows {self.subject} in too few pixels; move closer and retake it", "too_far")
        rule = _RULES[MEASURES[fault - _FIRST_MEASURE]]
        return Unusable(rule.advice.format(subject=self.subject), rule.code)

    def unseen(self) -> Unusable:
        """The problem of a photo in which a finder sees no subject."""
        return self.refusal(_NO_SUBJECT)

    def unlike(self) -> Unusable:
        """The problem of a photo that its appearance does not recognise."""
        advice = "retake it as those were taken, or correct the file if it is a negative"
        problem = f"this does not look like {self.subject} as the training images show it"
        return Unusable(f"{problem}; {advice}", "no_subject")

    def admitting(self, photos: Sequence[Photo]) -> Checks:
        """Loosened where need be, so that photos like all but the worst 2% of these pass with a margin."""
        return self._loosened(photos, _WORST_SHARE, _MARGIN)

    def outliers(self, photos: Sequence[Photo]) -> list[Unusable | None]:
        """The problem of each photo that lies far beyond both these limits and all but a few of the others.

        Such photos must be kept from `admitting`, or a handful of them would switch a limit off.
        """
        limits = {name: _widened(name, limit, _OUTLIER_MARGIN) for name, limit in self.limits.items()}
        wide = replace(self, limits=limits, min_side=max(int((1 - _OUTLIER_MARGIN) * self.min_side), 1))
        widest = wide._loosened(photos, _MOST_OUTLIERS, _OUTLIER_MARGIN)
        return [widest.problem(photo) for photo in photos]

    def _loosened(self, photos: Sequence[Photo], worst_share: float, margin: float) -> Checks:
        measures = [quality_of(photo) for photo in photos]
        limits = {}
        for name, limit in self.limits.items():
            sign = _RULES[name].sign
            edge = sign * float(np.quantile([sign * one[name] for one in measures], worst_share, method="lower"))
            limits[name] = round(sign * min(sign * limit, sign * _widened(name, edge, margin)), 3)
        side = np.quantile([min(photo.original) for photo in photos], worst_share, method="lower")
        return replace(self, min_side=max(min(self.min_side, int((1 - margin) * side)), 1), limits=limits)

    def to_json(self) -> dict[str, Any]:
        plain: dict[str, Any] = {
            "subject": self.subject,
            "advice": self.advice,
            "min_side": self.min_side,
            "limits": dict(self.limits),
        }
        if self.layouts:
            plain |= {"layouts": self.layouts, "least_likeness": self.least_likeness}
        if self.appearance:
            plain["appearance"] = self.appearance
        return plain

    @classmethod
    def from_json(cls, data: Any) -> Checks:
        if isinstance(data, dict) and data.get("appearance") is not None:
            data = data | {"appearance": Appearance.from_json(data["appearance"])}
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
