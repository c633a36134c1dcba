"""From a mask, as people draw and save it, to the pixels that lie inside."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pfdp.array_types import Array
from pfdp.errors import ImageError
from pfdp.io.images.arrays import render_array
from pfdp.io.images.render import Rendering, Resampler

#: A mask may be drawn on a smaller copy of the photo, whose sides were rounded to whole pixels.
_PROPORTION_TOLERANCE = 0.03
#: Up to this many levels are labels on a background. More come from a soft edge or from JPEG. Set by trial.
_MOST_LABELS = 16


def as_picture(mask: Array) -> NDArray[np.uint8]:
    """White wherever the array is neither zero nor NaN."""
    inside = abs(mask) > 0 if mask.dtype.kind == "f" else mask != 0
    return np.asarray(inside * np.uint8(255))


def require_fit(drawing: NDArray[np.uint8], photo_size: tuple[int, int], name: str) -> None:
    height, width = drawing.shape[:2]
    photo_height, photo_width = photo_size
    if not math.isclose(height / width, photo_height / photo_width, rel_tol=_PROPORTION_TOLERANCE):
        raise ImageError(f"{name}: a mask of {(height, width)} pixels does not fit a photo of {photo_size}")


def region_in(drawing: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Where an RGB drawing is brighter than its background, in any channel."""
    levels = np.maximum(np.maximum(drawing[..., 0], drawing[..., 1]), drawing[..., 2])
    used = np.flatnonzero(Image.fromarray(levels).histogram())
    darkest, brightest = used[0], used[-1]
    if 1 < len(used) <= _MOST_LABELS:
        # Every label counts, even the darkest of as many as there can be.
        return np.asarray(levels > darkest + (brightest - darkest) // _MOST_LABELS)
    return np.asarray(levels > brightest // 2)


def resized(mask: NDArray[np.bool_], size: tuple[int, int], resampler: Resampler) -> NDArray[np.bool_]:
    """A new pixel is inside if more than half of it is."""
    rendering = Rendering(size=size, gray=True, resampler=resampler)
    return render_array(as_picture(mask), rendering).pixels > 255 // 2
