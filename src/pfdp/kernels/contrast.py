"""Local colour contrast: the pixels that learned templates are matched on."""

from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

from pfdp.array_types import ImageLike, Images
from pfdp.kernels.batch import Batch, channels_last
from pfdp.kernels.values import MAX_SIDE
from pfdp.runtime import isa

#: Levels of output for a difference as large as the mean lightness. Each spreads a throat over about +-30.
GAINS = np.array([300, 490, 820], np.int64)
#: At half size, the quality measures leave out 4 pixels at each border, and need some left between.
MIN_SIDE = 20
#: Nanoseconds for each value that is read, roughly.
_COST = 0.15


@overload
def local_contrast(image: ImageLike, *, workers: int | None = None) -> NDArray[np.uint8]: ...
@overload
def local_contrast(
    image: Sequence[ImageLike], *, workers: int | None = None
) -> NDArray[np.uint8] | list[NDArray[np.uint8]]: ...
def local_contrast(image: Images, *, workers: int | None = None) -> NDArray[np.uint8] | list[NDArray[np.uint8]]:
    """Measure how much lighter, redder and yellower each 2x2 block is than its surroundings.

    Differences are relative to the image's mean lightness, so more or less light changes little.
    The bytes are the same on every processor.

    Parameters
    ----------
    image : array_like
        uint8 RGB of at least 20 pixels a side, or a batch: a list of such images or an (N, H, W, 3) array.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray or list of numpy.ndarray
        uint8 (H // 2, W // 2, 3): lightness, redness and yellowness, each 128 where there is no difference.
        A batch is stacked, or is a list if its shapes differ.

    Raises
    ------
    ValueError
        If the image is not uint8 RGB, or a side is under 20 or over 1,048,576 pixels.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> image = np.full((64, 64, 3), 100, np.uint8)
    >>> image[32:34, 32:34] = 120  # a light grey spot
    >>> contrast = pfdp.local_contrast(image)
    >>> contrast[0, 0].tolist(), contrast[16, 16].tolist()
    ([128, 128, 128], [187, 128, 128])
    """
    batch = colour_batch(image)
    planes = batch.allocate(lambda shape: (3, shape[0] // 2, shape[1] // 2), np.uint8, np.empty)
    out = channels_last(planes)
    batch.call(isa.core.local_contrast, _COST * batch.largest, workers, GAINS, out)
    return batch.unwrap(out)


def colour_batch(images: Images) -> Batch:
    """Images that local contrast and the quality measures can read."""
    batch = Batch(images)
    for shape, dtype in batch.kinds:
        is_rgb = dtype == np.uint8 and shape[2:] == (3,)
        if not is_rgb or min(shape[:2]) < MIN_SIDE or max(shape) > MAX_SIDE:
            raise ValueError(f"expected uint8 RGB of {MIN_SIDE} to {MAX_SIDE:,} pixels a side, not {dtype} {shape}")
    return batch
