"""Finds a tongue: the closed curve around the pinkest place that best follows a fall in light and pinkness.

Light and pinkness are made of the logarithms of the channels, so that their differences hardly depend on exposure.
A constant with no other reason was set by trial on labelled photos: those of the shapes on every other photo, and
the limits for refusing on all of them.
"""

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.segmentation.steps import NEIGHBOURS, SIDE, basins, blur, cheapest_path, depth, opencv
from pfdp.io.images.photo import Photo

#: Added to each channel before its logarithm, which would magnify the noise of dark pixels.
_BLACK_LEVEL = np.float32(10)
#: Light is red, blurred. Pinkness is this mix of red and blue, less green, blurred.
_LIGHT_SIGMA = 0.6
_RED_IN_PINK = 0.3
_BLUE_IN_PINK = 0.7
_PINK_SIGMA = 1
#: Added to the deviation by which pinkness is divided, so that a plain photo's noise is not magnified.
_LEAST_PINK_DEVIATION = 0.01

#: The search starts in the middle of what is pink, light and near this (x, y), a little above the photo's centre.
_USUAL_CENTRE = (62, 56)
_USUAL_CENTRE_SIGMA = 30
_START_PINK_SIGMA = 4
_START_LIGHT_POWER = 2

#: The curve crosses each of these rays from the centre once, between the two radii.
_RAYS = 64
_LEAST_RADIUS = 10
_MOST_RADIUS = 80
_CURVE_STIFFNESS = 0.05
#: Rays that are repeated at each end of the path, so that its ends meet.
_WRAPPED_RAYS = 12
#: The corners of the curve are drawn to a sixteenth of a pixel.
_FRACTION_BITS = 4

#: The terms of an edge's cost. A gain scales a slope before tanh limits it, and a weight scales the result.
_LIGHT_GAIN = 10
_ANY_EDGE_WEIGHT = 0.1
_PINK_GAIN = 3
_PINK_WEIGHT = 0.5
_SHADOW_LINE_GAIN = 10
_SHADOW_LINE_WEIGHT = 0.3
#: The terms of what a curve encloses. The tongue's own light and pinkness are the medians within these radii.
_CORE_LIGHT_RADIUS = 16
_CORE_PINK_RADIUS = 20
#: A pixel that is darker than the core by more than the margin costs, and one that is nearly as pink earns.
_SHADOW_MARGIN = 0.3
_SHADOW_WEIGHT = 0.3
_PINK_MARGIN = 1
_PINK_REWARD = 0.03
#: The cost of a crossing within the least radius. It is more than the clearest edge earns.
_TOO_NEAR_COST = 5

#: Limits for refusing. The mean reward of the curve's edge, and the tongue's share of the photo.
_LEAST_EDGE = 0.42
_LEAST_AREA = 0.05
#: A pink pixel has more red and blue than these multiples of its green, and a tongue has this share of them.
_PINK_RED_TO_GREEN = 1.08
_PINK_BLUE_TO_GREEN = 0.7
_LEAST_PINK_SHARE = 0.8
#: Blue's excess over green, as a share of red's: more is purple.
_MOST_PURPLE = 0.6
#: The median difference between light and its blur.
_MOST_ROUGHNESS = 0.028
_ROUGHNESS_SIGMA = 2

#: Regions and zones go by depth, from 0 at the outline to 1, and by the way down, from 0 at the root to 1 at the tip.
_OUTER_MOST_DEPTH = 0.6
_WHOLE_LEAST_DEPTH = 0.12
_ROOT_LEAST_DEPTH = 0.3
_MIDDLE_LEAST_DEPTH = 0.5
_RIM_LEAST_DEPTH = 0.1
_SIDES_MOST_DEPTH = 0.4
_SIDES_START = 0.3
_MIDDLE_START = 0.35
_MIDDLE_END = 0.7
_TIP_START = 0.75

_Y, _X = np.mgrid[:SIDE, :SIDE]
_XY = np.array([_X, _Y])
_CENTRALITY = np.exp(-((_X - _USUAL_CENTRE[0]) ** 2 + (_Y - _USUAL_CENTRE[1]) ** 2) / (2 * _USUAL_CENTRE_SIGMA**2))
_ANGLES = np.arange(_RAYS)[:, None] * 2 * np.pi / _RAYS
#: The offsets (x or y, ray, radius) from the centre.
_RAY_OFFSETS = (np.array([np.cos(_ANGLES), np.sin(_ANGLES)]) * np.arange(_MOST_RADIUS)).astype(np.float32)
_NO_TONGUE = "no tongue was found; retake the photo from the front, with the tongue out and in the middle"


def tongue_outline(photo: Photo) -> Array:
    """The whole tongue. A user's mask is trusted."""
    if photo.mask is not None:
        return photo.mask
    red, green, blue = np.log(photo.pixels.transpose(2, 0, 1) + _BLACK_LEVEL)
    light = blur(red, _LIGHT_SIGMA)
    pink = blur(_RED_IN_PINK * red + _BLUE_IN_PINK * blue - green, _PINK_SIGMA)
    start = _starting_point(light, pink)
    pink /= pink.std() + _LEAST_PINK_DEVIATION

    # The second curve is drawn around the middle of the first.
    rough, _ = _best_curve(light, pink, start)
    inside, edge = _best_curve(light, pink, _centroid(rough))
    if edge < _LEAST_EDGE or inside.mean() < _LEAST_AREA or not _looks_like_a_tongue(photo.pixels, light, inside):
        raise Unusable(_NO_TONGUE, "no_subject")
    return inside


