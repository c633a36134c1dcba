"""Decodes a JPEG at the smallest scale that serves, and refuses one that is damaged."""

import io
import math
import re

import numpy as np
import simplejpeg
from numpy.typing import NDArray
from PIL import Image

from pfdp.io.images import colour, orientations
from pfdp.io.images.jpeg.repair import repaired
from pfdp.io.images.jpeg.segments import Header, read_header
from pfdp.io.images.limits import require_within_limit
from pfdp.io.images.quiet import quietly
from pfdp.io.images.render import SEARCH_SIDE, Rendering, Stored

#: A JPEG is decoded at least this much larger than wanted, so that the final filter hides its blocky scaling.
_MARGIN = 1.4
#: The reductions that libjpeg makes quickly, the largest first.
_REDUCTIONS = (8, 4, 2)
#: Pillow's mode for each number of components, and simplejpeg's name for each mode.
_MODES = {1: "L", 3: "RGB", 4: "CMYK"}
_COLOUR_SPACES = {"L": "GRAY", "RGB": "RGB", "CMYK": "CMYK"}
#: The warnings of libjpeg's that a whole picture never causes.
_DAMAGE = re.compile("premature end of data|bad Huffman code|bad arithmetic code|instead of RST")
#: simplejpeg takes only the usual ways to subsample colour, and Adobe's known colour transforms.
_UNUSUAL = re.compile("subsampling|Adobe")


def read_jpeg(data: bytes, rendering: Rendering) -> Stored:
    header = read_header(data)
    stored_size = header.height, header.width
    require_within_limit(*stored_size)
    if header.components not in _MODES or 0 in stored_size:
        raise ValueError(f"it has {header.components} components of {header.height}x{header.width} pixels")
    mode = _MODES[header.components]

    orientation, space = orientations.AS_STORED, None
    if header.exif or header.xmp:
        with quietly():
            exif = _exif_in(header)
            orientation, space = orientations.orientation_in(exif), colour.marked_by_camera(exif)
    conversion = colour.conversion_to_srgb(mode, header.profile, space)

    if rendering.size is None and conversion is None and mode != "CMYK":
        # libjpeg gives either at once. Grey is then the file's own luma, and its colour is never decoded.
        mode = "L" if rendering.gray else "RGB"
    reduction = _reduction(stored_size, orientation, rendering)
    pixels = _whole_picture(data, header, mode, reduction)
    if mode == "CMYK":  # the inks are stored inverted
        inks = Image.frombytes("CMYK", pixels.shape[1::-1], pixels.tobytes(), "raw", "CMYK;I")
        pixels, conversion = np.array(colour.without_inks(inks, conversion)), None
    region = None if reduction == 1 else (0, 0, header.height / reduction, header.width / reduction)
    return Stored(pixels, stored_size, region, orientation, conversion)


def _exif_in(header: Header) -> Image.Exif:
    tags = Image.Image()
    tags.info.update(exif=header.exif, xmp=header.xmp)
    return orientations.exif_of(tags)


def _reduction(stored_size: tuple[int, int], orientation: int, rendering: Rendering) -> int:
    if rendering.size:
        height, width = orientations.turned(rendering.size, orientation)
        least_height, least_width = math.ceil(height * _MARGIN), math.ceil(width * _MARGIN)
    elif rendering.for_search:
        least_height = least_width = SEARCH_SIDE
    else:
        return 1
    most = min(stored_size[0] // least_height, stored_size[1] // least_width)
    for reduction in _REDUCTIONS:
        if reduction <= most:
            return reduction
    return 1


def _whole_picture(data: bytes, header: Header, mode: str, reduction: int) -> NDArray[np.uint8]:
    """Most files decode at the first attempt. The others are odd or damaged, and `repaired` tells which."""
    size = math.ceil(header.height / reduction), math.ceil(header.width / reduction)
    if header.is_regular:
        try:
            return _decode(data, mode, size, strict=True)
        except ValueError:
            pass

    repair = repaired(data)
    copies = repair.tidy, repair.altered
    try:
        pixels = _decode(repair.tidy, mode, size, strict=True)
    except ValueError as warning:
        if _DAMAGE.search(str(warning)):
            raise
        if _UNUSUAL.search(str(warning)):
            pixels, other = (_decode_in_pillow(copy, mode, reduction) for copy in copies)
        else:
            pixels, other = (_decode(copy, mode, size, strict=False) for copy in copies)
        is_whole = np.array_equal(pixels, other)
    else:
        is_whole = not repair.has_stray_zeros  # no byte was spare, so they went into the picture
    if not is_whole:
        raise ValueError("part of its compressed data is wiped or missing")
    return pixels


def _decode(data: bytes, mode: str, size: tuple[int, int], *, strict: bool) -> NDArray[np.uint8]:
    """With `strict`, a warning is a `ValueError` too."""
    pixels: NDArray[np.uint8] = simplejpeg.decode_jpeg(
        data, _COLOUR_SPACES[mode], min_height=size[0], min_width=size[1], strict=strict
    )
    if pixels.shape[:2] != size:
        raise ValueError("its headers disagree about its size")
    return pixels[..., 0] if mode == "L" else pixels


@quietly()
def _decode_in_pillow(data: bytes, mode: str, reduction: int) -> NDArray[np.uint8]:
    """The same as `_decode`, but with no warnings."""
    from PIL.JpegImagePlugin import JpegImageFile

    image = JpegImageFile(io.BytesIO(data))
    image.draft(mode, (image.width // reduction, image.height // reduction))
    pixels = np.array(image.convert(mode))
    return 255 - pixels if mode == "CMYK" else pixels
