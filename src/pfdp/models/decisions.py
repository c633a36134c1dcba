"""From feature values to a verdict that a person can check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pfdp.kernels import arguments
from pfdp.kernels.batch import Array


class Verdict(NamedTuple):
    positive: bool
    score: float
    reasons: tuple[str, ...]


class Rules:
    """Positive if at least `at_least` templates reach their own minimum count."""

    kind = "rules"

    def __init__(self, minimum: Sequence[int], at_least: int = 1) -> None:
        self.minimum = np.array([arguments.whole(one, "the minimum count", 1, 2**62) for one in minimum])
        self.at_least = arguments.whole(at_least, "at_least", 1, len(minimum))

    def __len__(self) -> int:
        return len(self.minimum)

    def __call__(self, counts: Array, names: Sequence[str]) -> Verdict:
        met = np.flatnonzero(counts >= self.minimum).tolist()
        positive = len(met) >= self.at_least
        reasons = [f"{names[index]}: count {counts[index]} (needs {self.minimum[index]})" for index in met]
        if not positive:
            reasons.insert(0, f"{len(met)} of {len(self)} templates matched (needs {self.at_least})")
        return Verdict(positive, float(positive), tuple(reasons))

    def to_json(self) -> dict[str, Any]:
        return {"minimum": self.minimum.tolist(), "at_least": self.at_least}
