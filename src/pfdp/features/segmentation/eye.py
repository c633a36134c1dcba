"""Finds the parts of an eye whose lower lid is pulled down: the reddest smooth band, and what lies above it.

Colours are in CIE Lab's units. A constant with no other reason was set by trial on labelled photos: those of the
shapes on every other photo, and the limits for refusing on all of them.
"""

from typing import NamedTuple

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.segmentation.cut_outs import cut_out_outline
from pfdp.features.segmentation.steps import (
    NEIGHBOURS,
    SIDE,
    basins,
    blur,
    cheapest_path,
    components,
    depth,
    lab,
    opencv,
)
from pfdp.io.images.photo import Photo

#: Redness is Lab's a plus this much of its b, blurred.
_YELLOW_IN_REDNESS = 0.6
_REDNESS_SIGMA = 0.7
#: Whiteness is lightness less redness, blurred.
_WHITENESS_SIGMA = 1

#: The ridge is the reddest smooth path from left to right. Redness is scaled by this percentile of itself.
_RIDGE_SCALE_PERCENTILE = 98
_RIDGE_STIFFNESS = 0.2
#: Blurs along the ridge, of its redness and of its height.
_RIDGE_REDNESS_SIGMA = 3
_RIDGE_HEIGHT_SIGMA = 2
#: The conjunctiva is the band around the ridge that has this share of the ridge's redness in the same column.
_BAND_REDNESS = 0.73
#: A column's strength is its ridge's share of the highest redness. The band ends where it falls to this.
_LEAST_STRENGTH = 0.45
#: The band's reach above and below the ridge at full strength. It narrows by this power of the strength.
_BAND_ABOVE = 7
_BAND_BELOW = 20
_BAND_TAPER = 0.35

#: The eye is taken to reach as far above its lid as this share of the lid's length.
_EYE_HEIGHT = 0.7
#: The sclera's basins lie in this top share of the range between two percentiles of whiteness.
_SCLERA_SHARE = 0.3
_WHITENESS_PERCENTILES = (5, 95)
#: The paper's least area of an iris.
_LEAST_IRIS = 100
#: The paper's iris has red under 0.1. That is raised to a percentile, for eyes that are lighter.
_IRIS_RED = 25
_IRIS_PERCENTILE = 40

#: Limits for refusing. The conjunctiva's length, and how far its middle hangs below its ends.
_LEAST_LID_COLUMNS = 50
_LEAST_SAG = 5
#: The conjunctiva's b over its a: a yellower band is skin.
_MOST_YELLOW_TO_RED = 0.8
#: The sclera's share of the photo, how much lighter and less red it is than the conjunctiva, and its own redness.
_LEAST_SCLERA_SHARE = 0.015
_SCLERA_LIGHTER_BY = 5
_SCLERA_LESS_RED_BY = 10
_MOST_SCLERA_REDNESS = 18
#: In Lab's a, against its blur. Photos of eyes stay under 1, and among noise some red band always looks like a lid.
_MOST_COLOUR_NOISE = 3
_COLOUR_NOISE_SIGMA = 1

_ROWS = np.arange(SIDE)[:, None]
_COLUMNS = np.arange(SIDE)
_NO_EYE = "no eye was found; retake the photo close up and upright, with the lower lid pulled down"
_CUT_OUT = (
    "this is a cut-out, and the method needs the whole eye; give the whole photo, or fit pallor-eye without --paper"
)


class _Colours(NamedTuple):
    """Planes of a photo, or their medians in a region."""

    lightness: Array
    a: Array
    b: Array
    redness: Array


def eye_regions(photo: Photo) -> dict[str, Array]:
    """The iris, the sclera and the palpebral conjunctiva. A user's mask is the conjunctiva, and is trusted."""
    lightness, a, b = lab(photo.pixels)
    redness = blur(a + _YELLOW_IN_REDNESS * b, _REDNESS_SIGMA)
    searched = photo.mask is None
    conjunctiva = _conjunctiva(redness - np.median(redness)) if photo.mask is None else photo.mask
    if not conjunctiva.any():
        raise _no_eye(photo)

    eyeball = _above_lid(conjunctiva)
    if eyeball.sum() < _LEAST_IRIS:
        if searched:
            raise _no_eye(photo)
        eyeball = conjunctiva if conjunctiva.all() else ~conjunctiva

    whiteness = blur(lightness - np.maximum(redness, 0), _WHITENESS_SIGMA)
    sclera = _sclera(photo.pixels[..., 1], eyeball, whiteness)
    iris = _iris(photo.pixels[..., 0], eyeball & ~sclera)
    if searched and not _looks_like_an_eye(conjunctiva, sclera, _Colours(lightness, a, b, redness)):
        raise _no_eye(photo)
    return {"iris": iris, "sclera": sclera, "conjunctiva": conjunctiva}


