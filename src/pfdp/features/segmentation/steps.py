"""The small steps that both segmentations take. OpenCV is loaded by the first of them that runs."""

from typing import Any

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import require
from pfdp.kernels.filters import gaussian

#: The pallor paper's size, at which all regions are found. Every length in this folder is in pixels at this size.
SIDE = 125
#: A pixel and its eight neighbours, for OpenCV's morphology.
NEIGHBOURS = np.ones((3, 3), np.uint8)

#: The most columns that a path moves from one row to the next. It bounds the work, and was set by trial.
_LONGEST_STEP = 12
#: The paper's watershed uses a disc of radius 5.
_DISC_SIZE = (11, 11)


def opencv() -> Any:
    """The module `cv2`, or an error that names its extra."""
    return require("cv2", "opencv", "finding an eye or a tongue")


def blur(plane: Array, sigma: float) -> Array:
    """A Gaussian blur on this thread."""
    return np.asarray(gaussian(plane, sigma, workers=1))


def lab(pixels: Array) -> Array:
    """CIE Lab as three float planes."""
    cv2 = opencv()
    converted = cv2.cvtColor(pixels * np.float32(1 / 255), cv2.COLOR_RGB2Lab)
    return np.array(cv2.split(converted))


def depth(mask: Array) -> Array:
    """Distance from the outside, from 0 to 1 at the deepest pixel. Beyond the image's edge is outside."""
    cv2 = opencv()
    padded = np.pad(mask, 1).astype(np.uint8)
    distance = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_3)[1:-1, 1:-1]
    return np.asarray(distance / max(distance.max(), 1))


def components(mask: Array) -> tuple[int, Array]:
    """The first unused label, and each pixel's label: from 1 for each connected region, and 0 outside."""
    cv2 = opencv()
    # With 32-bit labels, OpenCV would start its own threads, however few workers the caller allows.
    count, labels = cv2.connectedComponents(mask.astype(np.uint8), ltype=cv2.CV_16U)
    return count, labels.astype(np.int32)


def cheapest_path(cost: Array, stiffness: float) -> Array:
    """A column for each row, with the least total of `cost` and of `stiffness` times each squared step."""
    rows, columns = cost.shape
    steps = np.arange(-_LONGEST_STEP, _LONGEST_STEP + 1)
    penalty = (stiffness * steps[:, None] ** 2).astype(np.float32)

    # The least total of a path to each pixel. Margins of infinity keep the steps inside the image.
    padded = np.full((rows, columns + 2 * _LONGEST_STEP), np.inf, np.float32)
    totals = padded[:, _LONGEST_STEP:-_LONGEST_STEP]
    stepped = np.lib.stride_tricks.sliding_window_view(padded, columns, axis=1)  # (row, step, column)
    totals[0] = cost[0]
    for row in range(1, rows):
        arriving = (stepped[row - 1] + penalty).min(axis=0)
        np.add(arriving, cost[row], out=totals[row])

    column = int(totals[-1].argmin())
    backwards = [column]
    for row in reversed(range(rows - 1)):
        best_step = (stepped[row, :, column] + penalty[:, 0]).argmin()
        column += int(best_step) - _LONGEST_STEP
        backwards.append(column)
    return np.array(backwards[::-1])


def basins(green: Array, mask: Array) -> Array:
    """The paper's watershed of the green plane within a mask. Basins are labelled from 1, and the outside 0."""
    cv2 = opencv()
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, _DISC_SIZE)
    slope = cv2.morphologyEx(green * mask, cv2.MORPH_GRADIENT, disc)
    flattest = (slope == cv2.erode(slope, disc)) & mask
    outside, seeds = components(flattest)
    seeds[~mask] = outside
    flooded = cv2.watershed(cv2.merge([np.ascontiguousarray(green)] * 3), seeds)

    # OpenCV marks the dams between basins with -1. Each joins a neighbouring basin, or the outside if it has only
    # dams around it, as in a corner of the image.
    inside = np.where(flooded == outside, 0, flooded).astype(np.float32)
    neighbour = cv2.dilate(inside, NEIGHBOURS)
    return np.asarray(np.where(flooded < 0, np.maximum(neighbour, 0), flooded) * mask, int)
