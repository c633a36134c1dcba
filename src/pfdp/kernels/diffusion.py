"""Nonlinear diffusion, and the scale space that KAZE builds with it."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args, overload

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array, ImageLike, Images
from pfdp.kernels import values
from pfdp.runtime import isa

#: In the order of the core's `Conductivity`.
type Conductivity = Literal["g1", "g2", "weickert", "charbonnier", "constant"]
CONDUCTIVITIES: tuple[Conductivity, ...] = get_args(Conductivity.__value__)
#: The scale of KAZE's first level, as in OpenCV.
BASE_SIGMA = 1.6

# Limits that keep a mistaken number from running for hours. The longest time is a sigma of 447 pixels.
MAX_TIME = 1e5
_MAX_CYCLES = 10**6
_MAX_OCTAVES = 8
_MAX_SUBLEVELS = 16

# The schedule of cycles, set by trial to stay within 3% of what small explicit steps give.
#: The time gone by is this many times a cycle's length.
_ELAPSED_PER_CYCLE = 20
#: The first cycles last this long, but less where the whole time would then have under `_FEWEST_CYCLES`.
_FIRST_CYCLE = 0.125
_FEWEST_CYCLES = 16
_SHORTEST_CYCLE = 0.01
_LONGEST_CYCLE = 100

#: Nanoseconds for a pixel, roughly: to renew the conductivity, and for the steps of a cycle of time 1.
_CYCLE_COST, _STEPS_COST = 0.5, 0.3


class Flow(NamedTuple):
    """A diffusion as the core takes it."""

    conductivity: int
    #: 0 for automatic.
    contrast: float
    #: For each image, what its values are multiplied by while it is diffused.
    gains: Array
    #: At the start, and at the end of each cycle.
    times: Array

    @classmethod
    def checked(cls, conductivity: Conductivity, contrast: float | None, gains: Array, times: Array) -> Flow:
        code = arguments.choice(conductivity, "conductivity", CONDUCTIVITIES)
        factor = 0 if contrast is None else arguments.number(contrast, "contrast", values.MIN_POSITIVE, math.inf)
        return cls(code, factor, gains, times)

    @property
    def cost(self) -> float:
        """Nanoseconds for a pixel, roughly. A cycle's steps grow as the root of its time."""
        cycles = len(self.times)
        return _CYCLE_COST * cycles + _STEPS_COST * math.sqrt(cycles * self.times[-1])


@overload
def diffuse(
    gray: ImageLike,
    time: float,
    conductivity: Conductivity = "g2",
    contrast: float | None = None,
    *,
    cycles: int | None = None,
    workers: int | None = None,
) -> NDArray[np.float32]: ...
@overload
def diffuse(
    gray: Sequence[ImageLike],
    time: float,
    conductivity: Conductivity = "g2",
    contrast: float | None = None,
    *,
    cycles: int | None = None,
    workers: int | None = None,
) -> NDArray[np.float32] | list[NDArray[np.float32]]: ...
def diffuse(
    gray: Images,
    time: float,
    conductivity: Conductivity = "g2",
    contrast: float | None = None,
    *,
    cycles: int | None = None,
    workers: int | None = None,
) -> NDArray[np.float32] | list[NDArray[np.float32]]:
    """Smooth within regions, and keep the edges between them.

    Parameters
    ----------
    gray : array_like
        (H, W) of any real dtype, or a batch: a list of images or an (N, H, W, C) array. RGB is turned to grey.
    time : float
        From 0 to 100,000. A flat area is smoothed as by a Gaussian of sigma ``sqrt(2 * time)``.
    conductivity : {"g1", "g2", "weickert", "charbonnier", "constant"}, default "g2"
        How the flow falls with q = (gradient / contrast) ** 2. In turn: exp(-q), 1 / (1 + q),
        1 - exp(-3.315 / q ** 4), 1 / sqrt(1 + q), and not at all.
    contrast : float, optional
        The gradient, in the image's units for each pixel, above which an edge holds. By default it is the 70th
        percentile of the gradients that are not zero. On a drawing with no noise those are the edges, so give it.
    cycles : int, optional
        Renew the conductivity in this many equal cycles. By default, in as many as accuracy needs.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray or list of numpy.ndarray
        float32 (H, W) in the image's units. A batch is stacked, or is a list if its shapes differ.

    Raises
    ------
    TypeError
        If the image does not hold real numbers, or an option has the wrong type.
    ValueError
        If the image holds NaN or infinity, or an option is out of range.

    References
    ----------
    .. [1] Grewenig et al. 2010, for the solver: fast explicit diffusion.

    Examples
    --------
    The small ripples go, and the large step stays.

    >>> import numpy as np, pfdp
    >>> gray = np.array([[9, 11, 9, 11, 199, 201, 199, 201]], np.uint8)
    >>> pfdp.diffuse(gray, time=200, conductivity="g1", contrast=15).round().tolist()
    [[10.0, 10.0, 10.0, 10.0, 200.0, 200.0, 200.0, 200.0]]
    """
    batch = values.gray(gray)
    times = _cycle_ends(arguments.number(time, "time", 0, MAX_TIME), cycles)
    flow = Flow.checked(conductivity, contrast, values.gains(batch), times)
    out = batch.allocate(lambda shape: shape[:2], np.float32, np.empty)
    batch.call(isa.core.diffuse, batch.largest * flow.cost, workers, tuple(flow), False, batch.outputs(out))
    return batch.unwrap(out)


