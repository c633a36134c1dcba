"""Nonlinear diffusion, and the scale space that KAZE builds with it."""

import math
from typing import Any, NamedTuple

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array, Images
from pfdp.kernels import values
from pfdp.runtime import isa

CONDUCTIVITIES = ("g1", "g2", "weickert", "charbonnier", "constant")
BASE_SIGMA = 1.6
MAX_TIME = 1e5


class Flow(NamedTuple):
    """A diffusion as the core takes it."""

    conductivity: int
    contrast: float
    gains: Array
    times: Array

    @classmethod
    def checked(cls, conductivity: str, contrast: float | None, gains: Array, times: Array) -> "Flow":
        kind = arguments.choice(conductivity, "conductivity", CONDUCTIVITIES)
        factor = 0 if contrast is None else arguments.number(contrast, "contrast", 1e-30, math.inf)
        return cls(kind, factor, gains, times)

    @property
    def cost(self) -> float:
        """Nanoseconds for a pixel, roughly."""
        return 0.5 * len(self.times) + 0.3 * math.sqrt(len(self.times) * self.times[-1])


def diffuse(
    gray: Images,
    time: float,
    conductivity: str = "g2",
    contrast: float | None = None,
    *,
    cycles: int | None = None,
    workers: int | None = None,
) -> Any:
    """Smooth within regions and keep the edges between them. Gives float32 (H, W) in the image's units.

    A flat area is smoothed as by a Gaussian of sigma `sqrt(2 * time)`. `conductivity` is "g1", "g2",
    "weickert", "charbonnier" or "constant". `contrast` is the gradient, in the image's units for each
    pixel, above which an edge holds; by default, the 70th percentile of the gradients. The conductivity
    is renewed in as many cycles as accuracy needs, or in `cycles` equal ones.
    """
    batch = values.gray(gray)
    times = _cycle_ends(arguments.number(time, "time", 0, MAX_TIME), cycles)
    flow = Flow.checked(conductivity, contrast, values.gains(batch), times)
    out = batch.allocate(lambda shape: shape[:2], np.float32, np.empty)
    batch.call(isa.core.diffuse, batch.largest * flow.cost, workers, tuple(flow), False, batch.each(out))
    return batch.unwrap(out)


def scale_space(
    gray: Images,
    *,
    octaves: int = 4,
    sublevels: int = 4,
    conductivity: str = "g2",
    contrast: float | None = None,
    workers: int | None = None,
) -> Any:
    """KAZE's levels as OpenCV builds them: float32 (octaves * sublevels, H, W) in the image's units.

    Level i has sigma `1.6 * 2 ** (i / sublevels)`. The other options are those of `diffuse`.
    """
    batch = values.gray(gray)
    flow = Flow.checked(conductivity, contrast, values.gains(batch), level_times(octaves, sublevels))
    out = batch.allocate(lambda shape: (len(flow.times), *shape[:2]), np.float32, np.empty)
    batch.call(isa.core.diffuse, batch.largest * flow.cost, workers, tuple(flow), True, batch.each(out))
    return batch.unwrap(out)


def level_times(octaves: int, sublevels: int) -> Array:
    levels = arguments.whole(octaves, "octaves", 1, 8) * arguments.whole(sublevels, "sublevels", 1, 16)
    return np.array([BASE_SIGMA**2 / 2 * 4 ** (level / sublevels) for level in range(levels)])


def _cycle_ends(time: float, cycles: int | None) -> Array:
    """Cycles grow with the time gone by, as the image changes ever more slowly."""
    if cycles is not None:
        return np.linspace(0, time, arguments.whole(cycles, "cycles", 1, 10**6) + 1)
    ends = [0.0]
    while ends[-1] < time:
        ends.append(min(ends[-1] + min(max(ends[-1] / 20, min(max(time / 16, 0.01), 0.125)), 100), time))
    return np.array(ends)
