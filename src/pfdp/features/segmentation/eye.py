"""Finds the parts of an eye whose lower lid is pulled down: the reddest smooth band, and what lies above it."""

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.segmentation.steps import SIDE, basins, blur, cheapest_path, cv2, depth, lab
from pfdp.io.images.photo import Photo

_ROWS = np.arange(SIDE)[:, None]
_LEAST_IRIS = 100
#: In Lab's a. Photos of eyes stay under 1, and among noise some red band always looks like a lid.
_MOST_COLOUR_NOISE = 3
_NO_EYE = "no eye was found; retake the photo close up and upright, with the lower lid pulled down"


def eye_regions(photo: Photo) -> dict[str, Array]:
    """The iris, the sclera and the palpebral conjunctiva. A user's mask is the conjunctiva."""
    light, red, yellow = lab(photo.pixels)
    redness = blur(red + 0.6 * yellow, 0.7)
    conjunctiva = _conjunctiva(redness - np.median(redness)) if photo.mask is None else photo.mask
    if not conjunctiva.any():
        raise Unusable(_NO_EYE, "no_subject")
    cols = np.flatnonzero(conjunctiva.any(axis=0))
    # The eye is taken to reach as far above its lid as 0.7 of the lid's length.
    lid = np.interp(np.arange(SIDE), cols, conjunctiva.argmax(axis=0)[cols], 0, 0)
    half, middle = (cols[-1] - cols[0] + 1) / 2, (cols[-1] + cols[0]) / 2
    above = (lid > _ROWS) & (((_ROWS - lid.max()) / (1.4 * half)) ** 2 + ((_ROWS.T - middle) / half) ** 2 < 1)
    if above.sum() < _LEAST_IRIS:
        if photo.mask is None:
            raise Unusable(_NO_EYE, "no_subject")
        above = ~conjunctiva if not conjunctiva.all() else conjunctiva
    whiteness = blur(light - np.maximum(redness, 0), 1)
    sclera = _sclera(photo.pixels[..., 1], above, whiteness)
    iris = _iris(photo.pixels[..., 0], above & ~sclera)
    if photo.mask is None and not _looks_like_an_eye(conjunctiva, sclera, np.array([light, red, yellow, redness])):
        raise Unusable(_NO_EYE, "no_subject")
    return {"iris": iris, "sclera": sclera, "conjunctiva": conjunctiva}


def _looks_like_an_eye(conjunctiva: Array, sclera: Array, planes: Array) -> bool:
    """A long red band that sags in the middle, under something lighter and nearly colourless."""
    rows, cols = np.nonzero(conjunctiva)
    if len(set(cols.tolist())) < 50 or sclera.mean() < 0.015:
        return False
    if np.median(abs(planes[1] - blur(planes[1], 1))) > _MOST_COLOUR_NOISE:
        return False
    sag = -np.polyfit((cols - cols.mean()) / (np.ptp(cols) / 2), rows, 2)[0]
    (light, red, yellow, redness), (white, _, _, tint) = (
        np.median(planes[:, at], axis=1) for at in (conjunctiva, sclera)
    )
    return bool(sag > 5 and yellow < 0.8 * red and white > light + 5 and tint < min(redness - 10, 18))


def _conjunctiva(redness: Array) -> Array:
    ridge = cheapest_path(-redness.T / (np.percentile(redness, 98) + 1), 0.2)
    peak = blur(redness[ridge, np.arange(SIDE)][None], 3)
    strength = np.maximum(peak, 0) / max(peak.max(), 1e-3)
    below = (_ROWS - blur(ridge[None].astype(np.float32), 2)) / np.maximum(strength, 0.1) ** 0.35
    band = (redness > 0.73 * peak) & (strength > 0.45) & (below > -7) & (below < 20)
    return cv2.morphologyEx(band.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8)) > 0


def _sclera(green: Array, above: Array, whiteness: Array) -> Array:
    """The basins of the paper's watershed that are nearly as white as the whitest."""
    numbers = basins(green, above)
    means = np.bincount(numbers.ravel(), whiteness.ravel()) / np.maximum(np.bincount(numbers.ravel()), 1)
    darkest, whitest = np.percentile(means[numbers[above]], [5, 95])
    return np.asarray(above & (means[numbers] >= whitest - 0.3 * (whitest - darkest) - 1e-6))


def _iris(red: Array, place: Array) -> Array:
    """The dark region of at least 100 pixels with the largest inner circle, or nothing."""
    dark = place & (red <= max(np.percentile(red[place], 40), 25)) if place.any() else place
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(dark.view(np.uint8))
    large = dark & (stats[:, cv2.CC_STAT_AREA].take(np.asarray(numbers, int)) > _LEAST_IRIS)
    return np.asarray(large & (numbers == numbers.flat[depth(large).argmax()]))
