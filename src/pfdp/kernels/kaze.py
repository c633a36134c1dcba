"""KAZE keypoints and descriptors (Alcantarilla et al. 2012), with OpenCV's conventions."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array, ImageLike, Images, Shape
from pfdp.kernels import values
from pfdp.kernels.batch import Batch
from pfdp.kernels.diffusion import BASE_SIGMA, Conductivity, Flow, level_times
from pfdp.kernels.keypoints import RECORD, UNKNOWN, Keypoints, as_records
from pfdp.runtime import isa

#: What the core takes for no threshold, and for no limit on the number of points.
_NO_THRESHOLD, _NO_LIMIT = -1.0, 0
#: A maximum over scale needs a level below it and a level above.
_FEWEST_LEVELS = 3
#: Any count up to this fits the core's 64-bit integers.
_MAX_KEYPOINTS = 2**62
#: Of a given point. Its samples' coordinates then fit 32 bits with room to spare.
_MAX_SIZE = 1e5
#: How far from 0 a float image may reach without `value_range`: 1, and room for the overshoot of resampling.
_UNIT_REACH = 2
#: An image divided by `value_range` stays under this, so that its responses, and their squares, fit float32.
_MAX_SCALED = 1e6
#: Stands for the largest value of a black image, so that 1 / `value_range` still fits float32.
_MIN_PEAK = 1e-20
#: Refinement leaves a detected point within one level of where it was found. The excess allows for rounding.
_LEVEL_TOLERANCE = 1.001
#: Nanoseconds, roughly: to search a pixel, and to describe a point.
_PIXEL_COST, _POINT_COST = 10, 1500


@overload
def kaze(
    gray: ImageLike,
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
    conductivity: Conductivity = "g2",
    contrast: float | None = None,
    workers: int | None = None,
) -> Keypoints: ...
@overload
def kaze(
    gray: Sequence[ImageLike],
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
    conductivity: Conductivity = "g2",
    contrast: float | None = None,
    workers: int | None = None,
) -> list[Keypoints]: ...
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
    conductivity: Conductivity = "g2",
    contrast: float | None = None,
    workers: int | None = None,
) -> Keypoints | list[Keypoints]:
    """Detect and describe KAZE keypoints, with OpenCV's conventions.

    Parameters
    ----------
    gray : array_like
        (H, W) of any real dtype, or a batch: a list of images or an (N, H, W, C) array. RGB is turned to grey.
        A type checker takes any array for one image, so give it a stack as ``list(stack)``.
    threshold : float, optional
        The least response. By default 0.001, or none with `max_keypoints`.
    max_keypoints : int, optional
        Keep only this many, the strongest. With no `threshold`, they are found however weak they are.
    mask : array_like, optional
        (H, W): keep the points where it is not zero. A batch may share one or have one for each image.
    points : Keypoints, optional
        Describe these points on every image, in their order, and detect nothing.
    upright : bool, default False
        Skip the orientation, and give every point an angle of 0.
    extended : bool, default False
        Give descriptors of 128 values in place of 64.
    describe : bool, default True
        With False, descriptors have no values.
    value_range : float, optional
        Responses are those of the image divided by this. By default it is 255 for uint8. For uint16 it is
        the white of the least depth that holds the values, of 8, 10, 12, 14 or 16 bits, as in `read_image`.
        For other types it is 1, and they must then stay near 0 to 1.
    octaves : int, default 4
        How many times the scale doubles, from 1 to 8.
    sublevels : int, default 4
        The levels in each octave, from 1 to 16.
    conductivity : {"g1", "g2", "weickert", "charbonnier", "constant"}, default "g2"
        As in `scale_space`.
    contrast : float, optional
        As in `scale_space`.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    Keypoints or list of Keypoints
        The points, strongest first, with their descriptors. A batch gives a list.

    Raises
    ------
    TypeError
        If the image does not hold real numbers, or `points` is not a `Keypoints`.
    ValueError
        If the image holds NaN or needs `value_range`, an option is out of range, a given point is outside the
        image, or `points` comes with `threshold`, `max_keypoints` or `mask`.

    References
    ----------
    .. [1] Alcantarilla et al. 2012.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> y, x = np.mgrid[:80, :100]
    >>> blob = np.exp(-((x - 60) ** 2 + (y - 40) ** 2) / 32)
    >>> found = pfdp.kaze(blob, max_keypoints=1)
    >>> found.xy.round().tolist(), found.descriptors.shape
    ([[60.0, 40.0]], (1, 64))

    Describe a grid of your own points.

    >>> pfdp.kaze(blob, points=pfdp.Keypoints.grid(blob.shape, 3, size=12), extended=True)
    <9 keypoints with descriptors of 128 values>
    """
    batch = values.gray(gray)
    gains = np.array([1 / _range_of(image, value_range) for image in batch.images])
    flow = Flow.checked(conductivity, contrast, gains, level_times(octaves, sublevels))
    length = _descriptor_length(describe, extended)
    most, least_response = _NO_LIMIT, _NO_THRESHOLD
    if max_keypoints is not None:
        most = arguments.whole(max_keypoints, "max_keypoints", 1, _MAX_KEYPOINTS)
    if threshold is not None:
        least_response = arguments.number(threshold, "threshold", 0, values.MAX_VALUE)
    cost = batch.largest * (flow.cost + _PIXEL_COST)

    given = order = None
    if points is not None:
        if threshold is not None or max_keypoints is not None or mask is not None:
            raise ValueError("threshold, max_keypoints and mask choose among detected points, not given ones")
        _check_points(points, batch)
        given, order = _records(points, len(flow.times), sublevels)
        cost += _POINT_COST * len(points)
    elif len(flow.times) < _FEWEST_LEVELS:
        raise ValueError(f"detection needs at least {_FEWEST_LEVELS} levels (octaves * sublevels)")

    options = (tuple(flow), sublevels, length, bool(upright), least_response, most, given)
    found = batch.call(isa.core.kaze, cost, workers, batch.masks(mask), *options)
    results = [_unpack(records, descriptors, length, order) for records, descriptors in found]
    return results[0] if batch.single else results


def _descriptor_length(describe: bool, extended: bool) -> int:
    if not describe:
        return 0
    return 128 if extended else 64


def _range_of(image: Array, value_range: float | None) -> float:
    """What an image is divided by."""
    low, high = values.extremes(image)
    if value_range is not None:
        peak = max(-low, high, _MIN_PEAK)
        return arguments.number(value_range, "value_range", peak / _MAX_SCALED, values.MAX_VALUE)
    if image.dtype.kind == "u":
        return values.white_of(image)
    if low < -_UNIT_REACH or high > _UNIT_REACH:
        raise ValueError(
            f"the image spans {low:g} to {high:g}, but unless it is uint8 or uint16 it should span 0 to 1; "
            "pass value_range, such as 255"
        )
    return 1


def _check_points(points: Keypoints, batch: Batch) -> None:
    if not isinstance(points, Keypoints):
        raise TypeError(f"points must be pfdp.Keypoints(xy, size), not {type(points).__name__}")
    usable = (points.size > 0) & (points.size <= _MAX_SIZE) & np.isfinite(points.angle)
    if not usable.all():
        raise ValueError(f"every point needs a size above 0 and at most {_MAX_SIZE:g}, and a finite angle")
    for shape, _ in batch.kinds:
        outside = _outside(points.xy, shape)
        if len(outside):
            raise ValueError(f"the point at x, y = {outside[0].tolist()} is outside the {shape[0]}x{shape[1]} image")


def _outside(xy: Array, shape: Shape) -> Array:
    """The points off an image, whether they count from its first pixel's centre or from its corner."""
    if 0 in shape:
        return xy
    rows, cols = shape[:2]
    within = (xy >= -0.5) & (xy <= (cols, rows))
    return xy[~within.all(axis=1)]


