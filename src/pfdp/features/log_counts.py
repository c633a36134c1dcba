"""Match counts on a scale on which they can be weighed beside other features."""

from functools import cached_property
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.base import Features
from pfdp.features.counts import MatchCounts
from pfdp.io.images.photo import Photo


class LogCounts(Features):
    """The logarithm of `offset` plus each template's count."""

    kind = "log-counts"

    def __init__(self, counter: MatchCounts, offset: float) -> None:
        self.counter = counter
        self.offset = arguments.number(offset, "offset", 1e-6, 1e6)
        self.gray = counter.gray

    @cached_property
    def names(self) -> list[str]:
        return list(self.counter.names)

    def __call__(self, photo: Photo) -> Array:
        return np.log(self.counter(photo) + self.offset)

    def to_json(self) -> dict[str, Any]:
        return {"offset": self.offset, **self.counter.to_json()}

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> LogCounts:
        return cls(MatchCounts.from_json(data, size), data["offset"])
