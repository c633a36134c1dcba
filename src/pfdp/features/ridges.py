"""Frangi's measure of ridges in a grid of cells, as a model's features."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from typing import ClassVar

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.base import Features
from pfdp.features.masking import painted_outside, usable_mask, values_within
from pfdp.features.texture import MAX_GRID, cell_names, grey
from pfdp.io.images.photo import Photo
from pfdp.kernels.filters import frangi

_SIGMAS = (1, 2, 4)
_KINDS = {"dark": True, "light": False}
#: In grey levels, the curvature that counts as a ridge. It is fixed, so that images can be compared.
_GAMMA = 8


@dataclass(frozen=True)
class RidgeCells(Features):
    """Frangi's measure of dark and of light lines at three widths: the roots of its mean and deviation in each cell."""

    kind: ClassVar = "ridge-cells"
    grid: int = 4

    def __post_init__(self) -> None:
        arguments.whole(self.grid, "grid", 1, MAX_GRID)

    @cached_property
    def names(self) -> list[str]:
        parts = product(cell_names(self.grid), ("mean", "deviation"), _KINDS, _SIGMAS)
        return [f"{kind} lines{cell}: {statistic} at sigma {sigma}" for cell, statistic, kind, sigma in parts]

    def __call__(self, photo: Photo) -> Array:
        mask = usable_mask(photo)
        image = painted_outside(grey(photo.pixels), mask)
        planes = np.array(
            [
                frangi(image, sigma, gamma=_GAMMA, black_ridges=dark, workers=1)
                for dark, sigma in product(_KINDS.values(), _SIGMAS)
            ]
        )
        row_edges, column_edges = (np.linspace(0, side, self.grid + 1).astype(int).tolist() for side in image.shape)
        statistics = []
        for (top, bottom), (left, right) in product(pairwise(row_edges), pairwise(column_edges)):
            values = values_within(planes, [(top, left, bottom, right)], mask)
            statistics += [values.mean(axis=1), values.std(axis=1)]
        return np.asarray(np.sqrt(np.ravel(statistics)))
