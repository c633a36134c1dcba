"""Local binary patterns (Ojala et al. 2002), with scikit-image's conventions."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array, Images, Pair
from pfdp.kernels import values
from pfdp.kernels.batch import Batch
from pfdp.runtime import isa

METHODS = ("default", "ror", "uniform", "nri_uniform", "var")
MAX_RADIUS = 1000
MAX_BINS = 2**24


def lbp(
    gray: Images,
    points: int = 8,
    radius: float = 1,
    method: str = "default",
    *,
    square: bool = False,
    border: str = "mirror",
    workers: int | None = None,
) -> Any:
    """The code of every pixel and channel, in the image's shape and the smallest unsigned type that fits.

    Bit p is set where sample p is no less than the centre. The `points` samples, up to 32, go anticlockwise
    from the right on a circle of `radius`; with `square`, they are the eight neighbours themselves. `method`
    is "default", "ror", "uniform", "nri_uniform" or "var" (float32). `border` is as in `gaussian`.
    """
    batch = _finite(gray)
    number = arguments.choice(method, "method", METHODS)
    offsets = _offsets(points, radius, square)
    edge = arguments.choice(border, "border", arguments.BORDERS)
    dtype = np.float32 if method == "var" else np.min_scalar_type(_bins(method, len(offsets)) - 1)
    out = batch.allocate(lambda shape: shape, dtype, np.empty)
    batch.call(isa.core.lbp, batch.largest * 0.08 * points, workers, offsets, number, edge, batch.each(out))
    return batch.unwrap(out)


def lbp_histogram(
    gray: Images,
    points: int | Iterable[int] = 8,
    radius: float | Iterable[float] = 1,
    method: str = "uniform",
    *,
    grid: Pair = (1, 1),
    mask: Images | None = None,
    square: bool = False,
    normalize: bool = False,
    workers: int | None = None,
) -> Any:
    """Counts of the codes of `lbp`, as one int64 vector ordered by radius, channel, cell and code.

    Only pixels inside `mask` whose samples all lie in the image are counted. `grid` is the (rows, columns)
    of cells. Several radii may share one number of `points` or each have their own. With `normalize`,
    each cell's histogram is float64 and sums to 1, or is all zeros if the cell is empty.
    """
    batch = _finite(gray)
    number = arguments.choice(method, "a histogram's method", METHODS[:-1])
    cells = arguments.pair(grid, "grid")
    for shape, _ in batch.kinds if cells != (1, 1) else ():
        arguments.require_grid_fits(cells, shape)
    radii, counts = arguments.several(radius, "radius"), arguments.several(points, "points")
    if len(counts) not in (1, len(radii)):
        raise ValueError(f"points must be one number or one for each of the {len(radii)} radii")
    rings = [_offsets(counts[index % len(counts)], one, square) for index, one in enumerate(radii)]
    channels = {math.prod(shape[2:]) for shape, _ in batch.kinds} or {1}
    if len(channels) > 1:
        raise ValueError(f"the images differ in channels: {sorted(channels)}")
    histograms, masks, parts = channels.pop() * cells[0] * cells[1], batch.masks(mask), []
    if histograms * sum(_bins(method, len(ring)) for ring in rings) > MAX_BINS:
        raise ValueError(f"the histogram would have over {MAX_BINS:,} bins; use 'uniform', or fewer cells")
    for ring in rings:
        bins = _bins(method, len(ring))
        part = np.zeros((len(batch), histograms * bins), np.int64)
        cost = batch.largest * (0.3 + 0.08 * len(ring))
        batch.call(isa.core.lbp_histogram, cost, workers, masks, ring, number, bins, cells, part)
        parts.append(_shares(part, bins) if normalize else part)
    return batch.unwrap(parts[0] if len(parts) == 1 else np.hstack(parts))


def _finite(images: Images) -> Batch:
    batch = values.numeric(images)
    if any(dtype.kind == "f" for _, dtype in batch.kinds):
        values.gains(batch)
    return batch


def _bins(method: str, points: int) -> int:
    return {"uniform": points + 2, "nri_uniform": points * (points - 1) + 3}.get(method, 1 << points)


def _shares(counts: Array, bins: int) -> Array:
    cells = counts.reshape(-1, bins)
    return np.reshape(cells / np.maximum(cells.sum(axis=1, keepdims=True), 1), counts.shape)


def _offsets(points: int, radius: float, square: bool) -> Array:
    points, radius = (
        arguments.whole(points, "points", 1, 32),
        arguments.number(radius, "radius", 0.001, MAX_RADIUS),
    )
    if square and (points, radius) != (8, 1):
        raise ValueError("the square code is 3x3, so it has 8 points at radius 1")
    return _ring(points, radius, bool(square))


@lru_cache(maxsize=64)
def _ring(points: int, radius: float, square: bool) -> Array:
    """Row and column of each sample, rounded as scikit-image rounds them."""
    turns = 2 * np.pi * np.arange(points) / points
    return np.asarray(radius * np.column_stack([-np.sin(turns), np.cos(turns)])).round(0 if square else 5)
