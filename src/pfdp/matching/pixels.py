"""Brings a file, or an array of any depth and contrast, to the bytes that matching compares."""

import os
from collections.abc import Iterable
from typing import Any, TypeGuard

import numpy as np
from PIL import Image

from pfdp.array_types import Array, ImageLike
from pfdp.errors import ImageError
from pfdp.io.images.files import File
from pfdp.io.images.reading import Masked, read_as, read_photo
from pfdp.io.images.render import Rendering
from pfdp.kernels import values

#: A file as `read_image` takes it, or pixels of any real type.
type AnyImage = File | Masked | ImageLike

#: Bytes that span fewer levels are stretched, so that shrinking them does not round their detail away.
_NARROW = 64


def is_file(image: AnyImage) -> bool:
    """A Pillow image counts as one, since it may have a palette, an orientation and a profile.

    So does a `Masked` one, as `read_labelled` gives for some folders. Its mask is not used.
    """
    kinds = (str, os.PathLike, bytes, bytearray, memoryview, Image.Image, Masked)
    return isinstance(image, kinds) or hasattr(image, "read")


def is_batch(images: object) -> TypeGuard[Iterable[AnyImage]]:
    return isinstance(images, list | tuple) or (isinstance(images, np.ndarray) and images.ndim == 4)


def as_array(image: Any, *, full_range: bool = False) -> Array:
    """A file as RGB, or an array with its own values and channels, in a type that the core reads.

    With `full_range`, a deep file's contrast fills the bytes.
    """
    if is_file(image):
        return read_as(image, Rendering(full_range=full_range)).pixels
    batch = values.numeric(image)
    if not batch.single:
        raise ValueError("expected one image, (H, W) or (H, W, C); a batch is a list of images")
    array: Array = batch.images[0]
    if array.size == 0:
        raise ImageError(f"the image: an array of shape {array.shape} has no pixels")
    return array


def as_gray(array: Array) -> Array:
    if array.dtype == np.uint8 and array.shape[2:] == (3,):
        return read_photo(array, gray=True).pixels
    gray: Array = values.gray(array).images[0]
    return gray


def gray_bytes(image: Any) -> Array:
    """Grey, with its contrast filling the bytes where that would otherwise lose detail, and with contiguous rows."""
    gray = read_as(image, Rendering(gray=True, full_range=True)).pixels if is_file(image) else as_gray(as_array(image))
    if gray.dtype != np.uint8:
        return values.stretched(gray, *values.usual_range(gray))
    if np.ptp(values.sparse_sample(gray)) < _NARROW:
        gray = values.stretched(np.arange(256), int(gray.min()), int(gray.max()))[gray]
    return gray if gray.strides[1] == 1 else np.ascontiguousarray(gray)
