"""Memory of our own for Pillow to decode into, so that the core can read the pixels where they lie.

That saves a copy of each photo. It also leaves few large blocks to be freed after each one: an allocator hands such
blocks back to the system, and faulting them in again takes a third of the time for a small JPEG.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pfdp.io.images.formats import Format

#: Pillow keeps an RGB pixel in four bytes.
_PIXEL_BYTES = 4
#: A block of this size is used again and again. It holds 400x400 pixels. A larger canvas outweighs all else that is
#: allocated for its photo, and glibc then keeps the memory of its own accord. The size was set by counting page faults.
_SPARE_BYTES = 640 * 2**10
#: Blocks that no thread is using. They carry nothing from one photo to the next, and take 20 MB at most.
_spare_blocks: deque[NDArray[np.uint8]] = deque(maxlen=32)


@contextmanager
def canvas_for(image: Image.Image, file_format: Format) -> Iterator[NDArray[np.uint8] | None]:
    """The (H, W, 3) view in which an opened image's pixels will lie once it is decoded.

    It is None for all but RGB JPEG and PNG. Neither the view nor the image may be used after the `with` block.
    """
    if image.mode != "RGB" or file_format not in (Format.JPEG, Format.PNG):
        yield None
        return
    # A decoder may stop short of the last row, so a canvas starts black, as Pillow's own does.
    size = image.height * image.width * _PIXEL_BYTES
    if size > _SPARE_BYTES:
        yield _attach(np.zeros(size, np.uint8), image)
        return
    try:
        block = _spare_blocks.pop()
    except IndexError:
        block = np.empty(_SPARE_BYTES, np.uint8)
    try:
        block[:size] = 0
        yield _attach(block[:size], image)
    finally:
        _spare_blocks.append(block)


def is_small(canvas: NDArray[np.uint8]) -> bool:
    """Whether two short-lived copies of it would cost more, in page faults, than one slower copy by `packed`."""
    return canvas[..., 0].size * _PIXEL_BYTES <= _SPARE_BYTES


def packed(canvas: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A contiguous copy. NumPy is several times slower if it is left to copy three bytes at a time."""
    pixels = np.empty(canvas.shape, np.uint8)
    for channel in range(3):
        pixels[..., channel] = canvas[..., channel]
    return pixels


def _attach(memory: NDArray[np.uint8], image: Image.Image) -> NDArray[np.uint8]:
    # As `Image.frombuffer` does, which shares memory for RGBX but not for RGB. The rows have no gaps and run downwards.
    image.im = Image.core.map_buffer(memory, image.size, "raw", 0, ("RGB", 0, 1))  # type: ignore[attr-defined]
    return memory.reshape(image.height, image.width, _PIXEL_BYTES)[..., :3]
