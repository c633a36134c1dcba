"""From a decoded image to upright sRGB pixels of the size that is wanted."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from PIL import ExifTags, Image

from pfdp.io.images import colour
from pfdp.io.images.photo import Photo
from pfdp.kernels.resize import resize_region

#: Models of format 1 were fitted on Pillow's resizing, and would change their answers with any other.
Resampler: TypeAlias = Literal["pfdp", "pillow"]
RESAMPLERS = ("pfdp", "pillow")

# A JPEG is decoded at least this much larger than wanted, so that the final filter hides its blocky scaling.
_DRAFT_MARGIN = 1.4
# For a search, a photo keeps a shorter side of at least this, on which the smallest subject that a finder looks for is
# still 180 pixels wide. It lets a JPEG of 12 megapixels be decoded at a quarter of its size.
_SEARCH_SIDE = 720
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, kw_only=True)
class Rendering:
    #: The upright height and width, or None for the image's own.
    size: tuple[int, int] | None = None
    #: Whether a large image may come smaller, in its own shape.
    for_search: bool = False
    gray: bool = False
    #: Whether a deep grey image's highest value becomes white.
    stretch: bool = False
    resampler: Resampler = "pfdp"


class Reduction(NamedTuple):
    """How a JPEG was made smaller as it was decoded. Both are in Pillow's order, across before down."""

    stored_size: tuple[int, int]
    #: The part of the decoded pixels that the picture fills.
    box: tuple[float, float, float, float]


def reduce_while_decoding(jpeg: Image.Image, rendering: Rendering) -> Reduction | None:
    if rendering.size:
        height, width = rendering.size[::-1] if _orientation(_exif(jpeg)) > 4 else rendering.size
        least = math.ceil(width * _DRAFT_MARGIN), math.ceil(height * _DRAFT_MARGIN)
    elif rendering.for_search:
        least = _SEARCH_SIDE, _SEARCH_SIDE
    else:
        return None
    stored_size = jpeg.size
    draft = jpeg.draft(None, least)
    return Reduction(stored_size, draft[1]) if draft else None


def render(source: Image.Image, header: bytes, rendering: Rendering, reduction: Reduction | None = None) -> Photo:
    """Resizing comes first, so that the colour and turning steps see few pixels."""
    exif = _exif(source)
    orientation = _orientation(exif)
    width, height = reduction.stored_size if reduction else source.size
    original = (width, height) if orientation > 4 else (height, width)
    image = colour.eight_bit(source, rendering.stretch)
    if image.mode == "CMYK":  # inks do not average as colours do
        image, source = colour.to_srgb(image, source, header, exif), Image.Image()
    conversion = colour.conversion_to_srgb(image.mode, source, header, exif)
    mode = "L" if rendering.gray else "RGB"

    size = _stored_size(image, rendering, orientation)
    if size and size != (height, width):
        box = reduction.box if reduction else None
        if rendering.resampler == "pillow":
            image = image.resize(size[::-1], Image.Resampling.BICUBIC, box, reducing_gap=3)
        else:
            pixels = resize_region(np.asarray(image), size, box and (box[1], box[0], box[3], box[2]))
            if conversion is None and orientation == 1 and image.mode == mode:
                return Photo(pixels, original)
            image = Image.fromarray(pixels)

    if conversion:
        image = conversion(image)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    return Photo(np.asarray(image if image.mode == mode else image.convert(mode)), original)


def _stored_size(image: Image.Image, rendering: Rendering, orientation: int) -> tuple[int, int] | None:
    """The height and width to resize to before turning, or None to leave the image as it is."""
    if rendering.size:
        return rendering.size[::-1] if orientation > 4 else rendering.size
    shrinking = min(image.size) // _SEARCH_SIDE
    if rendering.for_search and shrinking > 1:
        return image.height // shrinking, image.width // shrinking
    return None


def _exif(image: Image.Image) -> Image.Exif:
    try:
        exif = image.getexif()
        exif.get(ExifTags.Base.Orientation)  # tags are parsed when asked for
    except Exception:  # broken EXIF is common, and leaves the pixels as stored
        return Image.Exif()
    return exif


def _orientation(exif: Image.Exif) -> int:
    value = exif.get(ExifTags.Base.Orientation, 1)
    return int(value) if value in _UPRIGHT else 1
