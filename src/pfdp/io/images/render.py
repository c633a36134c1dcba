"""From decoded pixels to upright sRGB of the size that is wanted."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pfdp.io.images.colour import Conversion
from pfdp.io.images.orientations import AS_STORED, STORED_VIEWS, turned
from pfdp.io.images.photo import Photo
from pfdp.kernels.resize import resize_into

#: Models of format 1 were fitted on Pillow's resizing, and would change their answers with any other.
type Resampler = Literal["pfdp", "pillow"]
RESAMPLERS = ("pfdp", "pillow")

#: For a search, a photo keeps a shorter side of at least this, on which the smallest subject that a finder looks for is
#: still 180 pixels wide. It lets a JPEG of 12 megapixels be decoded at a quarter of its size.
SEARCH_SIDE = 720
#: Pillow first shrinks by a whole factor, to no less than this many times the size. Models of format 1 depend on it.
_PILLOW_REDUCING_GAP = 3
#: Pixels that are taken from Pillow at a time, so that its two passing copies stay in the cache.
_BAND_PIXELS = 2**16


@dataclass(frozen=True, kw_only=True)
class Rendering:
    """The form in which pixels are wanted."""

    #: The upright height and width, or None for the image's own.
    size: tuple[int, int] | None = None
    #: Whether a large image may come smaller, in its own shape.
    for_search: bool = False
    gray: bool = False
    #: The bits that the samples of a 16-bit file use, or None to go by the file and its values.
    depth: int | None = None
    #: Whether a deep image's highest value becomes white.
    stretch: bool = False
    #: Whether its usual range of values spans black to white.
    full_range: bool = False
    resampler: Resampler = "pfdp"


class Stored(NamedTuple):
    """A picture as its file holds it, but in 8 bits and without transparency."""

    #: Grey or RGB.
    pixels: NDArray[np.uint8]
    #: Its height and width in the file.
    size: tuple[int, int]
    #: If it was made smaller as it was decoded, the box of `pixels` that it fills.
    region: tuple[float, float, float, float] | None = None
    orientation: int = AS_STORED
    #: What brings its colours to sRGB.
    conversion: Conversion | None = None


def render(stored: Stored, rendering: Rendering, name: str | None = None) -> Photo:
    """Resizing comes first, so that the colour steps see few pixels. Pixels that need no change are not copied."""
    pixels = _sized_and_upright(stored, rendering)
    is_grey = pixels.ndim == 2
    if stored.conversion or is_grey != rendering.gray:
        image = Image.fromarray(pixels)
        if stored.conversion:
            image = stored.conversion(image)
        if (image.mode == "L") != rendering.gray:
            image = image.convert("L" if rendering.gray else "RGB")
        pixels = pixels_of(image)
    return Photo(pixels, turned(stored.size, stored.orientation), name=name)


def pixels_of(image: Image.Image) -> NDArray[np.uint8]:
    """A writable copy of a grey or RGB image."""
    width, height = image.size
    pixels = np.empty((height, width) if image.mode == "L" else (height, width, 3), np.uint8)
    rows = max(_BAND_PIXELS // max(width, 1), 1)
    for top in range(0, height, rows):
        band = image if rows >= height else image.crop((0, top, width, min(top + rows, height)))
        pixels[top : top + rows] = np.asarray(band)
    return pixels


def _sized_and_upright(stored: Stored, rendering: Rendering) -> NDArray[np.uint8]:
    pixels, region = stored.pixels, stored.region
    size = _size_before_turning(stored, rendering)
    if size is None:
        size, region = pixels.shape[:2], None
    elif rendering.resampler == "pillow" and size != stored.size:
        pixels, region = _resize_in_pillow(pixels, size, region), None
    if size == pixels.shape[:2] and region is None and stored.orientation == AS_STORED:
        return pixels
    # At the pixels' own size, the filter copies them exactly.
    upright = np.empty(turned(size, stored.orientation) + pixels.shape[2:], np.uint8)
    resize_into(STORED_VIEWS[stored.orientation](upright), pixels, region)
    return upright


def _size_before_turning(stored: Stored, rendering: Rendering) -> tuple[int, int] | None:
    """The height and width to resize to, or None to leave the pixels as they were decoded."""
    if rendering.size:
        return turned(rendering.size, stored.orientation)
    height, width = stored.pixels.shape[:2]
    shrinking = min(height, width) // SEARCH_SIDE
    if rendering.for_search and shrinking > 1:
        return height // shrinking, width // shrinking
    return None


def _resize_in_pillow(
    pixels: NDArray[np.uint8], size: tuple[int, int], region: tuple[float, float, float, float] | None
) -> NDArray[np.uint8]:
    height, width = size
    top, left, bottom, right = region or (0, 0, *pixels.shape[:2])
    image = Image.fromarray(pixels).resize(
        (width, height), Image.Resampling.BICUBIC, (left, top, right, bottom), reducing_gap=_PILLOW_REDUCING_GAP
    )
    return pixels_of(image)
