"""Measures of a photo's quality."""

import numpy as np
from PIL import Image

from pfdp.array_types import Array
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


def measure_quality(image: Array) -> dict[str, float]:
    """The measures that `Checks` limits, of a uint8 grey or RGB image at a model's size."""
    colour = image if image.ndim == 3 else np.broadcast_to(image[..., None], (*image.shape, 3))
    [checked] = colour_batch(colour).images
    measures = np.empty(len(MEASURES))
    isa.core.quality(checked, measures)
    return dict(zip(MEASURES, measures.tolist(), strict=True))


def layout_of(image: Array) -> Array:
    """The image as 8x8 grey values with a mean of 0 and a length of 1, so that a product is a correlation."""
    small = np.asarray(Image.fromarray(image).convert("L").resize((8, 8), Image.Resampling.BOX), float).ravel()
    return np.asarray((small - small.mean()) / (8 * small.std() or 1))
