"""Recognises a conjunctiva that was cut out of its photo and laid on a plain ground.

Transparency is laid over black as a file is read, so it is such a ground too. The limits were set by trial, on
published cut-outs and on whole photos with and without padding.
"""

from dataclasses import replace

import numpy as np

from pfdp.array_types import Array
from pfdp.features.segmentation.steps import NEIGHBOURS, components, depth, opencv
from pfdp.io.images.photo import Photo

#: A ground's pixels are within this many levels of its colour, which a camera's noise and shading seldom allow.
_PLAIN_LEVELS = 2
#: A ground's colour has this share of the picture's border. There may be several, as on a padded cut-out.
_LEAST_BORDER_SHARE = 0.1
#: The share of the border, and of the whole picture, that the grounds have together.
_LEAST_BORDER_COVERED = 0.4
_LEAST_GROUND_SHARE = 0.15
#: What was cut out differs from the ground by this many levels in some channel. JPEG's ringing seldom does.
_LEAST_CONTRAST = 24
#: A piece that is smaller than this share of the largest is a speck that the cutting left.
_LEAST_PIECE_SHARE = 0.2
#: Fewer pixels have no shape to speak of.
_LEAST_PIXELS = 40
#: A red pixel has this multiple of its green as red, and a conjunctiva has this share of them. A whole eye has fewer.
_RED_TO_GREEN = 1.1
_LEAST_RED_SHARE = 0.85
#: A crescent fills less than this share of its convex hull. A padded or round photo fills nearly all.
_MOST_OF_HULL = 0.9
#: A straight strip is this many times as long as it is thick.
_LEAST_SLENDERNESS = 3
#: The rim is mixed with the ground. It is at least a pixel, and this share of the way to the middle at any framing.
_RIM_DEPTH = 0.25
#: It is left out unless less than this share of the piece would remain.
_LEAST_CORE_SHARE = 0.15


def cut_out_outline(pixels: Array) -> Array | None:
    """The mask of a conjunctiva that lies on a plain ground, or None for any other picture."""
    region = _off_the_ground(pixels)
    if region is None or region.sum() < _LEAST_PIXELS:
        return None
    red, green, _ = pixels[_without_rim(region)].T
    is_red = np.mean(red > _RED_TO_GREEN * green) >= _LEAST_RED_SHARE
    return region if is_red and _is_crescent_or_strip(region) else None


def laid_on_black(photo: Photo) -> Photo:
    """A cut-out with a mask and with black around it, so that its ground makes no difference. Others are unchanged."""
    if photo.is_cut_out:
        return photo
    outline = cut_out_outline(photo.pixels)
    if outline is None:
        return photo
    core = _without_rim(outline)
    mask = core if photo.mask is None or photo.mask.all() else photo.mask
    return replace(photo, pixels=photo.pixels * (mask & core)[..., np.newaxis], mask=mask, is_cut_out=True)


def _off_the_ground(pixels: Array) -> Array | None:
    """The large pieces that stand out from a plain ground, or None if there is no such ground."""
    colours = _ground_colours(pixels)
    if not colours:
        return None
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1))
    distances = np.array([_distance(planes, colour[:, np.newaxis, np.newaxis]) for colour in colours])
    nearest = distances.min(axis=0)
    plain = nearest <= _PLAIN_LEVELS
    if _border(plain).mean() < _LEAST_BORDER_COVERED or plain.mean() < _LEAST_GROUND_SHARE:
        return None
    return _large_pieces((nearest > _LEAST_CONTRAST) & ~_seams(distances <= _LEAST_CONTRAST))


def _ground_colours(pixels: Array) -> list[Array]:
    """The colours that are common on the border, commonest first."""
    border = _border(pixels)
    least = _LEAST_BORDER_SHARE * len(border)
    colours = []
    while len(border) >= least:
        numbers = border @ (256**2, 256, 1)
        _, firsts, counts = np.unique(numbers, return_index=True, return_counts=True)
        commonest = border[firsts[counts.argmax()]]
        distances = _distance(border.T, commonest[:, np.newaxis])
        if np.sum(distances <= _PLAIN_LEVELS) < least:
            break
        colours.append(commonest)
        border = border[distances > _LEAST_CONTRAST]
    return colours


def _border(image: Array) -> Array:
    return np.concatenate([image[0], image[-1], image[1:-1, 0], image[1:-1, -1]])


def _distance(planes: Array, colour: Array) -> Array:
    """In the channel that differs most. The channels lie along the first axis."""
    return np.asarray(abs(planes.astype(np.int16) - colour).max(axis=0))


def _seams(grounds: Array) -> Array:
    """Where two grounds meet, their colours are mixed into a line that is neither's."""
    near = [opencv().dilate(ground.view(np.uint8), NEIGHBOURS, iterations=2) for ground in grounds]
    return np.asarray(np.sum(near, axis=0, dtype=np.uint8) > 1)


def _large_pieces(region: Array) -> Array:
    _, labels = components(region)
    areas = np.bincount(labels[region], minlength=1)
    is_large = areas >= _LEAST_PIECE_SHARE * areas.max()
    return np.asarray(region & is_large.take(labels))


def _is_crescent_or_strip(region: Array) -> bool:
    """By its outer edge, since a dark pupil or a reflection may have the ground's colour."""
    cv2 = opencv()
    canvas = np.pad(region, 1).astype(np.uint8)
    edges, _ = cv2.findContours(canvas, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    area = sum(cv2.contourArea(edge) for edge in edges)
    if area < _MOST_OF_HULL * cv2.contourArea(cv2.convexHull(np.concatenate(edges))):
        return True
    filled = cv2.drawContours(canvas, edges, -1, (1,), cv2.FILLED)
    thickness = 2 * cv2.distanceTransform(filled, cv2.DIST_L2, cv2.DIST_MASK_3).max()
    return bool(area >= _LEAST_SLENDERNESS * thickness**2)


def _without_rim(outline: Array) -> Array:
    core = opencv().erode(outline.view(np.uint8), NEIGHBOURS).view(bool) & (depth(outline) > _RIM_DEPTH)
    return np.asarray(core if core.sum() >= _LEAST_CORE_SHARE * outline.sum() else outline)
