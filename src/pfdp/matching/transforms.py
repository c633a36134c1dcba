"""3x3 matrices that act on (x, y, 1), and images moved by them."""

import math

import numpy as np

from pfdp.array_types import Array, Shape
from pfdp.runtime import isa, pool

#: Nanoseconds for each value that a warp writes, roughly.
_WARP_COST = 2


def compose(second: Array, first: Array) -> Array:
    """``second @ first``, without BLAS, whose last digits differ between processors."""
    product: Array = (second[:, :, None] * first).sum(axis=1)
    return product


def inverse(matrix: Array) -> Array:
    """Without LAPACK, for the same reason."""
    adjugate = np.cross(matrix[[1, 2, 0]], matrix[[2, 0, 1]]).T
    inverted: Array = adjugate / (matrix[0] * adjugate[:, 0]).sum()
    return inverted


def scaling(old: Shape, new: Shape, gain: float = 1) -> Array:
    """From the points of an image to those of it resized. `gain` scales once more."""
    down, across = gain * new[0] / old[0], gain * new[1] / old[1]
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def turning(degrees: float, old: Shape, new: Shape) -> Array:
    """A turn that takes the centre of one shape to that of another."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y = (old[1] - 1) / 2, (old[0] - 1) / 2
    new_x, new_y = (new[1] - 1) / 2, (new[0] - 1) / 2
    return np.array(
        [[cosine, -sine, new_x - cosine * x + sine * y], [sine, cosine, new_y - sine * x - cosine * y], [0, 0, 1]]
    )


def warp_into(out: Array, image: Array, matrix: Array, fill: float | None, workers: int | None) -> None:
    """`matrix` takes the points of `out` to those of `image`. With no `fill`, the image's edges are repeated."""
    pool.call(isa.core.warp, [image], _WARP_COST * out.size, workers, (np.ascontiguousarray(matrix), fill, [out]))
