"""An image's look: a few hundred numbers that tell its subject and its way up, and say little of its light."""

from dataclasses import replace

import numpy as np

from pfdp.array_types import Array
from pfdp.features.finder.cells import CELL_CHANNELS, cells_of, turned_clockwise
from pfdp.features.masking import box_around
from pfdp.io.images.photo import Photo
from pfdp.kernels.resize import resize_region

# Saved models depend on all of these.
#: A thumbnail's side in pixels, and in the finder's cells.
_SIDE = 128
_CELLS = 32
#: The cells are averaged in a grid of this many squares a side, so that the exact framing matters little.
_GRID = 4
#: The cells know light only beside its surroundings, so a finer grid holds the light itself.
_SHADE_GRID = 8
#: Added to the deviation of those shades, so that a plain image's noise is not blown up.
_LEAST_SHADE_DEVIATION = 5
#: Added to each channel's variance, so that one which is constant, as redness in a grey image, has a logarithm.
_LEAST_VARIANCE = 2
#: These bring the shades and the texture to about the spread of the cells' means.
_SHADE_GAIN = 25
_TEXTURE_GAIN = 100

#: A look has two parts. The arrangement says what lies where, and the texture what the image is made of.
_MEANS_LENGTH = _GRID * _GRID * CELL_CHANNELS
ARRANGEMENT_LENGTH = _MEANS_LENGTH + _SHADE_GRID * _SHADE_GRID
TEXTURE_LENGTH = CELL_CHANNELS * (CELL_CHANNELS + 1) // 2
ARRANGEMENT = slice(0, ARRANGEMENT_LENGTH)
TEXTURE = slice(ARRANGEMENT_LENGTH, ARRANGEMENT_LENGTH + TEXTURE_LENGTH)

_WHOLE_THUMBNAIL = np.array([[0, 0, _SIDE, _SIDE, 0, 0]], np.float32)
_CHANNEL_PAIRS = np.triu_indices(CELL_CHANNELS)


def thumbnail_of(pixels: Array) -> Array:
    """The small RGB image that `look_of` takes."""
    small = resize_region(pixels, (_SIDE, _SIDE))
    return small if small.ndim == 3 else np.repeat(small[..., np.newaxis], 3, axis=2)


def has_region(photo: Photo) -> bool:
    """Whether it has a mask with both an inside and an outside."""
    return photo.mask is not None and bool(photo.mask.any()) and not photo.mask.all()


def region_of(photo: Photo) -> Array:
    """The box around a photo's mask, with black for all that lies outside the mask."""
    assert photo.mask is not None
    pixels = photo.pixels * (photo.mask if photo.pixels.ndim == 2 else photo.mask[..., np.newaxis])
    top, left, bottom, right = box_around(photo.mask)
    return np.asarray(pixels[top:bottom, left:right])


def look_of(thumbnail: Array) -> Array:
    [cells] = cells_of(thumbnail, _WHOLE_THUMBNAIL, _CELLS).astype(np.float32)
    return np.concatenate([_in_squares(cells, _GRID).ravel(), _shades(thumbnail), _texture(cells)], dtype=np.float32)


def _in_squares(image: Array, grid: int) -> Array:
    """(grid, grid, channels): the means."""
    side = len(image) // grid
    bands = image.reshape(grid, side, -1).mean(axis=1, dtype=np.float32)
    return np.asarray(bands.reshape(grid, grid, side, -1).mean(axis=2))


def _shades(thumbnail: Array) -> Array:
    shades = _in_squares(thumbnail, _SHADE_GRID).mean(axis=2).ravel()
    return np.asarray(_SHADE_GAIN * (shades - shades.mean()) / (shades.std() + _LEAST_SHADE_DEVIATION))


def _texture(cells: Array) -> Array:
    """The matrix logarithm of the covariance of the cells' channels, in which distances are about even."""
    variances, axes = np.linalg.eigh(np.cov(cells.reshape(-1, CELL_CHANNELS), rowvar=False))
    logarithm = (axes * np.log(variances + _LEAST_VARIANCE)) @ axes.T
    return np.asarray(_TEXTURE_GAIN * logarithm[_CHANNEL_PAIRS])


def _order_after_a_turn() -> Array:
    """Turning an image only moves the values of its look. This says where each comes from, in a clockwise turn."""
    means = turned_clockwise(np.arange(_MEANS_LENGTH).reshape(_GRID, _GRID, CELL_CHANNELS))
    shades = np.rot90(np.arange(_MEANS_LENGTH, ARRANGEMENT_LENGTH).reshape(_SHADE_GRID, _SHADE_GRID), -1)
    channels = turned_clockwise(np.arange(CELL_CHANNELS).reshape(1, 1, -1)).ravel()
    places = np.zeros((CELL_CHANNELS, CELL_CHANNELS), int)
    places[_CHANNEL_PAIRS] = places.T[_CHANNEL_PAIRS] = np.arange(TEXTURE.start, TEXTURE.stop)
    texture = places[np.ix_(channels, channels)][_CHANNEL_PAIRS]
    return np.concatenate([means.ravel(), shades.ravel(), texture])


_CLOCKWISE = _order_after_a_turn()
_HALF_TURN = _CLOCKWISE[_CLOCKWISE]
_AFTER_TURNS = np.array([np.arange(TEXTURE.stop), _HALF_TURN[_CLOCKWISE], _HALF_TURN, _CLOCKWISE])


def at_each_turn(looks: Array) -> Array:
    """(..., 4, length): the looks that images would have after 0 to 3 counter-clockwise quarter turns."""
    return np.asarray(looks[..., _AFTER_TURNS])


def turned(photo: Photo, turn: int) -> Photo:
    """A square photo and its mask after counter-clockwise quarter turns."""
    if turn == 0:
        return photo
    height, width = photo.original
    return replace(
        photo,
        pixels=np.ascontiguousarray(np.rot90(photo.pixels, turn)),
        mask=None if photo.mask is None else np.ascontiguousarray(np.rot90(photo.mask, turn)),
        original=(width, height) if turn % 2 else (height, width),
        turn=(photo.turn + turn) % 4,
    )
