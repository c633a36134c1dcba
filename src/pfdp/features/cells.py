"""Colour and ridges in a grid of cells, as a model's features. They need nothing beyond the base install."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import ClassVar

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.base import Features
from pfdp.features.masking import painted_outside, usable_mask
from pfdp.features.texture import MAX_GRID, cell_names, grey
from pfdp.io.images.photo import Photo
from pfdp.kernels.filters import frangi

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

_RIDGE_SIGMAS = (1, 2, 4)
_RIDGE_KINDS = {"dark": True, "light": False}
#: In grey levels, the curvature that counts as a ridge. It is fixed, so that images can be compared.
_RIDGE_GAMMA = 8


def _cells(planes: Array, mask: Array | None, grid: int) -> Iterator[Array]:
    """The values (planes, pixels) of each cell, row by row. A cell outside the mask stands for the whole region."""
    inside = np.ones(planes.shape[1:], bool) if mask is None else mask
    row_edges, column_edges = (np.linspace(0, side, grid + 1).astype(int) for side in inside.shape)
    for row, column in product(range(grid), repeat=2):
        rows, columns = slice(*row_edges[row : row + 2]), slice(*column_edges[column : column + 2])
        values = planes[:, rows, columns].reshape(len(planes), -1).compress(inside[rows, columns].ravel(), axis=1)
        yield values if values.size else planes[:, inside]


def _colour_planes(pixels: Array) -> Array:
    """Each of `_COLOUR_PLANES`, in CIE Lab, from uint8 RGB."""
    shares = np.moveaxis(_LINEAR[pixels] @ _TO_XYZ.T, 2, 0).astype(np.float32)
    x, y, z = np.where(shares > _LAB_KNEE**3, np.cbrt(shares), shares / (3 * _LAB_KNEE**2) + 4 / 29)
    redness, yellowness = 500 * (x - y), 200 * (y - z)
    hue = np.arctan2(yellowness, redness + _GREY_CHROMA)
    return np.array([116 * y - 16, redness, yellowness, hue, np.hypot(redness, yellowness)]).round(_DECIMALS)


@dataclass(frozen=True)
class ColourCells(Features):
    """Five percentiles of lightness, redness, yellowness, hue and chroma in each cell."""

    kind: ClassVar = "colour-cells"
    grid: int = 4

    def __post_init__(self) -> None:
        arguments.whole(self.grid, "grid", 1, MAX_GRID)

    @cached_property
    def names(self) -> list[str]:
        parts = product(cell_names(self.grid), _COLOUR_PLANES, _PERCENTILES)
        return [f"{plane}{cell}: {percentile}%" for cell, plane, percentile in parts]

    def __call__(self, photo: Photo) -> Array:
        pixels, mask = photo.pixels, usable_mask(photo)
        if mask is None:  # a mask may leave too few pixels to pass any over
            pixels = pixels[::_COLOUR_STRIDE, ::_COLOUR_STRIDE]
        values = []
        for cell in _cells(_colour_planes(pixels), mask, self.grid):
            values.append(np.sort(cell)[:, _PERCENTILES * (cell.shape[1] - 1) // 100])
        return np.ravel(values)


@dataclass(frozen=True)
class RidgeCells(Features):
    """Frangi's measure of dark and of light lines at three widths: the roots of its mean and deviation in each cell."""

    kind: ClassVar = "ridge-cells"
    grid: int = 4

    def __post_init__(self) -> None:
        arguments.whole(self.grid, "grid", 1, MAX_GRID)

    @cached_property
    def names(self) -> list[str]:
        parts = product(cell_names(self.grid), ("mean", "deviation"), _RIDGE_KINDS, _RIDGE_SIGMAS)
        return [f"{kind} lines{cell}: {statistic} at sigma {sigma}" for cell, statistic, kind, sigma in parts]

    def __call__(self, photo: Photo) -> Array:
        mask = usable_mask(photo)
        image = painted_outside(grey(photo.pixels), mask)
        planes = [
            frangi(image, sigma, gamma=_RIDGE_GAMMA, black_ridges=dark, workers=1)
            for dark, sigma in product(_RIDGE_KINDS.values(), _RIDGE_SIGMAS)
        ]
        statistics = [(cell.mean(axis=1), cell.std(axis=1)) for cell in _cells(np.array(planes), mask, self.grid)]
        return np.asarray(np.sqrt(np.ravel(statistics)))
