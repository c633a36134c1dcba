"""KAZE descriptors and LBP histograms as a model's features. They also take grey pixels, and floats from 0 to 255."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, ClassVar

import numpy as np
from PIL import Image

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.base import MAX_VALUES, Features
from pfdp.features.masking import painted_outside, usable_mask
from pfdp.io.images.photo import Photo
from pfdp.kernels import values
from pfdp.kernels.filters import gaussian
from pfdp.kernels.kaze import kaze
from pfdp.kernels.keypoints import Keypoints
from pfdp.kernels.lbp import CodeMethod, lbp_histogram

#: KAZE's M-SURF descriptor has four sums in each of 4x4 squares.
_DESCRIPTOR_LENGTH = 64
#: Limits on the work that a model file can ask for, far above what any recipe uses.
MAX_GRID = 32
_MAX_POOLED = 8
_MAX_KEYPOINTS = 4096
_MAX_RADII = 16


def grey(pixels: Array) -> Array:
    """One plane. uint8 is rounded as `read_image(gray=True)` rounds it."""
    if pixels.ndim == 3 and pixels.dtype == np.uint8:
        return np.asarray(Image.fromarray(pixels).convert("L"))
    image: Array = values.gray(pixels).images[0]
    return image


def cell_names(grid: int) -> list[str]:
    """What each cell adds to the name of a value, row by row."""
    if grid == 1:
        return [""]
    places = range(1, grid + 1)
    return [f" at row {row}, column {column}" for row, column in product(places, places)]


@dataclass(frozen=True)
class _Texture(Features):
    #: Whether only what lies inside a photo's mask is measured.
    uses_mask: bool = field(default=True, kw_only=True)

    def _mask(self, photo: Photo) -> Array | None:
        return usable_mask(photo) if self.uses_mask else None

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> Features:
        """A file without the key holds a model that was fitted on whole images, whatever masks they came with."""
        return super().from_json({"uses_mask": False, **data}, size)


@dataclass(frozen=True)
class KazeCells(_Texture):
    """Upright descriptors of `point_size` on a dense grid, averaged over `pooled` x `pooled` points in each cell.

    A point outside the mask counts as zeros.
    """

    kind: ClassVar = "kaze-cells"
    grid: int = 4
    pooled: int = 3
    point_size: float = 4

    def __post_init__(self) -> None:
        arguments.whole(self.grid, "grid", 1, MAX_GRID)
        arguments.whole(self.pooled, "pooled", 1, _MAX_POOLED)

    @cached_property
    def names(self) -> list[str]:
        return [f"KAZE{cell}: {index}" for cell, index in product(cell_names(self.grid), range(_DESCRIPTOR_LENGTH))]

    def __call__(self, photo: Photo) -> Array:
        mask = self._mask(photo)
        image = painted_outside(grey(photo.pixels), mask)
        points = Keypoints.grid(image.shape, self.grid * self.pooled, self.point_size)
        descriptors = kaze(image, points=points, upright=True, value_range=255, workers=1).descriptors
        if mask is not None:
            columns, rows = np.rint(points.xy).astype(int).T
            descriptors = descriptors * mask[rows, columns, None]
        by_cell = descriptors.reshape(self.grid, self.pooled, self.grid, self.pooled, _DESCRIPTOR_LENGTH)
        return np.ravel(by_cell.mean(axis=(1, 3)))


@dataclass(frozen=True)
class KazeStrongest(_Texture):
    """The descriptors of the `count` strongest keypoints end to end, with zeros for those that are missing."""

    kind: ClassVar = "kaze-strongest"
    count: int = 32
    mirrored: bool = False

    def __post_init__(self) -> None:
        arguments.whole(self.count, "count", 1, _MAX_KEYPOINTS)

    @cached_property
    def names(self) -> list[str]:
        ranks = range(1, self.count + 1)
        return [f"KAZE keypoint {rank}: {index}" for rank, index in product(ranks, range(_DESCRIPTOR_LENGTH))]

    def __call__(self, photo: Photo) -> Array:
        mask = self._mask(photo)
        image = painted_outside(grey(photo.pixels), mask)
        if self.mirrored:
            image = image[:, ::-1]
            mask = None if mask is None else mask[:, ::-1]
        found = kaze(image, mask=mask, max_keypoints=self.count, value_range=255, workers=1).descriptors.ravel()
        missing = self.count * _DESCRIPTOR_LENGTH - len(found)
        return np.pad(found, (0, missing))


@dataclass(frozen=True)
class LbpCells(_Texture):
    """Each cell's share of every code, or with `root` its square root.

    `colour` counts red, green and blue apart, and needs RGB pixels. `sigma` blurs the image first.
    """

    kind: ClassVar = "lbp-cells"
    radii: tuple[float, ...] = (1,)
    points: int = 8
    method: CodeMethod = "nri_uniform"
    grid: int = 4
    square: bool = False
    colour: bool = False
    root: bool = True
    sigma: float = 0

    def __post_init__(self) -> None:
        arguments.whole(self.grid, "grid", 1, MAX_GRID)
        arguments.whole(len(self.radii), "the number of radii", 1, _MAX_RADII)
        count = len(self.radii) * len(self._channel_names()) * self.grid**2 * self._code_count()
        arguments.whole(count, "the number of LBP values", 1, MAX_VALUES)

    def _channel_names(self) -> list[str]:
        return [" red", " green", " blue"] if self.colour else [""]

    def _code_count(self) -> int:
        """The kernel is asked, so that it also checks `points` and `method`."""
        return len(lbp_histogram(np.zeros((3, 3), np.uint8), self.points, 1, self.method))

    @cached_property
    def names(self) -> list[str]:
        parts = product(self.radii, self._channel_names(), cell_names(self.grid), range(self._code_count()))
        return [f"LBP{channel}{cell}: radius {radius:g} code {code}" for radius, channel, cell, code in parts]

    def __call__(self, photo: Photo) -> Array:
        mask = self._mask(photo)
        image = painted_outside(photo.pixels if self.colour else grey(photo.pixels), mask)
        if self.sigma:
            image = gaussian(image, self.sigma, workers=1)
        shares = lbp_histogram(
            image,
            self.points,
            self.radii,
            self.method,
            grid=self.grid,
            mask=mask,
            square=self.square,
            normalize=True,
            workers=1,
        )
        return np.asarray(np.sqrt(shares) if self.root else shares)
