"""Antialiased resizing."""

from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array, Box, ImageLike, Images, Pair
from pfdp.kernels.batch import Batch
from pfdp.kernels.values import MAX_SIDE
from pfdp.runtime import isa

#: Nanoseconds for each value that is read, and for each that is written, roughly.
_READ_COST, _WRITE_COST = 0.1, 0.2


@overload
def resize(
    image: ImageLike, size: Pair, roi: Sequence[int] | None = None, *, workers: int | None = None
) -> NDArray[np.uint8]: ...
@overload
def resize(
    image: Sequence[ImageLike], size: Pair, roi: Sequence[int] | None = None, *, workers: int | None = None
) -> NDArray[np.uint8] | list[NDArray[np.uint8]]: ...
def resize(
    image: Images, size: Pair, roi: Sequence[int] | None = None, *, workers: int | None = None
) -> NDArray[np.uint8] | list[NDArray[np.uint8]]:
    """Stretch an image to a size, with an antialiased bicubic filter.

    The bytes are the same on every processor, and within half a level of Pillow's ``BICUBIC`` on average.
    Every channel is treated alike, so a fourth is not taken for transparency.

    Parameters
    ----------
    image : array_like
        uint8 (H, W) or (H, W, C) with 1 to 4 channels and any strides, or a batch of such images.
    size : int or (int, int)
        The new height and width, or one number for a square.
    roi : (int, int, int, int), optional
        Resize only this part: (top, left, bottom, right), half open. No pixel outside it is read.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray
        uint8 of the new size, with the image's channels. A batch is stacked, unless its images differ in channels.

    Raises
    ------
    TypeError
        If the image is not uint8.
    ValueError
        If the image is empty, a side is over 1,048,576 pixels, or `roi` reaches outside the image.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> frame = np.full((1080, 1920, 3), 90, np.uint8)
    >>> pfdp.resize(frame, (180, 320)).shape
    (180, 320, 3)
    >>> pfdp.resize(frame[..., 0], 2, roi=(0, 0, 100, 100)).tolist()
    [[90, 90], [90, 90]]
    """
    batch = Batch(image)
    height, width = arguments.pair(size, "size")
    region = None if roi is None else arguments.box(roi, "roi")
    for shape, dtype in batch.kinds:
        if dtype != np.uint8:
            raise TypeError(f"resizing needs a uint8 image, not {dtype}; scale it to 0..255 and convert it")
        if 0 in shape:
            raise ValueError(f"an image of shape {shape} has no pixels to resize")
        if max(*shape, height, width) > MAX_SIDE:
            raise ValueError(f"cannot resize {shape} to {height}x{width}: a side is at most {MAX_SIDE:,} pixels")
        if region:
            arguments.require_inside(region, shape, "roi")
    if region:
        batch = _cropped(batch, region)
    resized = batch.allocate(lambda shape: (height, width, *shape[2:]), np.uint8, np.empty)
    cost = _READ_COST * batch.largest + _WRITE_COST * 3 * height * width
    batch.call(isa.core.resize, cost, workers, None, batch.outputs(resized))
    return batch.unwrap(resized)


def resize_region(image: Array, size: tuple[int, int], region: Sequence[float] | None = None) -> NDArray[np.uint8]:
    """`resize` on this thread and without checks, of a region whose edges may lie between pixels."""
    resized = np.empty((*size, *image.shape[2:]), np.uint8)
    resize_into(resized, image, region)
    return resized


def resize_into(out: Array, image: Array, region: Sequence[float] | None = None) -> None:
    """`resize_region` into a view with any strides, so that the result can be turned as it is written."""
    edges = None if region is None else np.array(region, np.float32)
    isa.core.resize(None, [image], edges, [out])


def _cropped(batch: Batch, region: Box) -> Batch:
    top, left, bottom, right = region
    if isinstance(batch.images, list):
        return batch.converted(lambda image: image[top:bottom, left:right])
    return batch.converted(lambda stack: stack[:, top:bottom, left:right])
