"""Finds a patch in an image by normalised correlation."""

from collections.abc import Sequence
from typing import Any, NamedTuple, overload

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array, Box, ImageLike
from pfdp.kernels import values
from pfdp.kernels.batch import Batch
from pfdp.matching.pixels import AnyImage, as_array, as_gray, is_batch
from pfdp.runtime import isa, pool

#: The core's `Place`.
_RECORD = np.dtype([("score", "f8"), ("top", "i4"), ("left", "i4")])
#: Within these, the core's sums are exact.
_MAX_SIDE, _MAX_PIXELS = 16_000, 2**24
_MAX_COUNT = 10_000
#: Nanoseconds, roughly: for each value of the image, and for each product of an exhaustive search.
_VALUE_COST, _PRODUCT_COST = 0.5, 0.02
#: If all but this share of the values at each end span under this share of their range, bytes would lose their detail.
_OUTLYING, _LEAST_SPAN = 0.01, 0.25


class Place(NamedTuple):
    """Where `find_patch` found a patch.

    Attributes
    ----------
    box : (int, int, int, int)
        (top, left, bottom, right), half open.
    score : float
        The normalised correlation, from -1 to 1. It is 0 where the patch or that part of the image is flat.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> image = np.random.default_rng(0).integers(0, 256, (60, 80), np.uint8)
    >>> pfdp.find_patch(image, image[10:30, 40:70])
    [Place(box=(10, 40, 30, 70), score=1.0)]
    """

    box: Box
    score: float


@overload
def find_patch(  # type: ignore[overload-overlap]  # a path is a sequence too
    image: AnyImage,
    patch: AnyImage,
    count: int = 1,
    *,
    mask: ImageLike | None = None,
    min_score: float = -1,
    exhaustive: bool = False,
    workers: int | None = None,
) -> list[Place]: ...
@overload
def find_patch(
    image: Sequence[AnyImage],
    patch: AnyImage,
    count: int = 1,
    *,
    mask: ImageLike | None = None,
    min_score: float = -1,
    exhaustive: bool = False,
    workers: int | None = None,
) -> list[list[Place]]: ...
def find_patch(
    image: AnyImage | Sequence[AnyImage],
    patch: AnyImage,
    count: int = 1,
    *,
    mask: ImageLike | None = None,
    min_score: float = -1,
    exhaustive: bool = False,
    workers: int | None = None,
) -> list[Place] | list[list[Place]]:
    """Find the places where an image looks most like a patch, whatever their brightness and contrast.

    The score is that of OpenCV's ``matchTemplate`` with ``TM_CCOEFF_NORMED``, on values stretched to 8 bits
    if they are deeper. The search runs from coarse to fine, so it scores only the promising places.
    The patch is neither turned nor scaled: `match_images` does that.

    Parameters
    ----------
    image : str, os.PathLike, bytes, binary file, PIL.Image.Image or array_like
        A file, or (H, W) or (H, W, C) of any real type. A batch is a list of those, or an (N, H, W, C) array.
    patch : str, os.PathLike, bytes, binary file, PIL.Image.Image or array_like
        With the image's channels, unless one of the two is grey: both are then compared in grey.
    count : int, default 1
        The most places to give, up to 10,000. Any two are over half of the patch apart, down or across.
    mask : array_like, optional
        The patch's height and width: only its pixels where this is not zero are compared.
    min_score : float, default -1
        Leave out places that score less. The others are the same as without it.
    exhaustive : bool, default False
        Score every place. That is slow, and needed only for a pattern that has no coarse structure at all.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    list of Place
        The best first. A batch gives such a list for each image.

    Raises
    ------
    ImageError
        If a file cannot be read, or an array has no pixels.
    ValueError
        If the patch does not fit the image or is over 16 megapixels, their channels differ, or the mask is empty.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> image = np.full((100, 200), 50, np.uint8)
    >>> image[20:30, 30:40], image[60:70, 150:160] = 250, 90
    >>> square = np.pad(np.ones((10, 10)), 3)
    >>> for place in pfdp.find_patch(image, square, count=5, min_score=0.9):
    ...     print(place.box, round(place.score, 2))
    (17, 27, 33, 43) 1.0
    (57, 147, 73, 163) 1.0
    """
    count = arguments.whole(count, "count", 1, _MAX_COUNT)
    least = arguments.number(min_score, "min_score", -1, 1)
    pattern = as_array(patch, full_range=True)
    inside = _checked_mask(pattern, mask)

    def search(one: Any, threads: int | None = 1) -> list[Place]:
        pixels, sought = _comparable(one, pattern)
        places = np.empty(count, _RECORD)
        found = np.zeros(1, np.intp)
        cost = pixels.size * (_PRODUCT_COST * pattern.shape[0] * pattern.shape[1] if exhaustive else _VALUE_COST)
        options = (sought, inside, count, least, bool(exhaustive), [places.view(np.uint8)], found)
        pool.call(isa.core.find_patch, [pixels], cost, threads, options)
        rows, cols = pattern.shape[:2]
        return [Place((top, left, top + rows, left + cols), score) for score, top, left in places[: found[0]].tolist()]

    if is_batch(image):
        return list(pool.stream(search, image, pool.thread_count(workers)))
    return search(image, workers)