def tongue_regions(photo: Photo) -> dict[str, Array]:
    """As in the pallor paper: basins that touch the outline are the outer tongue. The deep middle never is."""
    outline = tongue_outline(photo)
    labels = basins(photo.pixels[..., 1], outline)
    interior = opencv().erode(outline.view(np.uint8), NEIGHBOURS, borderValue=(0,)).view(bool)
    touching = np.isin(labels, labels[outline & ~interior])
    outer = touching & outline & (depth(outline) < _OUTER_MOST_DEPTH)
    return {"inner tongue": outline & ~outer, "outer tongue": outer}


def tongue_zones(photo: Photo) -> dict[str, Array]:
    """Five overlapping zones, clear of the outline and its shadow. One that would be empty is the whole outline."""
    outline = tongue_outline(photo)
    deep = depth(outline)
    rows = np.flatnonzero(outline.any(axis=1))
    down = (_Y - rows[0]) / max(rows[-1] - rows[0], 1)
    zones = {
        "tongue": deep > _WHOLE_LEAST_DEPTH,
        "root": (deep > _ROOT_LEAST_DEPTH) & (down < _MIDDLE_START),
        "middle": (deep > _MIDDLE_LEAST_DEPTH) & (down >= _MIDDLE_START) & (down < _MIDDLE_END),
        "tip": (deep > _RIM_LEAST_DEPTH) & (down >= _TIP_START),
        "sides": (deep > _RIM_LEAST_DEPTH) & (deep < _SIDES_MOST_DEPTH) & (down > _SIDES_START) & (down < _TIP_START),
    }
    return {name: zone if zone.any() else outline for name, zone in zones.items()}


def _starting_point(light: Array, pink: Array) -> Array:
    pinker = np.maximum(blur(pink, _START_PINK_SIGMA) - np.median(pink), 0)
    weights = _CENTRALITY * np.exp(_START_LIGHT_POWER * light) * pinker
    return _centroid(weights + 1e-9)  # where nothing is pink, the photo's centre


def _centroid(weights: Array) -> Array:
    """As (x, y)."""
    return np.asarray((_XY * weights).sum(axis=(1, 2)) / weights.sum())


def _best_curve(light: Array, pink: Array, centre: Array) -> tuple[Array, float]:
    """The inside of the cheapest curve around `centre`, and how clear its edge is."""
    cv2 = opencv()
    x, y = _RAY_OFFSETS + centre.astype(np.float32)[:, None, None]
    ray_light = cv2.remap(light, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    ray_pink = cv2.remap(pink, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    edge_cost = _edge_cost(ray_light, ray_pink)
    outside_photo = (np.minimum(x, y) < 0) | (np.maximum(x, y) > SIDE - 1)
    cost = edge_cost + _enclosed_cost(ray_light, ray_pink) + outside_photo
    cost[:, :_LEAST_RADIUS] += _TOO_NEAR_COST

    wrapped = np.vstack([cost[-_WRAPPED_RAYS:], cost, cost[:_WRAPPED_RAYS]])
    radii = cheapest_path(wrapped, _CURVE_STIFFNESS)[_WRAPPED_RAYS:-_WRAPPED_RAYS]
    crossings = (np.arange(_RAYS), radii)
    corners = np.column_stack([x[crossings], y[crossings]])
    fixed_point = np.rint(2**_FRACTION_BITS * corners).astype(np.int32)
    filled = cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), [fixed_point], (1,), shift=_FRACTION_BITS)
    return filled > 0, -float(edge_cost[crossings].mean())


def _edge_cost(light: Array, pink: Array) -> Array:
    """For each (ray, radius): low where light and pinkness fall outwards, and in the line of shadow around a tongue."""
    slope = np.gradient(light, axis=1)
    light_rise = np.tanh(_LIGHT_GAIN * slope)
    pink_rise = np.tanh(_PINK_GAIN * np.gradient(pink, axis=1))
    shadow_line = np.tanh(_SHADOW_LINE_GAIN * np.gradient(slope, axis=1))
    cost = light_rise - _ANY_EDGE_WEIGHT * abs(light_rise) + _PINK_WEIGHT * pink_rise
    return np.asarray(cost - _SHADOW_LINE_WEIGHT * shadow_line)


def _enclosed_cost(light: Array, pink: Array) -> Array:
    """For each (ray, radius): the cost of all that lies nearer to the centre."""
    shadow = np.maximum(np.median(light[:, :_CORE_LIGHT_RADIUS]) - light - _SHADOW_MARGIN, 0)
    pinkness = np.tanh(pink - np.median(pink[:, :_CORE_PINK_RADIUS]) + _PINK_MARGIN)
    return np.asarray(np.cumsum(_SHADOW_WEIGHT * shadow - _PINK_REWARD * pinkness, axis=1))


def _looks_like_a_tongue(pixels: Array, light: Array, inside: Array) -> bool:
    """Pink, smooth, and no darker than what is around it."""
    red, green, blue = pixels[inside].T.astype(np.float32)
    pink_share = np.mean((red > _PINK_RED_TO_GREEN * green) & (blue > _PINK_BLUE_TO_GREEN * green))
    if pink_share <= _LEAST_PINK_SHARE:
        return False
    if np.mean(blue - green) >= _MOST_PURPLE * np.mean(red - green):
        return False
    roughness = np.median(abs(light - blur(light, _ROUGHNESS_SIGMA))[inside])
    return bool(roughness < _MOST_ROUGHNESS and light[inside].mean() > light.mean())
