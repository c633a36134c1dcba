"""Windows on training scenes, and what the finder should say of each."""

import numpy as np
from numpy.typing import ArrayLike

from pfdp.array_types import Array
from pfdp.features.finder.cells import TURN, WINDOW_FIELDS

#: A window's wanted score rises from "no" to "yes" as its overlap with the subject goes from one to the other.
MISS, HIT = 0.3, 0.65


def as_windows(boxes: Array, turns: ArrayLike = 0) -> Array:
    windows = np.zeros((len(boxes), WINDOW_FIELDS), np.float32)
    windows[:, :4] = boxes
    windows[:, TURN] = turns
    return windows


def sizes(boxes: Array) -> Array:
    """Heights and widths."""
    return np.asarray(boxes[..., 2:4] - boxes[..., :2])


def centres(boxes: Array) -> Array:
    return np.asarray((boxes[..., :2] + boxes[..., 2:4]) / 2)


def around(middles: Array, extents: Array) -> Array:
    """Boxes from their centres and sizes."""
    return np.concatenate([middles - extents / 2, middles + extents / 2], axis=-1)


def mostly_inside(windows: Array, shape: tuple[int, ...]) -> Array:
    """Without those that lie further outside a scene than the core lets a window go."""
    seen = sizes(windows[:, :4].clip(0, shape[:2] * 2))
    return np.asarray(windows[(seen > 0.6 * sizes(windows)).all(axis=1)])


def overlaps(windows: Array, box: Array | None) -> Array:
    """Intersection over union with an upright subject's box; 0 for a turned window, or without a subject."""
    if box is None:
        return np.zeros(len(windows))
    common = (np.minimum(windows[:, 2:4], box[2:]) - np.maximum(windows[:, :2], box[:2])).clip(0).prod(axis=1)
    union = sizes(windows).prod(axis=1) + sizes(box).prod() - common
    return np.where(windows[:, TURN] == 0, common / union, 0)


def jittered(box: Array, count: int, spread: float, random: np.random.Generator) -> Array:
    """Upright windows near a box. `spread` is the usual error, as a share of its size."""
    middles = centres(box) + sizes(box) * random.normal(0, spread / 2, (count, 2))
    growth = random.normal(0, spread, (count, 1)) + random.normal(0, spread / 2, (count, 2))
    return as_windows(around(middles, sizes(box) * np.exp(growth)))


def scattered(shape: tuple[int, ...], count: int, random: np.random.Generator) -> Array:
    """Windows of any size, place and turn."""
    extents = min(shape[:2]) * random.uniform(0.25, 1, (count, 1)) * np.exp(random.normal(0, 0.15, (count, 2)))
    middles = extents / 2 + random.random((count, 2)) * (shape[:2] - extents)
    return as_windows(around(middles, extents), random.integers(4, size=count))


def wanted_outputs(windows: Array, box: Array | None) -> Array:
    """For each window, the probability of a subject, then how far outwards each edge should move."""
    wanted = np.zeros((len(windows), 5), np.float32)
    wanted[:, 0] = ((overlaps(windows, box) - MISS) / (HIT - MISS)).clip(0, 1)
    if box is not None:
        wanted[:, 1:] = (box - windows[:, :4]) * (-1, -1, 1, 1) / np.tile(sizes(windows), 2)
    return wanted