@overload
def scale_space(
    gray: ImageLike,
    *,
    octaves: int = 4,
    sublevels: int = 4,
    conductivity: Conductivity = "g2",
    contrast: float | None = None,
    workers: int | None = None,
) -> NDArray[np.float32]: ...
@overload
def scale_space(
    gray: Sequence[ImageLike],
    *,
    octaves: int = 4,
    sublevels: int = 4,
    conductivity: Conductivity = "g2",
    contrast: float | None = None,
    workers: int | None = None,
) -> NDArray[np.float32] | list[NDArray[np.float32]]: ...
def scale_space(
    gray: Images,
    *,
    octaves: int = 4,
    sublevels: int = 4,
    conductivity: Conductivity = "g2",
    contrast: float | None = None,
    workers: int | None = None,
) -> NDArray[np.float32] | list[NDArray[np.float32]]:
    """Build KAZE's nonlinear scale space, as OpenCV does.

    Parameters
    ----------
    gray : array_like
        (H, W) of any real dtype, or a batch: a list of images or an (N, H, W, C) array. RGB is turned to grey.
    octaves : int, default 4
        How many times the scale doubles, from 1 to 8.
    sublevels : int, default 4
        The levels in each octave, from 1 to 16.
    conductivity : {"g1", "g2", "weickert", "charbonnier", "constant"}, default "g2"
        How the flow falls with q = (gradient / contrast) ** 2. In turn: exp(-q), 1 / (1 + q),
        1 - exp(-3.315 / q ** 4), 1 / sqrt(1 + q), and not at all.
    contrast : float, optional
        The gradient, in the image's units for each pixel, above which an edge holds. By default it is the 70th
        percentile of the gradients that are not zero. On a drawing with no noise those are the edges, so give it.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray or list of numpy.ndarray
        float32 (octaves * sublevels, H, W) in the image's units. Level i has sigma ``1.6 * 2 ** (i / sublevels)``.
        A batch is stacked, or is a list if its shapes differ.

    Raises
    ------
    TypeError
        If the image does not hold real numbers, or an option has the wrong type.
    ValueError
        If the image holds NaN or infinity, or an option is out of range.

    References
    ----------
    .. [1] Alcantarilla et al. 2012.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> gray = np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8)
    >>> levels = pfdp.scale_space(gray, octaves=2, sublevels=3)
    >>> levels.shape
    (6, 48, 64)
    >>> bool(levels[-1].std() < levels[0].std())
    True
    """
    batch = values.gray(gray)
    flow = Flow.checked(conductivity, contrast, values.gains(batch), level_times(octaves, sublevels))
    out = batch.allocate(lambda shape: (len(flow.times), *shape[:2]), np.float32, np.empty)
    batch.call(isa.core.diffuse, batch.largest * flow.cost, workers, tuple(flow), True, batch.outputs(out))
    return batch.unwrap(out)


def level_times(octaves: int, sublevels: int) -> Array:
    """The diffusion time of each of KAZE's levels: half its sigma squared."""
    octave_count = arguments.whole(octaves, "octaves", 1, _MAX_OCTAVES)
    per_octave = arguments.whole(sublevels, "sublevels", 1, _MAX_SUBLEVELS)
    times = np.empty(octave_count * per_octave)
    isa.core.level_times(per_octave, times)
    return times


def _cycle_ends(time: float, cycles: int | None) -> Array:
    """Cycles grow with the time gone by, as the image changes ever more slowly."""
    if cycles is not None:
        return np.linspace(0, time, arguments.whole(cycles, "cycles", 1, _MAX_CYCLES) + 1)
    first_length = min(time / _FEWEST_CYCLES, _FIRST_CYCLE)
    first_length = max(first_length, _SHORTEST_CYCLE)
    elapsed = 0.0
    ends = [elapsed]
    while elapsed < time:
        length = max(elapsed / _ELAPSED_PER_CYCLE, first_length)
        length = min(length, _LONGEST_CYCLE)
        elapsed = min(elapsed + length, time)
        ends.append(elapsed)
    return np.array(ends)