def _no_eye(photo: Photo) -> Unusable:
    return Unusable(_NO_EYE if cut_out_outline(photo.pixels) is None else _CUT_OUT, "no_subject")


def _conjunctiva(redness: Array) -> Array:
    """The band around the ridge. `redness` is 0 at the photo's median."""
    scale = np.percentile(redness, _RIDGE_SCALE_PERCENTILE) + 1
    ridge = cheapest_path(-redness.T / scale, _RIDGE_STIFFNESS)  # a row for each column
    ridge_redness = blur(redness[ridge, _COLUMNS][None], _RIDGE_REDNESS_SIGMA)
    ridge_height = blur(ridge[None].astype(np.float32), _RIDGE_HEIGHT_SIGMA)

    # The two floors only keep the divisors from 0.
    strength = np.maximum(ridge_redness, 0) / max(ridge_redness.max(), 1e-3)
    width = np.maximum(strength, 0.1) ** _BAND_TAPER
    below = (_ROWS - ridge_height) / width

    near = (below > -_BAND_ABOVE) & (below < _BAND_BELOW)
    band = near & (redness > _BAND_REDNESS * ridge_redness) & (strength > _LEAST_STRENGTH)
    cv2 = opencv()
    return np.asarray(cv2.morphologyEx(band.view(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS) > 0)


def _above_lid(conjunctiva: Array) -> Array:
    """What lies above the conjunctiva, within an ellipse as wide as it."""
    columns = np.flatnonzero(conjunctiva.any(axis=0))
    top_rows = conjunctiva.argmax(axis=0)[columns]
    lid = np.interp(_COLUMNS, columns, top_rows, left=0, right=0)
    length = columns[-1] - columns[0] + 1
    middle = (columns[-1] + columns[0]) / 2
    down = (_ROWS - lid.max()) / (_EYE_HEIGHT * length)
    across = (_COLUMNS - middle) / (length / 2)
    return np.asarray((lid > _ROWS) & (down**2 + across**2 < 1))


def _sclera(green: Array, eyeball: Array, whiteness: Array) -> Array:
    """The basins of the paper's watershed that are nearly as white as the whitest."""
    labels = basins(green, eyeball)
    areas = np.maximum(np.bincount(labels.ravel()), 1)
    means = np.bincount(labels.ravel(), whiteness.ravel()) / areas
    basin_whiteness = means[labels]
    darkest, whitest = np.percentile(basin_whiteness[eyeball], _WHITENESS_PERCENTILES)
    least = whitest - _SCLERA_SHARE * (whitest - darkest) - 1e-6  # rounding must not exclude the only basin
    return np.asarray(eyeball & (basin_whiteness >= least))


def _iris(red: Array, candidates: Array) -> Array:
    """Of the dark regions that are large enough, the one with the largest inner circle; or nothing."""
    if not candidates.any():
        return candidates
    most_red = max(np.percentile(red[candidates], _IRIS_PERCENTILE), _IRIS_RED)
    dark = candidates & (red <= most_red)
    _, labels = components(dark)
    areas = np.bincount(labels.ravel())
    large = dark & (areas.take(labels) > _LEAST_IRIS)
    widest = labels.flat[depth(large).argmax()]
    return np.asarray(large & (labels == widest))


def _looks_like_an_eye(conjunctiva: Array, sclera: Array, colours: _Colours) -> bool:
    """A long red band that sags in the middle, under something lighter and nearly colourless."""
    if conjunctiva.any(axis=0).sum() < _LEAST_LID_COLUMNS or sclera.mean() < _LEAST_SCLERA_SHARE:
        return False
    noise = np.median(abs(colours.a - blur(colours.a, _COLOUR_NOISE_SIGMA)))
    if noise > _MOST_COLOUR_NOISE:
        return False
    planes = np.array(colours)
    lid = _Colours(*np.median(planes[:, conjunctiva], axis=1))
    white = _Colours(*np.median(planes[:, sclera], axis=1))
    return bool(
        _sag(conjunctiva) > _LEAST_SAG
        and lid.b < _MOST_YELLOW_TO_RED * lid.a
        and white.lightness > lid.lightness + _SCLERA_LIGHTER_BY
        and white.redness < lid.redness - _SCLERA_LESS_RED_BY
        and white.redness < _MOST_SCLERA_REDNESS
    )


def _sag(band: Array) -> float:
    """How many rows the middle of a band lies below its ends, by the parabola that fits it best."""
    rows, columns = np.nonzero(band)
    across = (columns - columns.mean()) / (np.ptp(columns) / 2)
    return -float(np.polyfit(across, rows, 2)[0])
