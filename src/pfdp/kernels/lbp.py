"""Local binary patterns (Ojala et al. 2002), with scikit-image's conventions."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, get_args, overload

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.arguments import Border
from pfdp.array_types import Array, ImageLike, Images, Pair
from pfdp.kernels import values
from pfdp.kernels.batch import Batch
from pfdp.runtime import isa

#: The methods that give whole numbers, which a histogram can count.
type CodeMethod = Literal["default", "ror", "uniform", "nri_uniform"]
#: In the order of the core's `LbpMethod`.
type Method = CodeMethod | Literal["var"]
CODE_METHODS: tuple[CodeMethod, ...] = get_args(CodeMethod.__value__)
METHODS: tuple[Method, ...] = (*CODE_METHODS, "var")
type _Codes = NDArray[np.uint8 | np.uint16 | np.uint32]
type _Variances = NDArray[np.float32]

#: The core holds a code in 32 bits.
MAX_POINTS = 32
#: The samples' places are rounded to five decimals, as in scikit-image. With less, under three digits would be left.
_MIN_RADIUS = 0.001
#: Working memory holds twice this many rows, so a mistaken radius is refused.
MAX_RADIUS = 1000
#: One image's counts then take 128 MiB.
MAX_BINS = 2**24
#: Nanoseconds for each value, roughly: to compare one sample, and to count a code.
_SAMPLE_COST, _COUNT_COST = 0.08, 0.3


@overload
def lbp(
    gray: ImageLike,
    points: int = 8,
    radius: float = 1,
    method: CodeMethod = "default",
    *,
    square: bool = False,
    border: Border = "mirror",
    workers: int | None = None,
) -> _Codes: ...
@overload
def lbp(
    gray: ImageLike,
    points: int = 8,
    radius: float = 1,
    method: Literal["var"] = ...,
    *,
    square: bool = False,
    border: Border = "mirror",
    workers: int | None = None,
) -> _Variances: ...
@overload
def lbp(
    gray: Sequence[ImageLike],
    points: int = 8,
    radius: float = 1,
    method: CodeMethod = "default",
    *,
    square: bool = False,
    border: Border = "mirror",
    workers: int | None = None,
) -> _Codes | list[_Codes]: ...
@overload
def lbp(
    gray: Sequence[ImageLike],
    points: int = 8,
    radius: float = 1,
    method: Literal["var"] = ...,
    *,
    square: bool = False,
    border: Border = "mirror",
    workers: int | None = None,
) -> _Variances | list[_Variances]: ...
def lbp(
    gray: Images,
    points: int = 8,
    radius: float = 1,
    method: Method = "default",
    *,
    square: bool = False,
    border: Border = "mirror",
    workers: int | None = None,
) -> Array | list[Array]:
    """Give each pixel its local binary pattern, with scikit-image's conventions.

    Bit p is set where sample p is no less than the centre. The samples go anticlockwise from the right on a circle,
    and are interpolated bilinearly.

    Parameters
    ----------
    gray : array_like
        (H, W) or (H, W, C) of any real dtype, or a batch: a list of such images or an (N, H, W, C) array.
        Each channel is coded alone.
    points : int, default 8
        The number of samples, from 1 to 32.
    radius : float, default 1
        The circle's radius in pixels, up to 1000.
    method : {"default", "ror", "uniform", "nri_uniform", "var"}, default "default"
        What a pixel's value is:

        - "default": the bits as a number.
        - "ror": the least of that number's rotations.
        - "uniform": the number of ones, or ``points + 1`` if the ring changes more than twice.
        - "nri_uniform": one number for each uniform pattern, and one for all the rest.
        - "var": the variance of the samples.
    square : bool, default False
        Take the eight neighbours themselves for the samples. It needs 8 points at radius 1.
    border : {"mirror", "reflect", "nearest", "constant"}, default "mirror"
        As in `gaussian`. "constant" pads with zeros, as scikit-image does.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray or list of numpy.ndarray
        In the image's shape: the smallest unsigned type that holds the codes, or float32 for "var".
        A batch is stacked, or is a list if its shapes differ.

    Raises
    ------
    TypeError
        If the image does not hold real numbers, or an option has the wrong type.
    ValueError
        If the image holds NaN or infinity, the method is unknown, or an option is out of range.

    See Also
    --------
    lbp_histogram : Counts the codes without making their image.

    References
    ----------
    .. [1] Ojala et al. 2002.

    Examples
    --------
    Only the samples to the right (bit 0) and above (bit 2) reach the centre's level.

    >>> import numpy as np, pfdp
    >>> gray = np.array([[0, 9, 0], [0, 5, 9], [0, 0, 0]], np.uint8)
    >>> int(pfdp.lbp(gray, square=True)[1, 1])
    5
    >>> pfdp.lbp(gray, points=16, radius=2).dtype
    dtype('uint16')
    """
    batch = _finite(gray)
    method_code = arguments.choice(method, "method", METHODS)
    offsets = _offsets(points, radius, square)
    border_code = arguments.choice(border, "border", arguments.BORDERS)
    dtype = np.float32 if method == "var" else np.min_scalar_type(_bins(method, len(offsets)) - 1)
    out = batch.allocate(lambda shape: shape, dtype, np.empty)
    cost = batch.largest * _SAMPLE_COST * len(offsets)
    batch.call(isa.core.lbp, cost, workers, offsets, method_code, border_code, batch.outputs(out))
    return batch.unwrap(out)


@overload
def lbp_histogram(
    gray: Images,
    points: int | Iterable[int] = 8,
    radius: float | Iterable[float] = 1,
    method: CodeMethod = "uniform",
    *,
    grid: Pair = (1, 1),
    mask: Images | None = None,
    square: bool = False,
    normalize: Literal[False] = False,
    workers: int | None = None,
) -> NDArray[np.int64]: ...
@overload
def lbp_histogram(
    gray: Images,
    points: int | Iterable[int] = 8,
    radius: float | Iterable[float] = 1,
    method: CodeMethod = "uniform",
    *,
    grid: Pair = (1, 1),
    mask: Images | None = None,
    square: bool = False,
    normalize: Literal[True],
    workers: int | None = None,
) -> NDArray[np.float64]: ...
@overload
def lbp_histogram(
    gray: Images,
    points: int | Iterable[int] = 8,
    radius: float | Iterable[float] = 1,
    method: CodeMethod = "uniform",
    *,
    grid: Pair = (1, 1),
    mask: Images | None = None,
    square: bool = False,
    normalize: bool,
    workers: int | None = None,
) -> NDArray[np.int64 | np.float64]: ...
def lbp_histogram(
    gray: Images,
    points: int | Iterable[int] = 8,
    radius: float | Iterable[float] = 1,
    method: CodeMethod = "uniform",
    *,
    grid: Pair = (1, 1),
    mask: Images | None = None,
    square: bool = False,
    normalize: bool = False,
    workers: int | None = None,
) -> Array:
    """Count the codes of `lbp`, in each cell of a grid and at one or more radii.

    Only pixels whose samples all lie in the image are counted, so no padding enters.

    Parameters
    ----------
    gray : array_like
        (H, W) or (H, W, C) of any real dtype, or a batch: a list of such images or an (N, H, W, C) array.
        Each channel is coded alone.
    points : int or iterable of int, default 8
        The number of samples, from 1 to 32: one for all the radii, or one for each.
    radius : float or iterable of float, default 1
        One or more radii in pixels, up to 1000.
    method : {"default", "ror", "uniform", "nri_uniform"}, default "uniform"
        As in `lbp`. For P points, "uniform" has P + 2 bins, "nri_uniform" P (P - 1) + 3, and the others 2 ** P.
    grid : int or (int, int), default (1, 1)
        The rows and columns of cells, each of which has its own histogram.
    mask : array_like, optional
        (H, W): count only the pixels where it is not zero. A batch may share one or have one for each image.
    square : bool, default False
        Take the eight neighbours themselves for the samples. It needs 8 points at radius 1.
    normalize : bool, default False
        Make each cell's histogram sum to 1, or be all zeros if the cell is empty.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray
        One vector, ordered by radius, channel, cell and code; or a row for each image of a batch.
        It is int64, or float64 with `normalize`.

    Raises
    ------
    TypeError
        If the image does not hold real numbers, or an option has the wrong type.
    ValueError
        If the image holds NaN or infinity, the images differ in channels, the grid or mask does not fit,
        an option is out of range, or there would be over 2 ** 24 bins.

    References
    ----------
    .. [1] Ojala et al. 2002.

    Examples
    --------
    On a flat image, each of the 8x8 inner pixels has eight ones.

    >>> import numpy as np, pfdp
    >>> flat = np.full((10, 10), 50, np.uint8)
    >>> pfdp.lbp_histogram(flat).tolist()
    [0, 0, 0, 0, 0, 0, 0, 0, 64, 0]
    >>> pfdp.lbp_histogram(flat, points=(8, 16), radius=(1, 2), grid=2).shape  # 4 * (10 + 18)
    (112,)
    """
    batch = _finite(gray)
    method_code = arguments.choice(method, "a histogram's method", CODE_METHODS)
    cells = arguments.pair(grid, "grid")
    if cells != (1, 1):  # one cell fits even an empty image
        for shape, _ in batch.kinds:
            arguments.require_grid_fits(cells, shape)
    rings = _rings(points, radius, square)
    histograms = _channels(batch) * cells[0] * cells[1]
    masks = batch.masks(mask)
    if histograms * sum(_bins(method, len(ring)) for ring in rings) > MAX_BINS:
        raise ValueError(f"the histogram would have over {MAX_BINS:,} bins; use 'uniform', or fewer cells")
    parts = []
    for ring in rings:
        bins = _bins(method, len(ring))
        counts = np.zeros((len(batch), histograms * bins), np.int64)
        cost = batch.largest * (_COUNT_COST + _SAMPLE_COST * len(ring))
        batch.call(isa.core.lbp_histogram, cost, workers, masks, ring, method_code, bins, cells, counts)
        parts.append(_normalised(counts, bins) if normalize else counts)
    table = parts[0] if len(parts) == 1 else np.hstack(parts)
    return table[0] if batch.single else table


def _finite(images: Images) -> Batch:
    batch = values.numeric(images)
    if any(dtype.kind == "f" for _, dtype in batch.kinds):
        for image in batch.images:
            values.extremes(image)  # refuses NaN and infinity
    return batch


def _channels(batch: Batch) -> int:
    """The number that all the images share, or 1 for no images."""
    channels = {math.prod(shape[2:]) for shape, _ in batch.kinds}
    if len(channels) > 1:
        raise ValueError(f"the images differ in channels: {sorted(channels)}")
    return channels.pop() if channels else 1


def _bins(method: Method, points: int) -> int:
    return isa.core.lbp_bins(METHODS.index(method), points)


def _normalised(counts: Array, bins: int) -> Array:
    cells = counts.reshape(-1, bins)
    totals = np.maximum(cells.sum(axis=1, keepdims=True), 1)
    return np.reshape(cells / totals, counts.shape)


def _rings(points: int | Iterable[int], radius: float | Iterable[float], square: bool) -> list[Array]:
    """The samples' offsets at each radius."""
    radii = arguments.several(radius, "radius")
    counts = arguments.several(points, "points")
    if len(counts) == 1:
        counts *= len(radii)
    if len(counts) != len(radii):
        raise ValueError(f"points must be one number or one for each of the {len(radii)} radii")
    return [_offsets(counts[index], radii[index], square) for index in range(len(radii))]


def _offsets(points: int, radius: float, square: bool) -> Array:
    points = arguments.whole(points, "points", 1, MAX_POINTS)
    radius = arguments.number(radius, "radius", _MIN_RADIUS, MAX_RADIUS)
    if square and (points, radius) != (8, 1):
        raise ValueError("the square code is 3x3, so it has 8 points at radius 1")
    offsets = np.empty((points, 2))
    isa.core.lbp_ring(radius, bool(square), offsets)
    return offsets
