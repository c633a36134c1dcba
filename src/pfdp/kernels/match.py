"""Sliding-window colour-range matching."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Box, Images, Pair
from pfdp.kernels.batch import Batch
from pfdp.kernels.templates import Templates
from pfdp.runtime import isa

_EVERYWHERE = (0, 0, sys.maxsize, sys.maxsize)
_UINT8 = np.dtype(np.uint8)
#: Nanoseconds for one pixel and eight templates, roughly.
_COST = 0.1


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

    `image` is uint8, (H, W) or (H, W, C), and gives (T,); a batch gives (N, T). `window` is one number or
    (height, width). `roi` is (top, left, bottom, right), half open. `mask` is (H, W) and non-zero inside;
    a batch may have one for each image. Only windows wholly inside both are counted.
    """
    batch = Batch(image)
    size, region, cost = _check(batch, templates, window, roi)
    counts = np.zeros((len(batch.images), len(templates.low)), np.int64)
    batch.call(
        isa.core.match,
        cost,
        workers,
        None if mask is None else batch.masks(mask),
        region,
        templates.low,
        templates.high,
        size,
        counts,
        None,
    )
    return counts[0] if batch.single else counts


def match_map(
    image: Images,
    templates: Templates,
    *,
    window: Pair = 2,
    roi: Sequence[int] | None = None,
    mask: Images | None = None,
    workers: int | None = None,
) -> Any:
    """Mark the windows that `count_matches` counts, each at its top-left pixel.

    Gives bool (T, H - height + 1, W - width + 1), whatever the region and mask. A batch gives one
    for each image: stacked if their shapes are equal, or else as a list.
    """
    batch = Batch(image)
    size, region, cost = _check(batch, templates, window, roi)
    masks = batch.masks(mask)
    maps = batch.allocate(lambda shape: (len(templates), shape[0] - size[0] + 1, shape[1] - size[1] + 1), bool)
    if batch.single and abs(batch.images[0].strides[0]) < abs(batch.images[0].strides[1]):
        count, rows, cols = maps[0].shape
        maps = [maps[0].reshape(count, cols, rows).transpose(0, 2, 1)]  # stored by column, as the image is
    found = [one.transpose(1, 2, 0) for one in maps] if isinstance(maps, list) else maps.transpose(0, 2, 3, 1)
    batch.call(isa.core.match, 4 * cost, workers, masks, region, templates.low, templates.high, size, None, found)
    return batch.unwrap(maps)


def _check(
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
        if (shape[2] if len(shape) == 3 else 1) != channels:
            raise ValueError(f"the templates have {channels} channels, but the image has shape {shape}")
        rows, cols = shape[:2]
        if roi is not None:
            arguments.require_inside(region, shape, "roi")
            rows, cols = region[2] - region[0], region[3] - region[1]
        if size[0] > rows or size[1] > cols:
            arguments.require_window_fits(size, rows, cols)
        if rows * cols > largest:
            largest = rows * cols
    return size, region, largest * ((count + 7) // 8) * _COST
