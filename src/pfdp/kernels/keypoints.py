"""Keypoints with their descriptors, and their conversion to and from OpenCV's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pfdp import arguments
from pfdp.array_types import Array, Pair
from pfdp.errors import require

#: The core's `Point`.
RECORD = np.dtype([("xy", "f4", 2), ("size", "f4"), ("angle", "f4"), ("response", "f4"), ("level", "i4")])


class Keypoints:
    """N points, as arrays. Make your own with this constructor or `grid`, for `kaze(points=...)`.

    `xy` is (N, 2) as x, y. `size` is a diameter in pixels. `angle` is in degrees, clockwise on screen,
    and -1 if it is not known. `level` is the level of the scale space, and -1 to take it from the size.
    """

    __slots__ = ("angle", "descriptors", "level", "response", "size", "xy")

    def __init__(
        self,
        xy: ArrayLike,
        size: ArrayLike,
        angle: ArrayLike = -1,
        response: ArrayLike = 0,
        level: ArrayLike = -1,
        descriptors: NDArray[np.float32] | None = None,
    ) -> None:
        self.xy = np.array(xy, np.float32, order="C")
        if self.xy.size == 0:
            self.xy = self.xy.reshape(0, 2)
        if self.xy.ndim != 2 or self.xy.shape[1] != 2:
            raise ValueError(f"xy must be (N, 2) as x, y, not {self.xy.shape}")
        count = len(self.xy)
        self.size, self.angle, self.response = (np.full(count, one, "f4") for one in (size, angle, response))
        self.level = np.full(count, level, np.int32)
        self.descriptors = np.empty((count, 0), np.float32) if descriptors is None else descriptors

    @classmethod
    def grid(cls, shape: Sequence[int], cells: Pair, size: float) -> Keypoints:
        """The centres of a grid of (rows, columns) cells over an image of `shape`, row by row."""
        down, across = arguments.pair(cells, "cells")
        arguments.require_grid_fits((down, across), shape)
        y, x = (np.mgrid[:down, :across].reshape(2, -1) + 0.5) * [
            [shape[0] / down],
            [shape[1] / across],
        ] - 0.5
        return cls(np.column_stack([x, y]), size)

    @classmethod
    def from_opencv(cls, keypoints: Iterable[Any]) -> Keypoints:
        rows = [(*point.pt, point.size, point.angle, point.response, point.class_id) for point in keypoints]
        table = np.reshape(rows, (-1, 6))
        return cls(table[:, :2], *table[:, 2:].T)

    def to_opencv(self, sublevels: int = 4) -> list[Any]:
        """`cv2.KeyPoint`s, which go with `descriptors` into OpenCV's matchers."""
        cv2 = require("cv2", "opencv", "making OpenCV's keypoints")
        columns = (
            *self.xy.T,
            self.size,
            self.angle,
            self.response,
            np.maximum(self.level, 0) // sublevels,
            self.level,
        )
        return [cv2.KeyPoint(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, chosen: int | slice | Sequence[int] | Array) -> Keypoints:
        at = np.atleast_1d(np.arange(len(self))[chosen])
        return Keypoints(
            self.xy[at], self.size[at], self.angle[at], self.response[at], self.level[at], self.descriptors[at]
        )

    def __repr__(self) -> str:
        return f"<{len(self)} keypoints with descriptors of {self.descriptors.shape[1]} values>"
