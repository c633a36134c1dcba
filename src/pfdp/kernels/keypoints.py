"""Keypoints with their descriptors, and their conversion to and from OpenCV's."""

# Some types are imported for checking alone, and `inspect.signature` would otherwise look for them.
from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from pfdp import arguments
from pfdp.array_types import Array, Pair
from pfdp.errors import require

if TYPE_CHECKING:
    from cv2 import KeyPoint

#: The core's `Point`.
RECORD = np.dtype([("xy", "f4", 2), ("size", "f4"), ("angle", "f4"), ("response", "f4"), ("level", "i4")])
#: An angle or level that is not known, as in OpenCV.
UNKNOWN = -1


class Keypoints:
    """N points and their descriptors, as arrays.

    `kaze` returns these, and describes your own if you pass them as `points`. It has a length, and indexing it as
    an array gives the chosen points. Each of `size`, `angle`, `response` and `level` is one number for all the
    points, or one for each.

    Parameters
    ----------
    xy : array_like
        (N, 2) as x, y, with pixel centres at whole numbers.
    size : float or array_like
        The diameter in pixels.
    angle : float or array_like, default -1
        In degrees, clockwise on screen, or -1 if it is not known.
    response : float or array_like, default 0
        The strength: for KAZE, the scale-normalised determinant of the Hessian.
    level : int or array_like, default -1
        The level of the scale space, or -1 to take it from the size.
    descriptors : array_like, optional
        (N, D): a row for each point. By default D is 0.

    Attributes
    ----------
    xy : numpy.ndarray
        float32 (N, 2).
    size, angle, response : numpy.ndarray
        float32 (N,).
    level : numpy.ndarray
        int32 (N,).
    descriptors : numpy.ndarray
        float32 (N, D).

    Raises
    ------
    ValueError
        If `xy` is not (N, 2), or another field is not for N points.

    Examples
    --------
    >>> import pfdp
    >>> points = pfdp.Keypoints([[40, 50], [90, 60], [10, 20]], size=[8, 16, 8])
    >>> points[points.size < 10].xy.tolist()
    [[40.0, 50.0], [10.0, 20.0]]
    """

    __slots__ = ("angle", "descriptors", "level", "response", "size", "xy")
    xy: NDArray[np.float32]
    size: NDArray[np.float32]
    angle: NDArray[np.float32]
    response: NDArray[np.float32]
    level: NDArray[np.int32]
    descriptors: NDArray[np.float32]

    def __init__(
        self,
        xy: ArrayLike,
        size: ArrayLike,
        angle: ArrayLike = UNKNOWN,
        response: ArrayLike = 0,
        level: ArrayLike = UNKNOWN,
        descriptors: ArrayLike | None = None,
    ) -> None:
        self.xy = np.array(xy, np.float32, order="C")
        if self.xy.size == 0:
            self.xy = self.xy.reshape(0, 2)
        if self.xy.ndim != 2 or self.xy.shape[1] != 2:
            raise ValueError(f"xy must be (N, 2) as x, y, not {self.xy.shape}")
        count = len(self.xy)
        self.size = _for_each_point(size, "size", count, np.float32)
        self.angle = _for_each_point(angle, "angle", count, np.float32)
        self.response = _for_each_point(response, "response", count, np.float32)
        self.level = _for_each_point(level, "level", count, np.int32)
        self.descriptors = _descriptor_rows(descriptors, count)

    @classmethod
    def grid(cls, shape: Sequence[int], cells: Pair, size: float) -> Keypoints:
        """Make a point at the centre of each cell of a grid.

        Parameters
        ----------
        shape : sequence of int
            The image's shape. Only its height and width are read.
        cells : int or (int, int)
            The rows and columns of cells, or one number for both.
        size : float
            Every point's diameter in pixels.

        Returns
        -------
        Keypoints
            Row by row, with no angles or descriptors.

        Raises
        ------
        ValueError
            If the grid has more rows or columns than the image.

        Examples
        --------
        >>> import pfdp
        >>> pfdp.Keypoints.grid((10, 18), (2, 2), size=8).xy.tolist()
        [[4.0, 2.0], [13.0, 2.0], [4.0, 7.0], [13.0, 7.0]]
        """
        down, across = arguments.pair(cells, "cells")
        arguments.require_grid_fits((down, across), shape)
        xy = np.empty((down, across, 2))
        xy[..., 0] = _cell_centres(shape[1], across)
        xy[..., 1] = _cell_centres(shape[0], down)[:, None]
        return cls(xy.reshape(-1, 2), size)

    @classmethod
    def from_opencv(cls, keypoints: Iterable[KeyPoint]) -> Keypoints:
        """Convert OpenCV's keypoints.

        Parameters
        ----------
        keypoints : iterable of cv2.KeyPoint
            From any detector. Each one's `class_id` is taken for its level, as in OpenCV's KAZE.

        Returns
        -------
        Keypoints
            In the same order, with no descriptors.

        Examples
        --------
        >>> import cv2, pfdp
        >>> pfdp.Keypoints.from_opencv([cv2.KeyPoint(40, 50, 8)]).xy.tolist()
        [[40.0, 50.0]]
        """
        points = list(keypoints)
        return cls(
            xy=[point.pt for point in points],
            size=[point.size for point in points],
            angle=[point.angle for point in points],
            response=[point.response for point in points],
            level=[point.class_id for point in points],
        )

    def to_opencv(self, sublevels: int = 4) -> list[KeyPoint]:
        """Convert to OpenCV's keypoints, which go with `descriptors` into its matchers and drawing functions.

        Parameters
        ----------
        sublevels : int, default 4
            The number that `kaze` was given, which tells each point's octave from its level.

        Returns
        -------
        list of cv2.KeyPoint
            In the same order. Each one's `class_id` is its level.

        Raises
        ------
        ImportError
            If OpenCV, from the ``opencv`` extra, is not installed.

        Examples
        --------
        >>> import pfdp
        >>> [point] = pfdp.Keypoints([[40, 50]], size=8, level=5).to_opencv()
        >>> point.pt, point.octave
        ((40.0, 50.0), 1)
        """
        cv2 = require("cv2", "opencv", "making OpenCV's keypoints")
        x, y = self.xy.T
        octave = np.maximum(self.level, 0) // sublevels
        columns = [column.tolist() for column in (x, y, self.size, self.angle, self.response, octave, self.level)]
        return [cv2.KeyPoint(*row) for row in zip(*columns, strict=True)]

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, chosen: int | np.integer | slice | Sequence[int] | Array) -> Keypoints:
        rows = np.atleast_1d(np.arange(len(self))[chosen])
        return Keypoints(
            xy=self.xy[rows],
            size=self.size[rows],
            angle=self.angle[rows],
            response=self.response[rows],
            level=self.level[rows],
            descriptors=self.descriptors[rows],
        )

    def __iter__(self) -> Iterator[Keypoints]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self)} keypoints with descriptors of {self.descriptors.shape[1]} values>"


def _for_each_point(values: ArrayLike, name: str, count: int, dtype: DTypeLike) -> Array:
    given = np.asarray(values)
    if given.shape not in ((), (count,)):
        raise ValueError(f"{name} must be one number or one for each of the {count} points, not of shape {given.shape}")
    field = np.empty(count, dtype)
    field[:] = given
    return field


def _descriptor_rows(descriptors: ArrayLike | None, count: int) -> NDArray[np.float32]:
    if descriptors is None:
        return np.empty((count, 0), np.float32)
    rows = np.asarray(descriptors, np.float32)
    if rows.ndim != 2 or len(rows) != count:
        raise ValueError(f"descriptors must have one row for each of the {count} points, not shape {rows.shape}")
    return rows


def _cell_centres(pixels: int, cells: int) -> Array:
    """Along one axis. The image's edge is at -0.5, since the first pixel's centre is at 0."""
    return (np.arange(cells) + 0.5) * (pixels / cells) - 0.5


def as_records(points: Keypoints) -> Array:
    """The points as the core takes them."""
    records = np.empty(len(points), RECORD)
    records["xy"] = points.xy
    records["size"] = points.size
    records["angle"] = points.angle
    records["response"] = points.response
    records["level"] = points.level
    return records
