"""Keeps the best few frames of a burst."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pfdp.errors import ImageError
from pfdp.features.base import Unusable
from pfdp.features.quality import Checks, measure_quality
from pfdp.input.image import Photo, Source, read_photo
from pfdp.kernels import arguments
from pfdp.kernels.batch import Array
from pfdp.runtime import pool

SIZE = (256, 256)
# How far below the best a frame's merit may be: about a third less sharp.
_SLACK = 0.4


def merit(measures: Mapping[str, float]) -> float:
    """Higher for a frame that is sharp, clear of fog and well exposed."""
    sharp, clear = math.log(min(measures["focus"], 0.45) + 0.01), math.log(min(measures["contrast"], 0.4) + 0.01)
    exposure = abs(math.log((measures["brightness"] + 1) / 160)) + 4 * measures["white"] + measures["clipped"]
    return sharp + 0.5 * clear - 0.5 * exposure


@dataclass(frozen=True)
class FrameChooser:
    checks: Checks | None
    most: int = 5
    #: Rates frames in place of `merit`: from (1, H, W, 3) to the chances of bad and good.
    rater: Callable[..., Array] | None = None

    def __post_init__(self) -> None:
        arguments.whole(self.most, "views", 1, 32)

    def __call__(self, frames: Sequence[Source], threads: int = 1) -> list[Photo]:
        """The best first. Raises `Unusable` if no frame will do."""
        best: list[tuple[float, Photo]] = []
        problems: Counter[str] = Counter()
        for rated in pool.stream(self._rate, frames, min(threads, max(len(frames), 1))):
            if isinstance(rated, str):
                problems[rated] += 1
            else:
                best = sorted([*best, rated], key=lambda one: -one[0])[: self.most]
        if not best:
            cause = problems.most_common(1)[0][0] if problems else "the patient has no photo"
            raise Unusable(f"no usable frame among {len(frames)}: {cause}")
        return [photo for value, photo in best if value >= best[0][0] - _SLACK]

    def _rate(self, frame: Source) -> tuple[float, Photo] | str:
        try:
            photo = read_photo(frame, SIZE)
        except ImageError as error:
            return str(error)
        measures = measure_quality(photo.pixels)
        if self.checks and (problem := self.checks.problem(photo, measures)):
            return problem
        if self.rater is None:
            return merit(measures), photo
        good = float(self.rater(photo.pixels[None].astype(np.float32))[0, 1])
        return (good, photo) if good >= 0.5 else "the frame is like those that were labelled bad; retake it"

    def to_json(self) -> dict[str, Any]:
        return {"checks": self.checks, "most": self.most, "rater": self.rater}
