"""What is kept of each image for the search: a small grey square, and its keypoints."""

import math

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.reading import Source, read_as, read_photo
from pfdp.io.images.render import Rendering
from pfdp.kernels.kaze import kaze
from pfdp.kernels.keypoints import RECORD, as_records
from pfdp.matching.alignment import View

#: With these, a print takes 36 kB. They were set by trial on crops of X-rays.
SIDE = 160
KEYPOINTS = 120
_OCTAVES, _SUBLEVELS = 3, 2
#: A descriptor's values lie within about a half of 0. They are kept as bytes, with 0 in the middle.
_BYTE_GAIN, _BYTE_ZERO = 250, 128
_IDENTITY = np.eye(3)
_FOR_PRINT = Rendering(for_search=True, gray=True)
#: A row or column whose levels span no more than this is plain.
_PLAIN = 3
#: A plain border is cut off if what is left has under this share of the area. A few of its pixels stay.
_WORTH_TRIMMING, _KEPT_BORDER = 0.7, 2


class Prints:
    """In a few large arrays, with room for `KEYPOINTS` of each image. One that was never added has none."""

    def __init__(self, count: int) -> None:
        self.squares = np.zeros((count, SIDE, SIDE), np.uint8)
        self.descriptors = np.zeros((count, KEYPOINTS, 64), np.uint8)
        self.counts = np.zeros(count, np.intp)
        self._points = np.zeros((count, KEYPOINTS), RECORD)

    def add(self, index: int, source: Source) -> None:
        square = self.squares[index]
        square[:] = _square_of(read_as(source, _FOR_PRINT).pixels)
        points = kaze(square, max_keypoints=KEYPOINTS, octaves=_OCTAVES, sublevels=_SUBLEVELS, workers=1)
        count = self.counts[index] = len(points)
        self._points[index, :count] = as_records(points)
        self.descriptors[index, :count] = (points.descriptors * _BYTE_GAIN + (_BYTE_ZERO + 0.5)).clip(1, 255)

    def view(self, index: int, mirrored: bool = False) -> View:
        square = self.squares[index]
        points = self._points[index, : self.counts[index]]
        descriptors = self.descriptors[index, : self.counts[index]]
        if not mirrored:
            return View([square], points, descriptors, _IDENTITY)
        points = points.copy()
        points["xy"][:, 0] = SIDE - 1 - points["xy"][:, 0]
        points["angle"] = (180 - points["angle"]) % 360
        return View([square[:, ::-1].copy()], points, mirror_descriptors(descriptors), _IDENTITY)


def _square_of(pixels: Array) -> Array:
    """Without a wide plain border, such as the ground of a cut-out or the bars of a screenshot."""
    square = _stretched(pixels)
    rows, cols = (np.flatnonzero(np.ptp(square, axis=axis) > _PLAIN) for axis in (1, 0))
    if len(rows) == 0 or len(cols) == 0 or np.ptp(rows) * np.ptp(cols) > _WORTH_TRIMMING * square.size:
        return square
    return _stretched(pixels[_span(rows, pixels.shape[0]), _span(cols, pixels.shape[1])])


def _stretched(pixels: Array) -> Array:
    return read_photo(pixels, SIDE, gray=True).pixels


def _span(lines: Array, length: int) -> slice:
    """The part of an image's side that some of its square's rows or columns stand for."""
    start, stop = max(int(lines[0]) - _KEPT_BORDER, 0), int(lines[-1]) + 1 + _KEPT_BORDER
    return slice(start * length // SIDE, math.ceil(stop * length / SIDE))


def mirror_descriptors(descriptors: Array) -> Array:
    """Nearly those of the mirror image: each row of the 4x4 cells is reversed, and so is the gradient along it."""
    cells = descriptors.view(np.uint32).reshape(-1, 4, 4)  # a cell's four bytes move as one
    mirrored = cells[:, :, ::-1].copy().reshape(-1, 16).view(np.uint8)
    mirrored[:, ::4] = -mirrored[:, ::4]  # as bytes wrap, this reflects them about the middle
    return mirrored