def _records(points: Keypoints, levels: int, sublevels: int) -> tuple[Array, Array]:
    """The points as the core takes them, sorted by level, and the order that undoes that."""
    level_of_size = sublevels * np.log2(points.size / (2 * BASE_SIGMA))
    # A detected point keeps the level where it was found and described, unless its size has been changed since.
    keeps_level = (points.level >= 0) & (abs(points.level - level_of_size) < _LEVEL_TOLERANCE)
    level = np.where(keeps_level, points.level, np.rint(level_of_size))
    records = as_records(points)
    records["angle"] = np.where(points.angle == UNKNOWN, UNKNOWN, points.angle % 360)
    records["level"] = np.clip(level, 0, levels - 1)
    order = np.argsort(records["level"], kind="stable")
    return records[order], np.argsort(order)


def _unpack(points: bytes, descriptors: bytes, length: int, order: Array | None) -> Keypoints:
    """One image's result from the core, in `order` if there is one."""
    records = np.frombuffer(points, RECORD)
    vectors = np.frombuffer(descriptors, np.float32).reshape(len(records), length)
    if order is None:
        order = np.arange(len(records))
    records = records.take(order)
    return Keypoints(
        xy=records["xy"],
        size=records["size"],
        angle=records["angle"],
        response=records["response"],
        level=records["level"],
        descriptors=vectors.take(order, axis=0),
    )
