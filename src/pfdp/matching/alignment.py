"""One attempt to align two images, from the keypoints of a view of each. The core does the work."""

from typing import Literal, NamedTuple

import numpy as np

from pfdp.array_types import Array
from pfdp.runtime import isa, pool

type Transform = Literal["homography", "affine", "similarity"]
#: How many each transform has, which is the core's `Motion`.
PARAMETERS: dict[Transform, int] = {"homography": 8, "affine": 6, "similarity": 4}

#: The core's `ALIGNMENT_SPOTS`, and its `Aligned`.
_SPOTS = 200
_RECORD = np.dtype(
    [
        ("matrix", "f8", (3, 3)),
        ("support", "f8"),
        ("share", "f8"),
        ("count", "i8"),
        ("points", "f8", (2 * _SPOTS, 2, 2)),
    ]
)
#: Nanoseconds for each spot, roughly.
_SPOT_COST = 7000


class View(NamedTuple):
    #: The full image in grey bytes with contiguous rows, and then any halvings of it.
    pyramid: list[Array]
    #: The view's keypoints, as the core's records.
    points: Array
    descriptors: Array
    #: The affine matrix from the points of the full image to those of the view.
    to_view: Array


class Aligned(NamedTuple):
    #: From the first image to the second, at any positive scale.
    matrix: Array
    #: The area that agrees, in tiles of 16x16 pixels. Where it is 0, the rest means nothing.
    support: float
    #: Of the places that were compared, those that agree.
    share: float
    #: (M, 2, 2): those places, in both images.
    points: Array


def align(
    first: View, second: View, transform: Transform, *, spots: int = _SPOTS, seed: int = 0, workers: int = 1
) -> Aligned:
    """`spots` is about how many places are compared."""
    record = np.zeros(1, _RECORD)
    options = (PARAMETERS[transform], min(spots, _SPOTS), seed, record.view(np.uint8))
    pool.call(isa.core.match_views, [(first, second)], _SPOT_COST * spots, workers, options)
    [found] = record
    points = found["points"][: found["count"]]
    return Aligned(found["matrix"].copy(), float(found["support"]), float(found["share"]), points.copy())
