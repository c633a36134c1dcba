"""From a decoded image to upright sRGB pixels of the size that is wanted."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from pfdp.io.images import colour
from pfdp.io.images.canvas import is_small, packed
from pfdp.io.images.depth import eight_bit
from pfdp.io.images.photo import Photo
from pfdp.kernels.resize import resize_region

#: Models of format 1 were fitted on Pillow's resizing, and would change their answers with any other.
Resampler: TypeAlias = Literal["pfdp", "pillow"]
RESAMPLERS = ("pfdp", "pillow")

#: A JPEG is decoded at least this much larger than wanted, so that the final filter hides its blocky scaling.
_DRAFT_MARGIN = 1.4
#: For a search, a photo keeps a shorter side of at least this, on which the smallest subject that a finder looks for is
#: still 180 pixels wide. It lets a JPEG of 12 megapixels be decoded at a quarter of its size.
_SEARCH_SIDE = 720
#: Pillow first shrinks by a whole factor, to no less than this many times the size. Models of format 1 depend on it.
_PILLOW_REDUCING_GAP = 3

#: The EXIF orientation of pixels that are stored upright.
_AS_STORED = 1
#: What makes the pixels upright under each other orientation.
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
#: The orientations under which the stored rows are the upright columns.
_SIDEWAYS = (5, 6, 7, 8)


@dataclass(frozen=True, kw_only=True)
class Rendering:
    """The form in which pixels are wanted."""

    #: The upright height and width, or None for the image's own.
    size: tuple[int, int] | None = None
    #: Whether a large image may come smaller, in its own shape.
    for_search: bool = False
    gray: bool = False
    #: Whether a deep grey image's highest value becomes white.
    stretch: bool = False
    resampler: Resampler = "pfdp"
    #: Whether the caller will have to copy the pixels if they come read-only.
    writable: bool = False


class Reduction(NamedTuple):
    """How a JPEG was made smaller as it was decoded. Both are in Pillow's order, across before down."""

    stored_size: tuple[int, int]
    #: The part of the decoded pixels that the picture fills.
    box: tuple[float, float, float, float]


def reduce_while_decoding(jpeg: Image.Image, rendering: Rendering) -> Reduction | None:
    """Have an opened JPEG decoded at the smallest scale that still serves."""
    if rendering.size:
        height, width = _turned(rendering.size, _orientation(_exif(jpeg)))
        least_size = math.ceil(width * _DRAFT_MARGIN), math.ceil(height * _DRAFT_MARGIN)
    elif rendering.for_search:
        least_size = _SEARCH_SIDE, _SEARCH_SIDE
    else:
        return None
    stored_size = jpeg.size
    draft = jpeg.draft(None, least_size)
    if draft is None:
        return None
    _, box = draft
    return Reduction(stored_size, box)


def render(
    source: Image.Image,
    rendering: Rendering,
    *,
    header: bytes = b"",
    reduction: Reduction | None = None,
    canvas: NDArray[np.uint8] | None = None,
) -> Photo:
    """Resizing comes first, so that the colour and turning steps see few pixels.

    `header` is the start of the file. `canvas` is a view of the source's pixels, and the result never shares it.
    """
    exif = _exif(source)
    orientation = _orientation(exif)
    stored_width, stored_height = reduction.stored_size if reduction else source.size
    original = _turned((stored_height, stored_width), orientation)

    image = eight_bit(source, rendering.stretch)
    if image is not source:
        canvas = None
    conversion = colour.conversion_to_srgb(image.mode, source, header, exif)
    if image.mode == "CMYK":  # inks do not average as colours do, so they are converted before resizing
        image = conversion(image) if conversion else image.convert("RGB")
        conversion = None
    wanted_mode = "L" if rendering.gray else "RGB"
    only_resizing_is_left = conversion is None and orientation == _AS_STORED and image.mode == wanted_mode

    size = _size_before_turning(image, rendering, orientation)
    if size is None or size == (stored_height, stored_width):
        if only_resizing_is_left and rendering.writable and canvas is not None and is_small(canvas):
            return Photo(packed(canvas), original)
    elif rendering.resampler == "pillow":
        image = _resize_in_pillow(image, size, reduction)
    else:
        pixels = _resize_in_core(np.asarray(image) if canvas is None else canvas, size, reduction)
        if only_resizing_is_left:
            return Photo(pixels, original)
        image = Image.fromarray(pixels)

    if conversion:
        image = conversion(image)
    if orientation != _AS_STORED:
        image = image.transpose(_TO_UPRIGHT[orientation])
    if image.mode != wanted_mode:
        image = image.convert(wanted_mode)
    return Photo(np.asarray(image), original)


def _resize_in_pillow(image: Image.Image, size: tuple[int, int], reduction: Reduction | None) -> Image.Image:
    height, width = size
    box = reduction.box if reduction else None
    return image.resize((width, height), Image.Resampling.BICUBIC, box, reducing_gap=_PILLOW_REDUCING_GAP)


def _resize_in_core(pixels: NDArray[np.uint8], size: tuple[int, int], reduction: Reduction | None) -> NDArray[np.uint8]:
    if reduction is None:
        return resize_region(pixels, size)
    left, top, right, bottom = reduction.box
    return resize_region(pixels, size, (top, left, bottom, right))


def _size_before_turning(image: Image.Image, rendering: Rendering, orientation: int) -> tuple[int, int] | None:
    """The height and width to resize to, or None to leave the image as it is."""
    if rendering.size:
        return _turned(rendering.size, orientation)
    shrinking = min(image.size) // _SEARCH_SIDE
    if rendering.for_search and shrinking > 1:
        return image.height // shrinking, image.width // shrinking
    return None


def _turned(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    """The upright size from the stored one, or the stored from the upright."""
    height, width = size
    return (width, height) if orientation in _SIDEWAYS else (height, width)


def _exif(image: Image.Image) -> Image.Exif:
    try:
        exif = image.getexif()
        exif.get(ExifTags.Base.Orientation)  # tags are parsed when asked for
    except Exception:  # broken EXIF is common, and leaves the pixels as stored
        return Image.Exif()
    return exif


def _orientation(exif: Image.Exif) -> int:
    value = exif.get(ExifTags.Base.Orientation, _AS_STORED)
    return int(value) if value in _TO_UPRIGHT else _AS_STORED
