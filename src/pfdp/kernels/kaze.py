"""KAZE keypoints and descriptors (Alcantarilla et al. 2012), with OpenCV's conventions."""

import sys
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array, Images
from pfdp.kernels import values
from pfdp.kernels.batch import Batch
from pfdp.kernels.diffusion import BASE_SIGMA, Flow, level_times
from pfdp.kernels.keypoints import RECORD, Keypoints
from pfdp.runtime import isa

THRESHOLD = 0.001
# The response of float32 rounding errors on a flat or sloping area stays under this.
_NOISE = 1e-12


def kaze(
    gray: Images,
    *,
    threshold: float | None = None,
    max_keypoints: int | None = None,
    mask: Images | None = None,
    points: Keypoints | None = None,
    upright: bool = False,
    extended: bool = False,
    describe: bool = True,
    value_range: float | None = None,
    octaves: int = 4,
    sublevels: int = 4,
    conductivity: str = "g2",
    contrast: float | None = None,
    workers: int | None = None,
) -> Any:
    """Detect and describe keypoints. Gives `Keypoints`, strongest first; a batch gives a list of them.

    `threshold` is the least response, 0.001 by default. With `max_keypoints` and no threshold, the
    strongest points are kept however weak they are. `mask` keeps the points where it is not zero.
    With `points`, nothing is detected: those points are described, in their order, on every image.
    `upright` skips the orientation, `extended` gives 128 values in place of 64, and `describe=False` none.

    Responses are those of the image divided by `value_range`: by default 255 for uint8, 65535 for uint16
    and 1 for floats. The remaining options are those of `scale_space`.
    """
    batch = values.gray(gray)
    gains = np.array([1 / _range_of(image, value_range) for image in batch.images])
    flow = Flow.checked(conductivity, contrast, gains, level_times(octaves, sublevels))
    length = 0 if not describe else 128 if extended else 64
    most = sys.maxsize if max_keypoints is None else arguments.whole(max_keypoints, "max_keypoints", 1, 2**62)
    if threshold is None:
        # Weak points never displace those that the default finds, so the strongest N are the same N.
        least, firm = THRESHOLD if max_keypoints is None else _NOISE, THRESHOLD
    else:
        least = firm = max(arguments.number(threshold, "threshold", 0, 1e30), _NOISE)
    given = order = None
    if points is not None:
        if threshold is not None or max_keypoints is not None or mask is not None:
            raise ValueError("threshold, max_keypoints and mask choose among detected points, not given ones")
        given, order = _records(points, batch, len(flow.times), sublevels)
    elif len(flow.times) < 3:
        raise ValueError("detection needs at least 3 levels (octaves * sublevels)")
    cost = batch.largest * (flow.cost + 10) + 1500 * len(points or ())
    options = tuple(flow), sublevels, length, bool(upright), least, firm, most, given
    found = batch.call(isa.core.kaze, cost, workers, batch.masks(mask), *options)
    return batch.unwrap([_unpack(records, vectors, length, order, most) for records, vectors in found])


def _range_of(image: Array, value_range: float | None) -> float:
    low, high = values.extremes(image)
    if value_range is None and image.dtype.kind == "u":
        return high
    if value_range is not None:
        value_range = arguments.number(value_range, "value_range", max(-low, high, 1e-20) / 1e6, 1e30)
    elif not -2 <= low <= high <= 2:  # room for the overshoot of resampling
        raise ValueError(
            f"the image spans {low:g} to {high:g}, but unless it is uint8 or uint16 it should span 0 to 1; "
            "pass value_range, such as 255"
        )
    return value_range or 1


def _records(points: Keypoints, batch: Batch, levels: int, sublevels: int) -> tuple[Array, Array]:
    """The points as the core takes them, sorted by level, and the order that undoes that."""
    if not isinstance(points, Keypoints):
        raise TypeError(f"points must be pfdp.Keypoints(xy, size), not {type(points).__name__}")
    if not ((points.size > 0) & (points.size <= 1e5) & np.isfinite(points.angle)).all():
        raise ValueError("every point needs a size above 0 and at most 100000, and a finite angle")
    for shape, _ in batch.kinds:
        within = (points.xy >= -0.5) & (points.xy <= (shape[1], shape[0])) & (0 not in shape)
        for outside in points.xy[~within.all(axis=1)][:1].tolist():
            raise ValueError(f"the point at x, y = {outside} is outside the {shape[0]}x{shape[1]} image")
    exact = sublevels * np.log2(points.size / (2 * BASE_SIGMA))
    # Refinement leaves a detected point within one level of where it was found and described.
    level = np.where((points.level >= 0) & (abs(points.level - exact) < 1.001), points.level, np.rint(exact))
    records = np.empty(len(points), RECORD)
    records["xy"], records["size"], records["response"] = points.xy, points.size, points.response
    records["angle"] = np.where(points.angle == -1, -1, points.angle % 360)
    records["level"] = np.clip(level, 0, levels - 1)
    order = np.argsort(records["level"], kind="stable")
    return records[order], np.argsort(order)


def _unpack(points: bytes, descriptors: bytes, length: int, order: Array | None, most: int) -> Keypoints:
    records = np.frombuffer(points, RECORD)
    if order is None:
        order = np.argsort(-records["response"], kind="stable")[:most]
    vectors = np.frombuffer(descriptors, np.float32).reshape(len(records), length).take(order, axis=0)
    records = records.take(order)
    return Keypoints(records["xy"], records["size"], records["angle"], records["response"], records["level"], vectors)
