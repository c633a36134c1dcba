"""Match counts as a model's features: each template with its own name, window and zones."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array, Images
from pfdp.features.base import Features
from pfdp.features.flat import FlatWriter
from pfdp.io.images.photo import Photo
from pfdp.kernels.batch import Batch
from pfdp.kernels.contrast import GAINS, local_contrast
from pfdp.kernels.match import match_map
from pfdp.kernels.templates import Templates
from pfdp.records import from_record
from pfdp.runtime import isa

SPACES = ("rgb", "local-contrast")
#: Pixels times templates for one photo: about a second's work.
MAX_WORK = 5 * 10**10
#: The matcher tests this many for the price of one, in about `_COST` nanoseconds for each pixel and template.
_TEMPLATES_AT_ONCE = 8
_COST = 1 / 80
#: It mirrors `core/screening/screening.pxi`.
COUNTING_STRUCT = np.dtype(
    [
        ("gains", "i8", 3),
        ("in_contrast", "i4"),
        ("passes", "i4"),
        ("templates", "i4"),
        ("passes_at", "i4"),
        ("low_at", "i4"),
        ("high_at", "i4"),
        ("places_at", "i4"),
        ("unused", "i4"),
    ]
)


@dataclass(frozen=True)
class Probe:
    """One template, and where to look for it. Its count is the sum over its zones."""

    name: str
    low: Sequence[int]
    high: Sequence[int]
    window: Sequence[int]
    zones: Sequence[Sequence[int]]
    #: What a clinician would call its matches, such as "pale patches on the tonsils".
    finding: str | None = None
    #: With a finding, its median count on photos of the negative class.
    usual: float = 0

    def __post_init__(self) -> None:
        arguments.number(self.usual, "a template's usual count", 0, 1e12)
        if not isinstance(self.finding, str | None):
            raise ValueError("a template's finding must be text")

    def to_json(self) -> dict[str, Any]:
        plain = {"name": self.name, "low": self.low, "high": self.high, "window": self.window, "zones": self.zones}
        return plain | ({"finding": self.finding, "usual": self.usual} if self.finding else {})


class MatchCounts(Features):
    kind = "match-counts"

    def __init__(
        self, probes: Sequence[Probe], size: tuple[int, int], circular: Sequence[Any] = (), space: str = "rgb"
    ) -> None:
        """`circular` holds (channel, period) pairs. In local contrast, windows and zones are at half size."""
        self.probes = list(probes)
        self.space = space
        self.names = [probe.name for probe in probes]
        self.has_findings = all(probe.finding for probe in probes)
        if not probes:
            raise ValueError("a model needs at least one template")
        if len(set(self.names)) < len(probes) or not all(isinstance(name, str) for name in self.names):
            raise ValueError("every template needs a name of its own")
        lows, highs = [probe.low for probe in probes], [probe.high for probe in probes]
        self.templates = Templates(lows, highs, circular=dict(circular))
        arguments.choice(space, "space", SPACES)
        self._in_contrast = space == "local-contrast"
        if self.templates.channels not in ((3,) if self._in_contrast else (1, 3)):
            raise ValueError(f"a model's templates are grey or RGB, not {self.templates.channels} channels")
        self.gray = self.templates.channels == 1
        self._shape = (size[0] // 2, size[1] // 2) if self._in_contrast else size
        self._plan()

    def _plan(self) -> None:
        """Templates with the same window and zones share their passes, so the core gets them sorted by those."""
        shared: dict[Any, list[int]] = defaultdict(list)
        for index, probe in enumerate(self.probes):
            shared[tuple(probe.window), tuple(map(tuple, probe.zones))].append(index)
        passes = []
        order: list[int] = []
        self._work = 0
        for (sides, zones), members in shared.items():
            if not zones:
                raise ValueError(f"template {self.names[members[0]]!r} has no zone")
            window = arguments.pair(sides, "window")
            for zone in dict.fromkeys(arguments.box(zone, "the region") for zone in zones):
                height, width = zone[2] - zone[0], zone[3] - zone[1]
                arguments.require_inside(zone, self._shape, "the region")
                arguments.require_window_fits(window, height, width)
                passes.append((*zone, *window, len(order), len(order) + len(members)))
                self._work += height * width * max(len(members), _TEMPLATES_AT_ONCE)
            order += members
        if self._work > MAX_WORK:
            raise ValueError(f"its templates would test {self._work:,} pixels a photo; the limit is {MAX_WORK:,}")
        self._passes = np.array(passes, np.int64)
        self._sorted = self.templates[order]
        self._back = np.argsort(order)

    def __call__(self, photo: Photo) -> Array:
        counts: Array = self.count(photo.pixels, 1)[0]
        return counts

    def count(self, images: Images, workers: int | None = None) -> Array:
        """(N, T) counts of uint8 images that have the model's size."""
        batch = Batch(self._converted(images, workers))
        for shape, dtype in batch.kinds:
            if dtype != np.uint8 or shape != (self._shape if self.gray else (*self._shape, 3)):
                raise ValueError(f"expected uint8 pixels of the model's size, not {dtype} {shape}")
        counts = np.zeros((len(batch.images), len(self.probes)), np.int64)
        plan = self._passes, self._sorted.low, self._sorted.high
        batch.call(isa.core.match_zones, self._work * _COST, workers, *plan, counts)
        return counts.take(self._back, axis=1)

    def flatten(self, writer: FlatWriter) -> tuple[Any, ...]:
        """Add the arrays to a flat model, and return the fields of `COUNTING_STRUCT`."""
        return (
            GAINS,
            self._in_contrast,
            len(self._passes),
            len(self.probes),
            writer.add(self._passes, np.int64),
            writer.add(self._sorted.low, np.uint8),
            writer.add(self._sorted.high, np.uint8),
            writer.add(self._back, np.int32),
            0,
        )

    def _converted(self, images: Images, workers: int | None) -> Any:
        return local_contrast(images, workers=workers) if self._in_contrast else images

    @cached_property
    def _singles(self) -> list[Templates]:
        return [self.templates[index] for index in range(len(self.probes))]

    def marks(self, photo: Photo, names: Collection[str]) -> dict[str, Array]:
        """Every pixel that a matching window covers."""
        image = self._converted(photo.pixels, 1)
        marks = {}
        for index in map(self.names.index, names):
            probe = self.probes[index]
            covered, template = np.zeros(self._shape, bool), self._singles[index]
            for zone in probe.zones:
                found = match_map(image, template, window=probe.window, roi=zone, workers=1)[0]
                covered[: found.shape[0], : found.shape[1]] |= found
            # A match is marked at its window's first pixel, and is spread down and then along.
            for side, view in zip(probe.window, (covered, covered.T), strict=True):
                for _ in range(side - 1):
                    view[1:] |= view[:-1].copy()
            marks[probe.name] = covered
        return marks

    def to_json(self) -> dict[str, Any]:
        circular = list(self.templates.circular.items())
        return {"space": self.space, "circular": circular, "templates": self.probes}

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> MatchCounts:
        return cls(
            [from_record(Probe, probe, "a template") for probe in data["templates"]],
            size,
            data["circular"],
            data["space"],
        )
