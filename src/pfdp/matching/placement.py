"""What a match's matrix means: the part that both images show, and how that is turned, scaled and shifted."""

import math
from dataclasses import dataclass

import numpy as np

from pfdp.array_types import Array
from pfdp.matching.match import Match


@dataclass(frozen=True, kw_only=True, eq=False)
class Placement:
    """How the second image shows the first. Under perspective that varies, so the figures hold at `centre`."""

    #: (x, y) in the first image: the middle of the part that both show.
    centre: tuple[float, float]
    #: In degrees, clockwise on a screen, from -180 to 180.
    turn: float
    #: How many times as long things are in the second image, as a mean over all directions.
    scale: float
    #: The greatest scale in any direction, over the least.
    stretch: float
    #: Where `centre` lies in the second image, less where it lies in the first.
    shift: tuple[float, float]
    #: The least and the greatest `scale` anywhere in the common part.
    scale_range: tuple[float, float]
    #: The share of the first image that the common part fills, and the share of the second.
    overlap: tuple[float, float]
    #: (N, 2): the common part's corners in the first image, and in the second.
    outlines: tuple[Array, Array]


def placement_of(match: Match) -> Placement | None:
    """None where there is no match."""
    if match.matrix is None:
        return None
    # A matrix means the same at any scale. At this one, the third coordinate is positive where both images see it.
    matrix = match.matrix / (match.matrix[2] @ [*match.points[:, 0].mean(axis=0), 1])
    corners = _common_part(matrix, *match.shapes)
    moved = corners @ matrix.T
    outlines = corners[:, :2], moved[:, :2] / moved[:, 2:]
    first_area, centre = _area_and_centre(outlines[0])
    second_area, _ = _area_and_centre(outlines[1])

    *scaled, depth = matrix @ [*centre, 1]
    target = np.array(scaled) / depth
    # The derivative at the centre is the sum of a turned and scaled copy, and of a mirrored one that stretches it.
    (a, b), (c, d) = (matrix[:2, :2] - np.outer(target, matrix[2, :2])) / depth
    turned, mirrored = math.hypot(a + d, c - b), math.hypot(a - d, c + b)
    scale = math.sqrt(a * d - b * c)
    corner_scales = scale * (depth / moved[:, 2]) ** 1.5
    return Placement(
        centre=tuple(centre.tolist()),
        turn=math.degrees(math.atan2(c - b, a + d)),
        scale=scale,
        stretch=(turned + mirrored) / (turned - mirrored),
        shift=tuple((target - centre).tolist()),
        scale_range=(float(corner_scales.min()), float(corner_scales.max())),
        overlap=(min(first_area / math.prod(match.shapes[0]), 1.0), min(second_area / math.prod(match.shapes[1]), 1.0)),
        outlines=outlines,
    )


def _common_part(matrix: Array, first: tuple[int, int], second: tuple[int, int]) -> Array:
    """Corners (x, y, 1): the first image, cut by each edge of the second. Edges lie half a pixel past the centres."""
    bottom, right = first[0] - 0.5, first[1] - 0.5
    corners = np.array([[-0.5, -0.5, 1], [right, -0.5, 1], [right, bottom, 1], [-0.5, bottom, 1]])
    edges = np.array([[1, 0, 0.5], [0, 1, 0.5], [-1, 0, second[1] - 0.5], [0, -1, second[0] - 0.5]])
    for line in edges @ matrix:
        corners = _cut(corners, line)
    return corners


def _cut(corners: Array, line: Array) -> Array:
    """The part of a convex polygon where a point's product with `line` is not negative."""
    kept = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        at_start, at_end = start @ line, end @ line
        if at_start >= 0:
            kept.append(start)
        if at_start * at_end < 0:
            kept.append(start + (end - start) * at_start / (at_start - at_end))
    return np.array(kept)


def _area_and_centre(corners: Array) -> tuple[float, Array]:
    """By the triangles between the origin and each side."""
    following = np.roll(corners, -1, axis=0)
    areas = (corners[:, 0] * following[:, 1] - corners[:, 1] * following[:, 0]) / 2
    return abs(float(areas.sum())), areas @ (corners + following) / (3 * areas.sum())
