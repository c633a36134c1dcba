"""Brings pixel values to the types and ranges that the floating-point kernels read."""

import math

import numpy as np

from pfdp.array_types import Array, Images, Shape
from pfdp.kernels.batch import Batch

#: The core addresses a plane with 32-bit offsets.
MAX_PIXELS = 2**29
#: The core sums a row in 32 bits.
MAX_SIDE = 2**20
#: The largest size of a value or a float option. It leaves room for sums below float32's limit of 3e38.
MAX_VALUE = 1e30
#: The least option that is above zero. It keeps clear of float32's subnormal numbers, from 1e-38 down.
MIN_POSITIVE = 1e-30
#: A gain is at most 2 to this power, so that it and its inverse both fit float32.
_MAX_GAIN_EXPONENT = 100
#: The depths that a 16-bit image is taken to have. Sensors have an even number of bits, so a picture keeps its
#: brightness as long as its highest value is over a quarter of white.
_DEPTHS = (8, 10, 12, 14, 16)
DEEPEST_BITS = _DEPTHS[-1]
#: What turns 8 bits into 16, with 255 as 65535.
_WIDENING = 257
#: A sparse sample has about this many pixels down and across, and this share at each end may be outliers.
_SAMPLES_ACROSS = 64
_OUTLYING = 0.005
_READABLE = {np.dtype(name) for name in ("uint8", "uint16", "float32", "float64")}
#: The weights of red, green and blue in grey, from ITU-R BT.601, as in OpenCV and Pillow.
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def numeric(images: Images) -> Batch:
    """Images as uint8, uint16, float32 or float64, with the same values."""
    batch = Batch(images)
    for shape, dtype in batch.kinds:
        if dtype.kind not in "buif":
            raise TypeError(f"an image must hold real numbers, not {dtype}")
        require_addressable(shape)
    if all(dtype == np.uint8 for _, dtype in batch.kinds):
        return batch
    return batch.converted(readable)


def require_addressable(shape: Shape) -> None:
    if shape[0] * shape[1] > MAX_PIXELS or max(shape) > MAX_SIDE:
        raise ValueError(f"{shape[0]}x{shape[1]} pixels is over the limit of {MAX_PIXELS:,}, or {MAX_SIDE:,} a side")


def gray(images: Images) -> Batch:
    """`numeric` images of one channel. RGB is turned to grey, and alpha is ignored."""
    batch = numeric(images)
    if all(len(shape) == 2 for shape, _ in batch.kinds):
        return batch
    return batch.converted(_to_gray)


def extremes(image: Array, name: str = "the image") -> tuple[float, float]:
    """Bounds on an image's values: an integer type's, or a float image's own, which must be finite."""
    if image.dtype.kind == "u":
        return 0, 256**image.itemsize - 1
    if image.size == 0:
        return 0.0, 0.0
    low, high = float(image.min()), float(image.max())
    if not -MAX_VALUE <= low <= high <= MAX_VALUE:
        raise ValueError(f"{name} holds NaN, infinity or values beyond 1e30; replace them first")
    return low, high


def white_of(image: Array) -> int:
    """The value of white in an integer image whose depth nothing states: the least depth that holds its values."""
    if image.dtype == np.uint8:
        return 255
    highest = int(image.max(initial=0))
    deepest_white: int = 2**DEEPEST_BITS - 1
    white: int = min((2**bits - 1 for bits in _DEPTHS if highest < 2**bits), default=deepest_white)
    if white < deepest_white and highest % _WIDENING == 0 and not (image % _WIDENING).any():
        return deepest_white  # a dark 8-bit picture that was widened
    return white


def sparse_sample(image: Array) -> Array:
    """A view of a few thousand evenly spaced pixels."""
    down, across = (max(side // _SAMPLES_ACROSS, 1) for side in image.shape[:2])
    return image[::down, ::across]


def usual_range(image: Array) -> tuple[float, float]:
    """The least and the greatest value, but for those far outside the range of nearly all, such as hot pixels."""
    extremes(image)
    least, most = float(image.min()), float(image.max())
    samples = np.sort(sparse_sample(image), axis=None)
    outlying = int(_OUTLYING * len(samples))
    low, high = float(samples[outlying]), float(samples[-1 - outlying])
    if low == high:  # a few marks on a plain ground are then all there is to see
        return least, most
    margin = (high - low) / 2
    return max(least, low - margin), min(most, high + margin)


def stretched(image: Array, black: float, white: float) -> Array:
    """uint8, from 0 at `black` to 255 at `white`."""
    levels = np.subtract(image, black, dtype=np.result_type(image, np.float32))
    levels *= 255 / (white - black) if white > black else 0
    levels += 0.5
    shades: Array = levels.clip(0, 255, out=levels).astype(np.uint8)
    return shades


def gains(batch: Batch) -> Array:
    """For each image, a power of two that brings its values near 1 without rounding them."""
    return np.array([_gain(image) for image in batch.images])


def _gain(image: Array) -> float:
    low, high = extremes(image)
    _, exponent = math.frexp(max(abs(low), abs(high)))
    return 2.0 ** min(-exponent, _MAX_GAIN_EXPONENT)


def readable(image: Array) -> Array:
    """The same values, in a type that the core reads."""
    native = image.dtype.newbyteorder("=")
    if native in _READABLE:
        return image.astype(native, copy=not image.flags.aligned)
    return image.astype(np.uint8 if native.kind == "b" else np.float64)


def _to_gray(image: Array) -> Array:
    """Of one image, or of a stack, which keeps an axis for its one channel."""
    if image.ndim == 2:
        return image
    if image.shape[-1] < 3:
        grey = image[..., 0]
    else:
        luma = sum(image[..., channel] * weight for channel, weight in enumerate(_LUMA))
        if image.dtype.kind == "u":
            luma = np.rint(luma)
        grey = np.asarray(luma, image.dtype)
    return grey[..., None] if image.ndim == 4 else grey
