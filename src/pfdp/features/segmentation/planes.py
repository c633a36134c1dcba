"""The planes that the pallor paper measures, and its three statistics of them."""

import numpy as np

from pfdp.array_types import Array
from pfdp.features.segmentation.steps import opencv
from pfdp.kernels.filters import frangi

#: The planes of `colour_planes`, and the columns of `statistics`.
COLOURS = ("red", "green", "blue", "hue", "saturation", "intensity", "L", "a", "b", "Y", "Cr", "Cb")
STATISTICS = ("maximum", "mean", "variance")

#: Half of the circle of hues, which has 256 steps.
_HALF_TURN = 128
#: It turns the sums of Sobel's kernel into a slope for each pixel.
_SOBEL_SCALE = 1 / 8
#: The scales of Frangi's filter: at this size, vessels are a few pixels wide at most.
_VESSEL_SIGMAS = (1, 2)


def colour_planes(pixels: Array) -> Array:
    """Each of `COLOURS`, from 0 to 1. Hue starts at cyan, so that the reds of flesh do not wrap round."""
    cv2 = opencv()
    channels = list(cv2.split(pixels))
    for conversion in (cv2.COLOR_RGB2HSV_FULL, cv2.COLOR_RGB2Lab, cv2.COLOR_RGB2YCrCb):
        channels += cv2.split(cv2.cvtColor(pixels, conversion))
    planes = np.array(channels)
    planes[COLOURS.index("hue")] += _HALF_TURN  # uint8 wraps
    return np.asarray(planes * np.float32(1 / 255))


def gradient(plane: Array) -> tuple[Array, Array]:
    """The slopes across and down."""
    cv2 = opencv()
    across = cv2.Sobel(plane, ddepth=-1, dx=1, dy=0, scale=_SOBEL_SCALE)
    down = cv2.Sobel(plane, ddepth=-1, dx=0, dy=1, scale=_SOBEL_SCALE)
    return across, down


def gradient_magnitude(plane: Array) -> Array:
    return np.asarray(opencv().magnitude(*gradient(plane)))


def vesselness(plane: Array) -> Array:
    return np.asarray(frangi(plane, _VESSEL_SIGMAS, workers=1))


def within(planes: Array, mask: Array) -> Array:
    """The values (planes, pixels) inside a mask. `compress` is faster than a boolean index."""
    return planes.reshape(len(planes), -1).compress(mask.ravel(), axis=1)


def statistics(planes: Array, mask: Array) -> Array:
    """A row of `STATISTICS` for each plane, inside a mask."""
    values = within(planes, mask)
    return np.column_stack([values.max(axis=1), values.mean(axis=1), values.var(axis=1)])
