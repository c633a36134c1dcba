"""Sliding-window colour-range matching."""

import sys
from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array, Box, ImageLike, Images, Pair
from pfdp.kernels.batch import Batch, channels_last
from pfdp.kernels.templates import Templates
from pfdp.runtime import isa

_EVERYWHERE = (0, 0, sys.maxsize, sys.maxsize)
_UINT8 = np.dtype(np.uint8)
#: Nanoseconds for one pixel and eight templates, roughly.
_COST = 0.1
#: Writing a map takes about this many times as long as counting.
_MAP_COST_FACTOR = 4


def count_matches(
    image: Images,
    templates: Templates,
    *,
    window: Pair = 2,
    roi: Sequence[int] | None = None,
    mask: Images | None = None,
    workers: int | None = None,
) -> NDArray[np.int64]:
    """Count, for each template, the windows whose pixels all lie inside its ranges.

    Parameters
    ----------
    image : array_like
        uint8 (H, W) or (H, W, C) with any strides, or a batch: a list of such images or an (N, H, W, C) array.
    templates : Templates
        T colour ranges, with as many channels as the image.
    window : int or (int, int), default 2
        The window's height and width, or one number for a square.
    roi : (int, int, int, int), optional
        Only windows wholly inside this box can match: (top, left, bottom, right), half open.
    mask : array_like, optional
        Only windows wholly inside this can match. It is (H, W) and non-zero inside.
        A batch may share one mask or have one for each image.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray
        int64 (T,) for one image, or (N, T) for a batch. Windows that overlap are each counted.

    Raises
    ------
    TypeError
        If the image is not uint8, or `templates` is not a `Templates`.
    ValueError
        If the channels or the mask's size differ from the image's, `roi` reaches outside the image,
        or the window does not fit.

    See Also
    --------
    match_map : Where those windows are.

    Examples
    --------
    A red square of 3x3 pixels holds four windows of 2x2.

    >>> import numpy as np, pfdp
    >>> image = np.zeros((8, 8, 3), np.uint8)
    >>> image[2:5, 2:5] = (200, 40, 40)
    >>> red = pfdp.Templates(low=[150, 0, 0], high=[255, 80, 80])
    >>> pfdp.count_matches(image, red).tolist()
    [4]
    >>> pfdp.count_matches([image, image // 2], red, window=1).tolist()
    [[9], [0]]
    """
    batch = Batch(image)
    size, region, cost = checked_search(batch, templates, window, roi)
    counts = np.zeros((len(batch.images), len(templates.low)), np.int64)
    masks = None if mask is None else batch.masks(mask)
    batch.call(isa.core.match, cost, workers, masks, region, templates.low, templates.high, size, counts, None)
    return counts[0] if batch.single else counts


@overload
def match_map(
    image: ImageLike,
    templates: Templates,
    *,
    window: Pair = 2,
    roi: Sequence[int] | None = None,
    mask: Images | None = None,
    workers: int | None = None,
) -> NDArray[np.bool_]: ...
@overload
def match_map(
    image: Sequence[ImageLike],
    templates: Templates,
    *,
    window: Pair = 2,
    roi: Sequence[int] | None = None,
    mask: Images | None = None,
    workers: int | None = None,
) -> NDArray[np.bool_] | list[NDArray[np.bool_]]: ...
def match_map(
    image: Images,
    templates: Templates,
    *,
    window: Pair = 2,
    roi: Sequence[int] | None = None,
    mask: Images | None = None,
    workers: int | None = None,
) -> NDArray[np.bool_] | list[NDArray[np.bool_]]:
    """Mark the windows that `count_matches` counts, each at its top-left pixel.

    Parameters
    ----------
    image : array_like
        uint8 (H, W) or (H, W, C) with any strides, or a batch: a list of such images or an (N, H, W, C) array.
    templates : Templates
        T colour ranges, with as many channels as the image.
    window : int or (int, int), default 2
        The window's height and width, or one number for a square.
    roi : (int, int, int, int), optional
        Only windows wholly inside this box can match: (top, left, bottom, right), half open.
    mask : array_like, optional
        Only windows wholly inside this can match. It is (H, W) and non-zero inside.
        A batch may share one mask or have one for each image.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray or list of numpy.ndarray
        bool (T, H - height + 1, W - width + 1), whatever the region and mask. A batch gives one for each image:
        stacked if their shapes are equal, or else as a list.

    Raises
    ------
    TypeError
        If the image is not uint8, or `templates` is not a `Templates`.
    ValueError
        If the channels or the mask's size differ from the image's, `roi` reaches outside the image,
        or the window does not fit.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> gray = np.zeros((3, 4), np.uint8)
    >>> gray[1:, 1:] = 200
    >>> pfdp.match_map(gray, pfdp.Templates([150], [255])).astype(int)
    array([[[0, 0, 0],
            [0, 1, 1]]])
    """
    batch = Batch(image)
    size, region, cost = checked_search(batch, templates, window, roi)
    height, width = size
    masks = batch.masks(mask)
    maps = batch.allocate(lambda shape: (len(templates), shape[0] - height + 1, shape[1] - width + 1), bool)
    if batch.single and _is_stored_by_column(batch.images[0]):
        # The core runs along the map's rows in memory, so it is fastest where the image lies the same way.
        count, rows, cols = maps[0].shape
        maps = [maps[0].reshape(count, cols, rows).transpose(0, 2, 1)]
    found = channels_last(maps)
    cost *= _MAP_COST_FACTOR
    batch.call(isa.core.match, cost, workers, masks, region, templates.low, templates.high, size, None, found)
    return batch.unwrap(maps)


def _is_stored_by_column(image: Array) -> bool:
    return abs(image.strides[0]) < abs(image.strides[1])


def checked_search(
    batch: Batch, templates: Templates, window: Pair, roi: Sequence[int] | None
) -> tuple[tuple[int, int], Box, float]:
    """The window, the region, and the nanoseconds that the largest image will take."""
    if not isinstance(templates, Templates):
        raise TypeError(f"templates must be pfdp.Templates, not {type(templates).__name__}")
    size = arguments.pair(window, "window")
    region = _EVERYWHERE if roi is None else arguments.box(roi, "roi")
    count, channels = templates.low.shape
    largest = 0
    for shape, dtype in batch.kinds:
        if dtype != _UINT8:
            raise TypeError(f"matching needs a uint8 image, not {dtype}; scale it to 0..255 and convert it")
        image_channels = shape[2] if len(shape) == 3 else 1
        if image_channels != channels:
            raise ValueError(f"the templates have {channels} channels, but the image has shape {shape}")
        rows, cols = shape[:2]
        if roi is not None:
            arguments.require_inside(region, shape, "roi")
            top, left, bottom, right = region
            rows, cols = bottom - top, right - left
        if size[0] > rows or size[1] > cols:
            arguments.require_window_fits(size, rows, cols)
        if rows * cols > largest:
            largest = rows * cols
    groups = (count + 7) // 8  # the core matches eight templates at once
    return size, region, largest * groups * _COST
