"""The colours in zones of the frame, as a model's features. They need nothing beyond the base install."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import ClassVar

import numpy as np

from pfdp.array_types import Array
from pfdp.features.base import Features
from pfdp.features.frame_zones import ZONE_NAMES, frame_zones
from pfdp.features.masking import usable_mask, values_within
from pfdp.io.images.photo import Photo

_COLOUR_PLANES = ("lightness", "redness", "yellowness", "hue", "chroma")
_PERCENTILES = np.array([5, 25, 50, 75, 95])
#: Percentiles need few pixels, so only one in this many is taken along each side.
_COLOUR_STRIDE = 2
#: From IEC 61966-2-1: each level of sRGB as linear light, and from there to XYZ as shares of the white point's.
_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
_TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_TO_XYZ /= _TO_XYZ.sum(axis=1, keepdims=True)
#: Below the cube of this, CIE Lab's cube root gives way to a straight line.
_LAB_KNEE = 6 / 29
#: Added to redness before the hue is taken, so that a grey, whose hue is only noise, gets 0.
_GREY_CHROMA = 2
#: Rounding to these gives a grey image no colour at all, where a fit would magnify the errors of arithmetic.
_DECIMALS = 3


def _colour_planes(pixels: Array) -> Array:
    """Each of `_COLOUR_PLANES`, in CIE Lab, from uint8 RGB."""
    shares = np.moveaxis(_LINEAR[pixels] @ _TO_XYZ.T, 2, 0).astype(np.float32)
    x, y, z = np.where(shares > _LAB_KNEE**3, np.cbrt(shares), shares / (3 * _LAB_KNEE**2) + 4 / 29)
    redness, yellowness = 500 * (x - y), 200 * (y - z)
    hue = np.arctan2(yellowness, redness + _GREY_CHROMA)
    return np.array([116 * y - 16, redness, yellowness, hue, np.hypot(redness, yellowness)]).round(_DECIMALS)


@dataclass(frozen=True)
class FrameColours(Features):
    """Five percentiles of lightness, redness, yellowness, hue and chroma in each of `frame_zones`."""

    kind: ClassVar = "frame-colours"

    @cached_property
    def names(self) -> list[str]:
        parts = product(ZONE_NAMES, _COLOUR_PLANES, _PERCENTILES)
        return [f"{plane} {zone}: {percentile}%" for zone, plane, percentile in parts]

    def __call__(self, photo: Photo) -> Array:
        sparse = np.s_[::_COLOUR_STRIDE, ::_COLOUR_STRIDE]
        pixels, mask = photo.pixels, usable_mask(photo)
        if mask is None or mask[sparse].any():  # a thin region may lie between the pixels that are taken
            pixels, mask = pixels[sparse], None if mask is None else mask[sparse]
        planes = _colour_planes(pixels)
        percentiles = []
        for boxes in frame_zones(*planes.shape[1:]).values():
            values = np.sort(values_within(planes, boxes, mask))
            percentiles.append(values[:, _PERCENTILES * (values.shape[1] - 1) // 100])
        return np.ravel(percentiles)
