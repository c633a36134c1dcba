"""Measures of a photo's quality."""

import numpy as np
from PIL import Image

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.kernels.contrast import colour_batch
from pfdp.runtime import isa

#: In the order in which they are checked. It mirrors `core/screening/quality.pxi`.
MEASURES = (
    "brightness",
    "white",
    "colour",
    "tint",
    "clipped",
    "reddish",
    "purple",
    "focus",
    "contrast",
    "grain",
    "black",
    "clutter",
    "flesh",
    "glare",
)
#: Coarse enough that all photos of one subject agree. Saved models hold layouts of this size.
_LAYOUT_SIDE = 8


def measure_quality(image: Array) -> dict[str, float]:
    """The measures that `Checks` limits, of a uint8 grey or RGB image at a model's size."""
    if image.ndim != 3:
        image = np.broadcast_to(image[..., np.newaxis], (*image.shape, 3))
    [checked] = colour_batch(image).images
    measures = np.empty(len(MEASURES))
    isa.core.quality(checked, measures)
    return dict(zip(MEASURES, measures.tolist(), strict=True))


def quality_of(photo: Photo) -> dict[str, float]:
    """`measure_quality` of a prepared photo. A cut-out goes by its own pixels, however few they are."""
    if not photo.is_cut_out:
        return measure_quality(photo.pixels)
    own = photo.pixels[photo.pixels.any(axis=2)]
    repeated = np.resize(own, photo.pixels.shape)
    return measure_quality(repeated) | {"focus": 1.0, "contrast": 1.0}  # one tissue has neither edges nor range


def layout_of(image: Array) -> Array:
    """The image as 8x8 grey values with a mean of 0 and a length of 1, so that a product is a correlation."""
    thumbnail = Image.fromarray(image).convert("L").resize((_LAYOUT_SIDE, _LAYOUT_SIDE), Image.Resampling.BOX)
    levels = np.asarray(thumbnail, float).ravel()
    centred: Array = levels - levels.mean()
    length = _LAYOUT_SIDE * levels.std()
    if length == 0:  # a plain image
        return centred
    return np.asarray(centred / length)
