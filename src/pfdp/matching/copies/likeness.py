"""Whether two prints show the same picture. They are aligned, and then their fine detail must agree all over.

Alignment alone proves little: different patients share their anatomy, an outline or a backdrop.
The constants were set by trial.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pfdp.array_types import Array
from pfdp.kernels.filters import gaussian
from pfdp.matching import transforms
from pfdp.matching.alignment import View, align
from pfdp.matching.copies.prints import SIDE

#: Places that are compared in aligning, and the share of them that must agree.
_SPOTS, _LEAST_SHARE = 40, 0.25
#: Detail is what lies between these two blurs.
_FINE_SIGMA, _COARSE_SIGMA = 0.8, 1.6
#: Pixels at the border, where blurs and warps make values up, are not compared.
_INTERIOR = np.pad(np.full((SIDE - 8, SIDE - 8), 255, np.uint8), 4)
#: A level that this share of the border has is a plain ground. So are the levels this close to it.
_GROUND_SHARE, _GROUND_LEVELS = 0.2, 2
#: A pixel is by the ground if that has this weight in its coarse blur.
_BY_GROUND = 0.01

#: Detail is compared in blocks of this side. A block tells something if this many of its pixels are compared,
#: and the mean square of their detail reaches this in either image.
_BLOCK, _LEAST_PIXELS, _LEAST_ENERGY = 16, 64, 0.15
_FEWEST_BLOCKS = 4
#: Copies reach the first correlation over all. A block under the second shows something else.
_LEAST_CORRELATION, _UNRELATED = 0.55, 0.3
#: A caption or a retouching may change this share of the blocks. Where the two are at one scale, more than the second
#: share is taken for another subject before the same backdrop.
_MOST_CHANGED, _MOST_CHANGED_AT_ONE_SCALE = 0.25, 0.1
_ONE_SCALE = 1.2  # in area

#: A smaller subject is sought in windows of this many cells, away from the border, where labels and logos lie.
_CELL, _WINDOW_CELLS, _BORDER_CELLS = 8, 3, 3
#: This share of such a window's pixels differ by over these levels. The strokes of a caption cover less.
_SOLID_SHARE, _OTHER_LEVELS = 0.6, 8
#: A pixel with less detail than this, squared, has been blanked out.
_BLANK_ENERGY = 1e-4


def likeness(first: View, second: View) -> float:
    """The correlation of their fine detail if they are copies, or else 0."""
    aligned = align(first, second, "affine", spots=_SPOTS)
    if aligned.support == 0 or aligned.share < _LEAST_SHARE:
        return 0
    matrix = aligned.matrix / aligned.matrix[2, 2]
    # They are compared in the more distant view, which has the least detail.
    if _area_gain(matrix) < 1:
        return _detail_agreement(second.pyramid[0], first.pyramid[0], transforms.inverse(matrix))
    return _detail_agreement(first.pyramid[0], second.pyramid[0], matrix)


def _area_gain(affine: Array) -> float:
    return float(affine[0, 0] * affine[1, 1] - affine[0, 1] * affine[1, 0])


def _detail_agreement(target: Array, source: Array, to_source: Array) -> float:
    moved, usable = np.empty((2, SIDE, SIDE), np.uint8)
    transforms.warp_into(moved, source, to_source, None, 1)
    transforms.warp_into(usable, _usable(source), to_source, 0, 1)
    compared = (usable & _usable(target)) == 255
    one, other = _detail(target) * compared, _detail(moved) * compared
    planes = (compared, one * one, other * other, one * other)
    pixels, own, others, shared = (_block_sums(plane, _BLOCK) for plane in planes)

    telling = (pixels >= _LEAST_PIXELS) & (np.maximum(own, others) >= _LEAST_ENERGY * pixels)
    if telling.sum() < _FEWEST_BLOCKS:
        return 0
    unrelated = telling & (shared <= _UNRELATED * np.sqrt(own * others))
    most_changed = _MOST_CHANGED_AT_ONE_SCALE if _area_gain(to_source) < _ONE_SCALE else _MOST_CHANGED
    if unrelated.sum() > most_changed * telling.sum():
        return 0
    correlation = float(shared.sum() / np.sqrt(own.sum() * others.sum()))
    if correlation < _LEAST_CORRELATION or _has_other_subject(_differing(target, moved, compared), *planes[1:]):
        return 0
    return min(correlation, 1)


def _differing(target: Array, moved: Array, compared: Array) -> Array:
    """The pixels whose difference no change of tone explains."""
    levels = moved[compared]
    tone = np.bincount(levels, target[compared], 256) / np.bincount(levels, minlength=256).clip(1)
    differing: Array = compared & (abs(target - tone[moved]) > _OTHER_LEVELS)
    return differing


def _has_other_subject(differing: Array, own: Array, others: Array, shared: Array) -> bool:
    """Whether a solid part has other levels and other detail. A blank part shows no subject."""
    area = (_CELL * _WINDOW_CELLS) ** 2
    solid = _window_sums(differing & (np.minimum(own, others) > _BLANK_ENERGY)) >= _SOLID_SHARE * area
    if not solid.any():
        return False
    own, others, shared = (_window_sums(plane) for plane in (own, others, shared))
    return bool((solid & (shared <= _UNRELATED * np.sqrt(own * others))).any())


def _usable(square: Array) -> Array:
    """255 away from the border and from any plain ground, whose edge is only an outline."""
    border = np.concatenate([square[0], square[-1], square[:, 0], square[:, -1]])
    counts = np.bincount(border)
    if counts.max() < _GROUND_SHARE * len(border):
        return _INTERIOR
    ground = abs(square - np.int16(counts.argmax())) <= _GROUND_LEVELS
    usable: Array = _INTERIOR * (gaussian(ground, _COARSE_SIGMA, workers=1) < _BY_GROUND)
    return usable


def _detail(square: Array) -> Array:
    """Held to a level either way, so that a few strong edges cannot carry the match."""
    band = gaussian(square, _FINE_SIGMA, workers=1) - gaussian(square, _COARSE_SIGMA, workers=1)
    return band.clip(-1, 1)


def _window_sums(plane: Array) -> Array:
    cells = _block_sums(plane, _CELL)[_BORDER_CELLS:-_BORDER_CELLS, _BORDER_CELLS:-_BORDER_CELLS]
    sums: Array = sliding_window_view(cells, (_WINDOW_CELLS, _WINDOW_CELLS)).sum(axis=(2, 3))
    return sums


def _block_sums(plane: Array, side: int) -> Array:
    strips = plane.reshape(-1, side, SIDE).sum(axis=1, dtype=np.float32)
    sums: Array = strips.reshape(len(strips), -1, side).sum(axis=2, dtype=np.float64)
    return sums
