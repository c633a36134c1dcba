"""Match counts as a model's features: each template with its own name, window and zones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfdp.kernels import arguments
from pfdp.kernels.arguments import Box
from pfdp.kernels.match import count_matches
from pfdp.kernels.templates import Templates


@dataclass(frozen=True)
class Probe:
    """One template, and where to look for it. Its count is the sum over its zones."""

    name: str
    low: Sequence[int]
    high: Sequence[int]
    window: Sequence[int]
    zones: Sequence[Sequence[int]]


class MatchCounts:
    kind = "match-counts"

    def __init__(self, probes: Sequence[Probe], size: tuple[int, int], circular: Sequence[Any] = ()) -> None:
        """`circular` holds (channel, period) pairs."""
        self.probes = list(probes)
        self.names = [probe.name for probe in probes]
        if not probes:
            raise ValueError("a model needs at least one template")
        if len(set(self.names)) < len(probes) or not all(isinstance(name, str) for name in self.names):
            raise ValueError("every template needs a name of its own")
        self.templates = Templates([p.low for p in probes], [p.high for p in probes], circular=dict(circular))
        if self.templates.channels not in (1, 3):
            raise ValueError(f"a model's templates are grey or RGB, not {self.templates.channels} channels")
        self.gray = self.templates.channels == 1
        shared: dict[tuple[tuple[int, int], Box], list[int]] = defaultdict(list)
        for index, probe in enumerate(probes):
            if not probe.zones:
                raise ValueError(f"template {probe.name!r} has no zone")
            for zone in dict.fromkeys(arguments.box(zone, "the region") for zone in probe.zones):
                window = arguments.pair(probe.window, "window")
                arguments.require_inside(zone, size, "the region")
                arguments.require_window_fits(window, zone[2] - zone[0], zone[3] - zone[1])
                shared[window, zone].append(index)
        self._passes = [(*where, np.array(chosen), self.templates[chosen]) for where, chosen in shared.items()]

    def __call__(self, image: NDArray[np.uint8]) -> NDArray[np.int64]:
        counts = np.zeros(len(self.probes), np.int64)
        for window, zone, chosen, templates in self._passes:
            counts[chosen] += count_matches(image, templates, window=window, roi=zone, workers=1)
        return counts

    def to_json(self) -> dict[str, Any]:
        return {"circular": list(self.templates.circular.items()), "templates": [*map(asdict, self.probes)]}

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> MatchCounts:
        return cls([Probe(**probe) for probe in data["templates"]], size, data["circular"])
