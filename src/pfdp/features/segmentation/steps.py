"""OpenCV, and the small steps that both segmentations take with it."""

from typing import TYPE_CHECKING

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import require
from pfdp.kernels.filters import gaussian

if TYPE_CHECKING:
    import cv2
else:
    cv2 = require("cv2", "opencv", "finding an eye or a tongue")

__all__ = ["SIDE", "basins", "blur", "cheapest_path", "cv2", "depth", "lab"]

#: The pallor paper's size, at which all regions are found.
SIDE = 125


def blur(plane: Array, sigma: float) -> Array:
    return gaussian(plane, sigma, workers=1)  # type: ignore[no-any-return]


def lab(pixels: Array) -> Array:
    """CIE Lab as three float planes."""
    return np.array(cv2.split(cv2.cvtColor(pixels * np.float32(1 / 255), cv2.COLOR_RGB2Lab)))


def depth(mask: Array) -> Array:
    """Distance from the outside, from 0 to 1 at the deepest pixel."""
    distance = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return np.asarray(distance / max(distance.max(), 1))


def cheapest_path(cost: Array, stiffness: float) -> Array:
    """A column for each row, with the least total of `cost` and of `stiffness` times each squared step."""
    reach = 12
    steps = np.arange(-reach, reach + 1)
    penalty = (stiffness * steps[:, None] ** 2).astype(np.float32)
    totals = np.full((len(cost), cost.shape[1] + 2 * reach), np.inf, np.float32)
    inner = totals[:, reach:-reach]
    near = np.lib.stride_tricks.sliding_window_view(totals, cost.shape[1], axis=1)
    inner[0] = cost[0]
    for row in range(1, len(cost)):
        np.add((near[row - 1] + penalty).min(axis=0), cost[row], out=inner[row])
    path = [int(inner[-1].argmin())]
    for row in reversed(range(len(cost) - 1)):
        path.append(path[-1] + int((near[row, :, path[-1]] + penalty[:, 0]).argmin()) - reach)
    return np.array(path[::-1])


def basins(green: Array, mask: Array) -> Array:
    """The paper's watershed of the green plane within a mask, with a disc of radius 5. Numbered from 1; 0 outside."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))
    slope = cv2.morphologyEx(green * mask, cv2.MORPH_GRADIENT, disc)
    count, seeds = cv2.connectedComponents(((slope == cv2.erode(slope, disc)) & mask).astype(np.uint8))
    seeds[~mask] = count
    flooded = cv2.watershed(cv2.merge([np.ascontiguousarray(green)] * 3), seeds)
    closed = cv2.dilate(np.where(flooded == count, 0, flooded).astype(np.float32), np.ones((3, 3), np.uint8))
    return np.asarray(np.where(flooded < 0, closed, flooded) * mask, int)  # the dams join a neighbour
