"""Stands in for the clinician who cuts the paper's patches of exudate."""

from collections.abc import Sequence

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.kernels.contrast import local_contrast
from pfdp.kernels.filters import gaussian
from pfdp.recipes.throat.rule import REGION

#: The paper has five patches of 13x13 pixels.
_PATCHES = 5
_SIDE = 13


def palest_patches(photos: Sequence[Photo]) -> list[Array]:
    """From photos spread evenly over the list."""
    step = max(len(photos) // _PATCHES, 1)
    return [_palest_patch(photo.pixels) for photo in photos[::step][:_PATCHES]]


def _palest_patch(image: Array) -> Array:
    """The pixels of the paper's region that are lightest and least red for their surroundings."""
    top, left, bottom, right = REGION
    contrast = gaussian(local_contrast(image), 2)[top // 2 : bottom // 2, left // 2 : right // 2]
    paleness = contrast[..., 0] - contrast[..., 1]
    row, col = np.unravel_index(paleness.argmax(), paleness.shape)
    patch_top = top + 2 * row - _SIDE // 2
    patch_left = left + 2 * col - _SIDE // 2
    return image[patch_top : patch_top + _SIDE, patch_left : patch_left + _SIDE]
