"""The full samples of deep JPEG 2000 and TIFF files, where Pillow gives them shifted, or not at all."""

from dataclasses import replace
from typing import IO

import numpy as np
from PIL import Image

from pfdp.array_types import Array
from pfdp.errors import require
from pfdp.io.images.depth import eight_bits
from pfdp.io.images.render import Rendering
from pfdp.kernels.values import DEEPEST_BITS

#: Grey with alpha, and RGB with alpha.
_CHANNELS_WITH_ALPHA = (2, 4)


def jpeg_2000_grey(image: Image.Image, bits: int, rendering: Rendering) -> Image.Image:
    """In 8 bits. Pillow has shifted the samples up to 16."""
    samples = np.asarray(image) >> (DEEPEST_BITS - bits)
    return Image.fromarray(eight_bits(samples, rendering, _declared_white(bits)))


def jpeg_2000_colour(file: IO[bytes], bits: int, rendering: Rendering) -> Image.Image:
    """In 8 bits. Pillow rounds the brightest samples up to 256, which it stores as black."""
    samples = _decoded(file, "jpeg2k_decode", "reading this kind of deep JPEG 2000")
    if samples.ndim == 2 or samples.shape[2] not in _CHANNELS_WITH_ALPHA:
        return Image.fromarray(eight_bits(samples, rendering, _declared_white(bits)))
    shades = eight_bits(samples[..., :-1], rendering, _declared_white(bits))
    alpha = eight_bits(samples[..., -1], replace(rendering, depth=None), _declared_white(bits))
    return Image.fromarray(np.dstack([shades, alpha]))


def tiff_planes(file: IO[bytes]) -> Array:
    """RGB of 16 bits. Where the planes are stored apart and compressed, Pillow gives only each sample's high byte."""
    return np.dstack(list(_decoded(file, "tiff_decode", "reading a deep TIFF with compressed planes")[:3]))


def _decoded(file: IO[bytes], decoder: str, purpose: str) -> Array:
    decode = getattr(require("imagecodecs", "dicom", purpose), decoder)
    file.seek(0)
    return np.asarray(decode(file.read()))


def _declared_white(bits: int) -> int | None:
    """A header of 16 bits says nothing, since programs write any 16-bit array so."""
    return None if bits == DEEPEST_BITS else 2**bits - 1
