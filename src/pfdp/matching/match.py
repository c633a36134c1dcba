"""What `match_images` found."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.kernels import values
from pfdp.kernels.filters import gaussian
from pfdp.kernels.resize import resize
from pfdp.matching import transforms
from pfdp.matching.pixels import AnyImage, as_array

#: A warp that shrinks by more than this smooths the image first, since sampling would skip pixels.
_MOST_SHRINKING = 1.5


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Match:
    """How two images lie on each other. It is false where they show different things.

    Parameters
    ----------
    matrix : numpy.ndarray or None
        float64 (3, 3), from points (x, y, 1) of the first image to points of the second, with pixel centres at whole
        numbers, as in OpenCV. It is None where there is no match.
    points : numpy.ndarray
        float64 (M, 2, 2): the pairs that agree with it. Each is x, y in the first image and then in the second.
    score : float
        From 0 to 1: of the places that were compared, the share that agree. It is 0 where there is no match.
    shapes : ((int, int), (int, int))
        The height and width of the first image, and of the second.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> scene = pfdp.gaussian(np.random.default_rng(0).random((300, 400)), 3)
    >>> match = pfdp.match_images(scene[:200, :300], scene[50:, 80:])
    >>> match.shapes, match.matrix[:2, 2].round().tolist()
    (((200, 300), (250, 320)), [-80.0, -50.0])
    """

    matrix: NDArray[np.float64] | None
    points: NDArray[np.float64]
    score: float
    shapes: tuple[tuple[int, int], tuple[int, int]]

    def __bool__(self) -> bool:
        return self.matrix is not None

    def __repr__(self) -> str:
        return f"<match at {len(self.points)} points, score {self.score:.2f}>" if self else "<no match>"

    def warp(self, second: AnyImage, *, fill: float = 0, workers: int | None = None) -> NDArray[Any]:
        """Move the second image into the first one's frame, with bilinear interpolation.

        Parameters
        ----------
        second : str, os.PathLike, bytes, binary file, PIL.Image.Image or array_like
            The second image, or any other of its height and width, such as a mask or another channel.
        fill : float, default 0
            The value of the pixels that the second image does not show.
        workers : int, optional
            The most threads to use. By default, all usable cores.

        Returns
        -------
        numpy.ndarray
            The first image's height and width, with the second's channels and type. A file gives uint8 RGB.
            Values have the precision of float32.

        Raises
        ------
        ValueError
            If there is no match, or the image has another size than the second had.

        Examples
        --------
        >>> import numpy as np, pfdp
        >>> scene = pfdp.gaussian(np.random.default_rng(0).random((300, 400)), 3)
        >>> first, second = scene[50:250, 50:350], np.rot90(scene)
        >>> aligned = pfdp.match_images(first, second).warp(second)
        >>> bool(abs(aligned - first).max() < 0.01)
        True
        """
        if self.matrix is None:
            raise ValueError("the images do not match, so one cannot be warped onto the other")
        pixels = as_array(second)
        if pixels.shape[:2] != self.shapes[1]:
            raise ValueError(f"expected the second image, of {self.shapes[1]} pixels, not one of {pixels.shape[:2]}")
        fill = arguments.number(fill, "fill", -values.MAX_VALUE, values.MAX_VALUE)
        out = np.empty(self.shapes[0] + pixels.shape[2:], pixels.dtype if pixels.dtype.kind == "u" else np.float32)
        centre = self.points[:, 0].mean(axis=0) if len(self.points) else np.array(self.shapes[0][::-1]) / 2
        pixels, matrix = _ready_to_sample(pixels, self.matrix, centre, workers)
        transforms.warp_into(out, pixels, matrix, fill, workers)
        return _like(out, getattr(second, "dtype", None))


def _ready_to_sample(pixels: Array, matrix: Array, centre: Array, workers: int | None) -> tuple[Array, Array]:
    """The pixels without the detail that is too fine for the frame, and the matrix to them, positive at `centre`."""
    depth = float(matrix[2, 0] * centre[0] + matrix[2, 1] * centre[1] + matrix[2, 2])
    matrix = matrix / depth
    zoom = math.sqrt(abs((np.cross(matrix[0], matrix[1]) * matrix[2]).sum()))
    if zoom <= _MOST_SHRINKING:
        return pixels, matrix
    if pixels.dtype != np.uint8:
        return gaussian(pixels, math.sqrt(zoom * zoom - 1) / 2.5, workers=workers), matrix
    smaller = resize(pixels, [math.ceil(side / zoom) for side in pixels.shape[:2]], workers=workers)
    return smaller, transforms.compose(transforms.scaling(pixels.shape, smaller.shape), matrix)


def _like(warped: Array, dtype: object) -> Array:
    """In the type of the array that was given, if it had one of NumPy's."""
    if not isinstance(dtype, np.dtype) or dtype == warped.dtype:
        return warped
    return (warped if dtype.kind == "f" else np.rint(warped)).astype(dtype)
