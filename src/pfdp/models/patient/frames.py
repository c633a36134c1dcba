"""Keeps the best few frames of a burst."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import ImageError, Unusable
from pfdp.features.checks import NO_LIMITS, Checks
from pfdp.features.finder.finder import Finder
from pfdp.features.prepare import Preparation
from pfdp.features.quality import measure_quality
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source
from pfdp.io.images.render import Resampler
from pfdp.io.images.shots import Shot
from pfdp.models.choice import MOST_FRAMES, Choice, Rated, merit
from pfdp.models.patient.ensemble import network_from_json
from pfdp.models.result import Result, refused

SIZE = (256, 256)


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
        arguments.whole(self.most, "views", 1, MOST_FRAMES)

    @cached_property
    def prepare(self) -> Preparation:
        return Preparation(size=SIZE, finder=self.finder, resampler=self.resampler, depth=self.depth)

    def __call__(self, frames: Sequence[Source], threads: int = 1) -> list[Photo]:
        """The best first. Raises `Unusable` if no frame will do."""
        choice = self.choose(frames, threads)
        require_usable(choice)
        return [photo for photo, _ in choice.chosen()]

    def choose(self, frames: Sequence[Source], threads: int = 1) -> Choice[Photo]:
        choice = Choice[Photo](self.most)
        choice.consider(frames, self._attempt, threads)
        return choice

    def _attempt(self, shot: Shot) -> Rated[Photo] | Result:
        try:
            photo = replace(self.prepare(shot.image()), name=shot.path)
            return Rated(self._rate(photo), photo)
        except (ImageError, Unusable) as error:
            return refused(shot.path, error)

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


def require_usable(choice: Choice[Photo]) -> None:
    tally = choice.tally()
    if not tally["usable"]:
        refusal, _ = choice.commonest_refusal()
        raise Unusable(f"no usable frame among {tally['seen']}: {refusal.problem}", refusal.code or "unusable")
