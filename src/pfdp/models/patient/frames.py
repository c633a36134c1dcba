"""Keeps the best few frames of a burst."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Code, ImageError, Unusable
from pfdp.features.checks import NO_LIMITS, Checks
from pfdp.features.finder.finder import Finder
from pfdp.features.prepare import Preparation
from pfdp.features.quality import measure_quality
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source
from pfdp.io.images.render import Resampler
from pfdp.models.patient.ensemble import network_from_json
from pfdp.runtime import pool

SIZE = (256, 256)
#: How far below the best a frame's merit may be: about a third less sharp.
_SLACK = 0.4
#: Beyond these, more focus is grain and more contrast is shadow. They were set by trial, as was the brightness.
_ENOUGH_FOCUS = 0.45
_ENOUGH_CONTRAST = 0.4
_BEST_BRIGHTNESS = 160


def merit(measures: Mapping[str, float]) -> float:
    """Higher for a frame that is sharp, clear of fog and well exposed."""
    sharpness = math.log(min(measures["focus"], _ENOUGH_FOCUS) + 0.01)
    clarity = math.log(min(measures["contrast"], _ENOUGH_CONTRAST) + 0.01)
    wrong_light = abs(math.log((measures["brightness"] + 1) / _BEST_BRIGHTNESS))
    bad_exposure = wrong_light + 4 * measures["white"] + measures["clipped"]
    return sharpness + 0.5 * clarity - 0.5 * bad_exposure


@dataclass(frozen=True)
class FrameChooser:
    checks: Checks | None
    most: int = 5
    #: Rates frames in place of `merit`: from (1, H, W, 3) to the probabilities of bad and good.
    rater: Callable[..., Array] | None = None
    _: KW_ONLY
    finder: Finder | None = None
    resampler: Resampler = "pfdp"
    depth: int | None = None

    def __post_init__(self) -> None:
        arguments.whole(self.most, "views", 1, 32)

    @cached_property
    def prepare(self) -> Preparation:
        return Preparation(size=SIZE, finder=self.finder, resampler=self.resampler, depth=self.depth)

    def __call__(self, frames: Sequence[Source], threads: int = 1) -> list[Photo]:
        """The best first. Raises `Unusable` if no frame will do."""
        best: list[tuple[float, Photo]] = []
        problems: Counter[tuple[str, Code]] = Counter()
        for rated in pool.stream(self._attempt, frames, min(threads, max(len(frames), 1))):
            if isinstance(rated, Exception):
                problems[str(rated), rated.code] += 1
            else:
                best = sorted([*best, rated], key=lambda pair: -pair[0])[: self.most]
        if not best:
            cause, code = problems.most_common(1)[0][0] if problems else ("the patient has no photo", "no_photo")
            raise Unusable(f"no usable frame among {len(frames)}: {cause}", code)
        return [photo for value, photo in best if value >= best[0][0] - _SLACK]

    def _attempt(self, frame: Source) -> tuple[float, Photo] | ImageError | Unusable:
        try:
            photo = self.prepare(frame)
            return self._rate(photo), photo
        except (ImageError, Unusable) as error:
            return error

    def _rate(self, photo: Photo) -> float:
        measures = measure_quality(photo.pixels)
        if problem := (self.checks or NO_LIMITS).problem(photo, measures):
            raise problem
        if self.rater is None:
            return merit(measures)
        good = float(self.rater(photo.pixels[None].astype(np.float32))[0, 1])
        if good < 0.5:
            raise Unusable("the frame is like those that were labelled bad; retake it", "bad_frame")
        return good

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("checks", "most", "resampler", "depth", "rater", "finder")}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> FrameChooser:
        return cls(
            Checks.from_json(data["checks"]),
            data["most"],
            network_from_json(data["rater"]) if data["rater"] else None,
            finder=None if data["finder"] is None else Finder.from_json(data["finder"]),
            resampler=data["resampler"],
            depth=data["depth"],
        )
