"""Keeps what lies outside a photo's mask from the steps that measure it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pfdp.array_types import Array, Box
from pfdp.errors import Unusable
from pfdp.io.images import masks
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import read_photo
from pfdp.kernels.filters import gaussian
from pfdp.kernels.resize import resize

#: Fewer pixels give no stable histogram or percentile.
_LEAST_PIXELS = 20
#: A mask that covers more of the border has most likely been drawn black on white. Set by trial.
_MOST_BORDER_COVERED = 0.9
_MASK_ADVICE = "the region should be white on black"
#: The share of a mask that its box may leave out on each side, so that a slip of the brush does not move the box.
_STRAY_SHARE = 0.003
#: How far resizing carries a pixel's colour, in pixels of the coarser image: two for the cubic filter, and one for the
#: rounding of the mask's own outline.
_RESIZING_REACH = 3
#: In pixels, how far the colours at a mask's edge are carried outwards before they fade into the region's mean.
_FADING_SIGMA = 4
#: The weight of that mean beside the blurred mask's, small enough to leave no step at the edge.
_MEAN_WEIGHT = 0.01


def check_mask(mask: Array) -> None:
    """Raises `Unusable` for a mask that is empty or inverted."""
    if mask.sum() < _LEAST_PIXELS:
        raise Unusable(f"its mask is empty or nearly so; {_MASK_ADVICE}", "bad_mask")
    border_covered = (mask[[0, -1]].mean() + mask[:, [0, -1]].mean()) / 2
    if border_covered > _MOST_BORDER_COVERED and not mask.all():  # a full mask says that the photo is a cut-out
        raise Unusable(f"its mask covers the border, so it looks inverted; {_MASK_ADVICE}", "bad_mask")


def is_masked(photo: Photo) -> bool:
    """Whether a mask leaves any of the photo out."""
    return photo.mask is not None and (photo.box is not None or not photo.mask.all())


def usable_mask(photo: Photo) -> Array | None:
    """The pixels that hold nothing from outside the mask, or None if there is no outside. Raises `Unusable`."""
    mask = photo.mask
    if mask is None or mask.all():
        return None
    if photo.box is not None and mask.any():  # it was checked and trimmed as the box was cut out
        return mask
    check_mask(mask)
    return _without_edge(mask, photo.original)


def zoomed_to_mask(photo: Photo, size: tuple[int, int]) -> Photo:
    """The box around the mask, stretched to `size`; or all of the photo, if it has no region to go to."""
    mask = photo.mask
    if mask is None or mask.all() or photo.box is not None:
        return read_photo(photo, size)
    try:
        check_mask(mask)
    except Unusable:  # the step that measures it will say so
        return read_photo(photo, size)
    top, left, bottom, right = box = box_around(mask)
    inside = mask[top:bottom, left:right]
    stretched = _without_edge(masks.resized(inside, size, "pfdp"), (bottom - top, right - left))
    if stretched.sum() < _LEAST_PIXELS:  # nothing but specks, which lie far apart
        return read_photo(photo, size)
    pixels = resize(photo.pixels[top:bottom, left:right], size, workers=1)
    return replace(photo, pixels=pixels, mask=stretched, box=box)


def box_around(mask: Array) -> Box:
    """The box that holds all of a mask but its stray specks."""

    def extent(counts: Array) -> tuple[int, int]:
        shares = np.cumsum(counts) / counts.sum()
        first, last = np.searchsorted(shares, [_STRAY_SHARE, 1 - _STRAY_SHARE]).tolist()
        return first, last + 1

    (top, bottom), (left, right) = extent(mask.sum(axis=1)), extent(mask.sum(axis=0))
    return top, left, bottom, right


def painted_outside(pixels: Array, mask: Array | None) -> Array:
    """Grey or RGB pixels, with all that lies outside the mask painted over from within it.

    The paint goes on from the colours at the edge, since a plain ground would give filters an outline to respond to.
    """
    if mask is None:
        return pixels
    if pixels.ndim == 3:
        return np.dstack([painted_outside(plane, mask) for plane in np.moveaxis(pixels, 2, 0)])
    nearby = gaussian(pixels * mask, _FADING_SIGMA, workers=1)
    weight = gaussian(mask.astype(np.float32), _FADING_SIGMA, workers=1)
    paint = (nearby + _MEAN_WEIGHT * float(pixels[mask].mean())) / (weight + _MEAN_WEIGHT)
    if pixels.dtype == np.uint8:
        paint = np.rint(paint)
    return np.where(mask, pixels, paint.astype(pixels.dtype))


def values_within(planes: Array, boxes: Sequence[Box], mask: Array | None) -> Array:
    """(planes, pixels): those in the boxes and the mask. Where there are none, the whole region stands for them."""
    parts = []
    for top, left, bottom, right in boxes:
        part = planes[:, top:bottom, left:right].reshape(len(planes), -1)
        parts.append(part if mask is None else part.compress(mask[top:bottom, left:right].ravel(), axis=1))
    values = np.hstack(parts)
    return values if values.size else values_within(planes, [(0, 0, planes.shape[1], planes.shape[2])], mask)


def _without_edge(mask: Array, former_size: tuple[int, int]) -> Array:
    """Less the pixels into which resizing from `former_size` has mixed the outside."""
    if mask.shape == tuple(former_size):
        return mask
    enlargement = max(mask.shape[0] / former_size[0], mask.shape[1] / former_size[1], 1)
    core = _shrunk(mask, math.ceil(_RESIZING_REACH * enlargement))
    return core if core.sum() >= _LEAST_PIXELS else mask  # a thin region has no pixels but those at its edge


def _shrunk(mask: Array, margin: int) -> Array:
    """Without the pixels that lie within `margin` of the outside, along rows, columns or both."""
    shrunk = mask.copy()
    for view in (shrunk, shrunk.T):
        for _ in range(margin):
            before = view.copy()
            view[1:] &= before[:-1]
            view[:-1] &= before[1:]
    return shrunk
