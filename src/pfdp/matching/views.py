"""An image's pyramid, and the keypoints of smaller and tilted views of it."""

import math
from typing import NamedTuple

import numpy as np

from pfdp.array_types import Array
from pfdp.kernels.kaze import kaze
from pfdp.kernels.keypoints import as_records
from pfdp.kernels.resize import resize_region
from pfdp.matching import transforms
from pfdp.matching.alignment import View
from pfdp.matching.pixels import AnyImage, gray_bytes

#: The pyramid's last level has at most this many pixels, unless it would grow too thin for a row of tiles.
_SMALLEST_AREA = 200 * 200
_THINNEST = 32
#: A view enlarges its image at most this much.
_MOST_ZOOM = 3
#: A view has a keypoint for this many pixels, up to a limit that keeps the search for neighbours short.
_PIXELS_PER_POINT = 100
_MOST_POINTS = 12_000
#: Nine levels of scale cost half as much as KAZE's usual sixteen, and the views make up the rest of the range.
_OCTAVES = _SUBLEVELS = 3


class Viewpoint(NamedTuple):
    #: The view has as many pixels as a square of this side, before any tilt.
    side: float
    #: It is squeezed by this factor, along the direction of `angle` in degrees.
    tilt: float = 1
    angle: float = 0


class Scene:
    """One image. It keeps each view that it has made."""

    def __init__(self, image: AnyImage) -> None:
        self.pyramid = [gray_bytes(image)]
        self.shape = self.pyramid[0].shape
        #: Of a square with as many pixels.
        self.side = math.sqrt(self.pyramid[0].size)
        self._views: dict[Viewpoint, View] = {}
        while self.pyramid[-1].size > _SMALLEST_AREA and min(self.pyramid[-1].shape) >= 2 * _THINNEST:
            rows, cols = (side // 2 for side in self.pyramid[-1].shape)
            self.pyramid.append(resize_region(self.pyramid[-1], (rows, cols), (0, 0, 2 * rows, 2 * cols)))

    def within_reach(self, viewpoint: Viewpoint) -> Viewpoint:
        return viewpoint._replace(side=min(viewpoint.side, _MOST_ZOOM * self.side))

    def has_view(self, viewpoint: Viewpoint) -> bool:
        return self.within_reach(viewpoint) in self._views

    def view(self, viewpoint: Viewpoint, workers: int = 1) -> View:
        viewpoint = self.within_reach(viewpoint)
        if viewpoint not in self._views:
            pixels, to_view = self._resized(viewpoint.side / self.side)
            count = min(math.ceil(pixels.size / viewpoint.tilt / _PIXELS_PER_POINT), _MOST_POINTS)
            if viewpoint.tilt != 1:
                pixels, tilting = _tilted(pixels, viewpoint)
                to_view = transforms.compose(tilting, to_view)
            points = kaze(pixels, max_keypoints=count, octaves=_OCTAVES, sublevels=_SUBLEVELS, workers=workers)
            self._views[viewpoint] = View(self.pyramid, as_records(points), points.descriptors, to_view)
        return self._views[viewpoint]

    def _resized(self, zoom: float) -> tuple[Array, Array]:
        """From the smallest level that is large enough. Gives the pixels, and the matrix to their points."""
        level = min(max(math.floor(-math.log2(zoom)), 0), len(self.pyramid) - 1)
        source = self.pyramid[level]
        rows, cols = (max(round(side * zoom), 1) for side in self.shape)
        return resize_region(source, (rows, cols)), transforms.scaling(source.shape, (rows, cols), 0.5**level)


def _tilted(pixels: Array, viewpoint: Viewpoint) -> tuple[Array, Array]:
    """How a plane looks from the side: turned, and then squeezed across (Morel and Yu 2009)."""
    rows, cols = pixels.shape
    cosine, sine = abs(math.cos(math.radians(viewpoint.angle))), abs(math.sin(math.radians(viewpoint.angle)))
    turned = np.empty((round(sine * cols + cosine * rows), round(cosine * cols + sine * rows)), np.uint8)
    transforms.warp_into(turned, pixels, transforms.turning(-viewpoint.angle, turned.shape, pixels.shape), None, 1)
    squeezed = resize_region(turned, (len(turned), math.ceil(turned.shape[1] / viewpoint.tilt)))
    turn = transforms.turning(viewpoint.angle, pixels.shape, turned.shape)
    return squeezed, transforms.compose(transforms.scaling(turned.shape, squeezed.shape), turn)
