"""From pixels that are already in memory to the channels and the size that are wanted."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pfdp.errors import ImageError
from pfdp.io.images.frame import Frame, rgb_of
from pfdp.io.images.photo import Photo
from pfdp.io.images.pillow_images import stored_from
from pfdp.io.images.render import Rendering, Stored, render

#: What follows the height and the width in the shape of a grey, RGB or RGBA image.
_CHANNEL_SHAPES = ((), (1,), (3,), (4,))
#: The least RGBA pixel, read as a little-endian number, whose alpha is 255.
_LEAST_OPAQUE_PIXEL = 0xFF000000


def render_array(array: NDArray[np.uint8], rendering: Rendering) -> Photo:
    """An array that needs no change is not copied."""
    if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in _CHANNEL_SHAPES:
        raise ImageError(f"the image: expected uint8 grey, RGB or RGBA, not {array.dtype} {array.shape}")
    if array.size == 0:
        raise ImageError(f"the image: an array of shape {array.shape} has no pixels")

    original = array.shape[:2]
    if array.shape[2:] == (1,):
        array = array[..., 0]
    elif array.shape[2:] == (4,) and _is_opaque(array):
        array = array[..., :3]

    if rendering.for_search and array.ndim == 2:  # the core reads it three times over, without a copy
        array = np.broadcast_to(array[..., None], (*original, 3))
    if array.shape[2:] == (4,):
        return render(stored_from(Image.fromarray(array), rendering), rendering)
    if rendering.for_search:  # the core shrinks what it needs of it
        return Photo(array, original)
    return render(Stored(array, original), rendering)


def render_frame(frame: Frame, rendering: Rendering) -> Photo:
    """The core resizes a frame before it converts it, unless the resizing must be Pillow's."""
    size = rendering.size if rendering.size and rendering.resampler == "pfdp" else frame.size
    return replace(render_array(rgb_of(frame, size), rendering), original=frame.size)


def _is_opaque(rgba: NDArray[np.uint8]) -> bool:
    """As a camera's frames are. Whole pixels are several times quicker to go through than every fourth byte."""
    if rgba.strides[1:] == (4, 1):
        return bool(rgba.view("<u4").min() >= _LEAST_OPAQUE_PIXEL)
    return bool(rgba[..., 3].min() == 255)
