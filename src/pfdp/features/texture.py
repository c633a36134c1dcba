"""KAZE descriptors and LBP histograms as a model's features."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import ClassVar

import numpy as np
from PIL import Image

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.base import MAX_VALUES, Features
from pfdp.io.images.photo import Photo
from pfdp.kernels import values
from pfdp.kernels.filters import gaussian
from pfdp.kernels.kaze import kaze
from pfdp.kernels.keypoints import Keypoints
from pfdp.kernels.lbp import lbp_histogram


def grey(pixels: Array) -> Array:
    if pixels.ndim == 3 and pixels.dtype == np.uint8:
        return np.asarray(Image.fromarray(pixels).convert("L"))
    image: Array = values.gray(pixels).images[0]
    return image


def _cells(grid: int) -> list[str]:
    return [f" at row {row}, column {col}" * (grid > 1) for row, col in product(range(1, grid + 1), repeat=2)]


@dataclass(frozen=True)
class KazeCells(Features):
    """Upright descriptors of `point_size` on a dense grid, averaged over `pooled` x `pooled` points in each cell."""

    kind: ClassVar = "kaze-cells"
    floats = True
    colour = False
    grid: int = 4
    pooled: int = 3
    point_size: float = 4

    def __post_init__(self) -> None:
        arguments.whole(self.grid, "grid", 1, 32)
        arguments.whole(self.pooled, "pooled", 1, 8)

    @cached_property
    def names(self) -> list[str]:
        return [f"KAZE{cell}: {index}" for cell in _cells(self.grid) for index in range(64)]

    def __call__(self, photo: Photo) -> Array:
        points = Keypoints.grid(photo.pixels.shape, self.grid * self.pooled, self.point_size)
        found = kaze(grey(photo.pixels), points=points, upright=True, value_range=255, workers=1)
        return np.ravel(found.descriptors.reshape(self.grid, self.pooled, self.grid, self.pooled, 64).mean(axis=(1, 3)))


@dataclass(frozen=True)
class KazeStrongest(Features):
    """The descriptors of the `count` strongest keypoints end to end, with zeros for those that are missing."""

    kind: ClassVar = "kaze-strongest"
    floats = True
    colour = False
    count: int = 32
    mirrored: bool = False

    def __post_init__(self) -> None:
        arguments.whole(self.count, "count", 1, 4096)

    @cached_property
    def names(self) -> list[str]:
        return [f"KAZE keypoint {rank + 1}: {index}" for rank in range(self.count) for index in range(64)]

    def __call__(self, photo: Photo) -> Array:
        image = grey(photo.pixels)[:, :: -1 if self.mirrored else 1]
        found = kaze(image, max_keypoints=self.count, value_range=255, workers=1).descriptors.ravel()
        return np.pad(found, (0, 64 * self.count - len(found)))


@dataclass(frozen=True)
class LbpCells(Features):
    """Each cell's share of every code, or with `root` its square root. `sigma` blurs the image first."""

    kind: ClassVar = "lbp-cells"
    floats = True
    radii: tuple[float, ...] = (1,)
    points: int = 8
    method: str = "nri_uniform"
    grid: int = 4
    square: bool = False
    colour: bool = False
    root: bool = True
    sigma: float = 0

    def __post_init__(self) -> None:
        arguments.whole(self.grid, "grid", 1, 32)
        arguments.whole(len(self.radii), "the number of radii", 1, 16)
        arguments.whole(math.prod(map(len, self._axes())), "the number of LBP values", 1, MAX_VALUES)

    def _axes(self) -> tuple[tuple[float, ...], list[str], list[str], range]:
        bins = len(lbp_histogram(np.zeros((3, 3), np.uint8), self.points, 1, self.method))
        return self.radii, [" red", " green", " blue"] if self.colour else [""], _cells(self.grid), range(bins)

    @cached_property
    def names(self) -> list[str]:
        return [f"LBP{hue}{cell}: radius {radius:g} code {code}" for radius, hue, cell, code in product(*self._axes())]

    def __call__(self, photo: Photo) -> Array:
        image = photo.pixels if self.colour else grey(photo.pixels)
        image = gaussian(image, self.sigma, workers=1) if self.sigma else image
        shares = lbp_histogram(
            image, self.points, self.radii, self.method, grid=self.grid, square=self.square, normalize=True, workers=1
        )
        return np.asarray(np.sqrt(shares) if self.root else shares)
