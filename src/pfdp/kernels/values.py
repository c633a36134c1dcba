"""Brings pixel values to the types and ranges that the floating-point kernels read."""

import math

import numpy as np

from pfdp.array_types import Array, Images
from pfdp.kernels.batch import Batch

# The core addresses a plane with 32-bit offsets.
MAX_PIXELS, MAX_SIDE = 2**29, 2**20
_READABLE = {np.dtype(name) for name in ("uint8", "uint16", "float32", "float64")}
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def numeric(images: Images) -> Batch:
    """Images as uint8, uint16, float32 or float64, with the same values."""
    batch = Batch(images)
    for shape, dtype in batch.kinds:
        if dtype.kind not in "buif":
            raise TypeError(f"an image must hold real numbers, not {dtype}")
        if shape[0] * shape[1] > MAX_PIXELS or max(shape) > MAX_SIDE:
            raise ValueError(
                f"{shape[0]}x{shape[1]} pixels is over the limit of {MAX_PIXELS:,}, or {MAX_SIDE:,} a side"
            )
    if all(dtype == np.uint8 for _, dtype in batch.kinds):
        return batch
    return batch.converted(_readable)


def gray(images: Images) -> Batch:
    """`numeric` images of one channel. RGB is turned to grey, and alpha is ignored."""
    batch = numeric(images)
    return batch if all(len(shape) == 2 for shape, _ in batch.kinds) else batch.converted(_to_gray)


def extremes(image: Array) -> tuple[float, float]:
    """Bounds on an image's values: an integer type's, or a float image's own, which must be finite."""
    if image.dtype.kind == "u":
        return 0, 256**image.itemsize - 1
    low, high = (float(image.min()), float(image.max())) if image.size else (0.0, 0.0)
    if not -1e30 <= low <= high <= 1e30:
        raise ValueError("the image holds NaN, infinity or values beyond 1e30; replace them first")
    return low, high


def gains(batch: Batch) -> Array:
    """For each image, a power of two that brings its values near 1 without rounding them."""
    sizes = [max(map(abs, extremes(image))) for image in batch.images]
    return np.array([2.0 ** -max(math.frexp(size)[1], -100) for size in sizes])


def _readable(image: Array) -> Array:
    native = image.dtype.newbyteorder("=")
    wanted = native if native in _READABLE else np.uint8 if native.kind == "b" else np.float64
    return image.astype(wanted, copy=not image.flags.aligned)


def _to_gray(image: Array) -> Array:
    if image.ndim == 2:
        return image
    if image.shape[-1] < 3:
        return image[..., :1] if image.ndim == 4 else image[..., 0]
    total = sum(image[..., channel] * weight for channel, weight in enumerate(_LUMA))
    grey = np.asarray(np.rint(total) if image.dtype.kind == "u" else total, image.dtype)
    return grey[..., None] if image.ndim == 4 else grey