def _checked_mask(patch: Array, mask: ImageLike | None) -> Array | None:
    rows, cols = patch.shape[:2]
    if max(rows, cols) > _MAX_SIDE or rows * cols > _MAX_PIXELS:
        raise ValueError(f"a {rows}x{cols} patch is over the limit of {_MAX_PIXELS:,} pixels, or {_MAX_SIDE:,} a side")
    if mask is None:
        return None
    mask = np.asarray(mask)
    if mask.shape[:2] != (rows, cols):
        raise ValueError(f"the mask must have the patch's height and width {(rows, cols)}, not {mask.shape}")
    inside = np.asarray(Batch(patch).masks(mask))
    if not inside.any():
        raise ValueError("the mask is zero everywhere, so there is nothing to compare")
    return inside


def _comparable(source: AnyImage, patch: Array) -> tuple[Array, Array]:
    """The image and the patch, as bytes with the same channels."""
    image = as_array(source, full_range=True)
    if patch.shape[0] > image.shape[0] or patch.shape[1] > image.shape[1]:
        raise ValueError(
            f"the {patch.shape[0]}x{patch.shape[1]} patch does not fit the {image.shape[0]}x{image.shape[1]} image"
        )
    if image.shape[2:] != patch.shape[2:]:
        if min(np.prod(image.shape[2:]), np.prod(patch.shape[2:])) > 1:
            raise ValueError(
                f"the image has {image.shape[2]} channels, but the patch has {patch.shape[2]}; "
                "to leave out what is transparent, give the alpha channel as the mask"
            )
        image, patch = as_gray(image), as_gray(patch)
    return _as_bytes(image), _as_bytes(patch)


def _as_bytes(pixels: Array) -> Array:
    if pixels.dtype == np.uint8:
        return pixels
    values.extremes(pixels)
    least, most = float(pixels.min()), float(pixels.max())
    low, high = np.quantile(values.sparse_sample(pixels), [_OUTLYING, 1 - _OUTLYING])
    if high - low < _LEAST_SPAN * (most - least):
        least, most = _without_lone_pixels(pixels, least, most)
    return values.stretched(pixels, least, most)


def _without_lone_pixels(pixels: Array, least: float, most: float) -> tuple[float, float]:
    """A narrower range if only hot or dead pixels lie outside it. A star or a spark has neighbours, and stays in."""
    if len(pixels) == 1:
        return least, most
    above, below = pixels[:-1], pixels[1:]
    low, high = float(np.maximum(above, below).min()), float(np.minimum(above, below).max())
    if low >= high:  # lone pixels are then all there is to see
        return least, most
    margin = (high - low) / 2
    return max(least, low - margin), min(most, high + margin)
