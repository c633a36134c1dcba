"""Finds a tongue: the closed curve around the pinkest place that best follows a fall in light and pinkness."""

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.segmentation.steps import SIDE, basins, blur, cheapest_path, cv2, depth
from pfdp.io.images.photo import Photo

_RAYS, _LENGTH, _SHORTEST = 64, 80, 10
_TURNS = np.arange(_RAYS)[:, None] * 2 * np.pi / _RAYS
_SPOKES = (np.array([np.cos(_TURNS), np.sin(_TURNS)]) * np.arange(_LENGTH)).astype(np.float32)
_GRID = np.mgrid[:SIDE, :SIDE][::-1]  # x, y
_CENTRAL = np.exp(-((_GRID[0] - 62) ** 2 + (_GRID[1] - 56) ** 2) / 1800)


def tongue_outline(photo: Photo) -> Array:
    if photo.mask is not None:
        return photo.mask
    red, green, blue = np.log(photo.pixels.transpose(2, 0, 1) + np.float32(10))
    light, pink = blur(red, 0.6), blur(0.3 * red + 0.7 * blue - green, 1)
    weights = _CENTRAL * np.exp(2 * light) * np.maximum(blur(pink, 4) - np.median(pink), 0) + 1e-9
    pink /= pink.std() + 0.01
    for _ in range(2):  # the second curve is drawn around the middle of the first
        weights, edge = _curve(light, pink, (_GRID * weights).sum(axis=(1, 2)) / weights.sum())
    inside: Array = weights > 0
    if edge < 0.42 or inside.mean() < 0.05 or not _looks_like_a_tongue(photo.pixels, light, inside):
        raise Unusable(
            "no tongue was found; retake the photo from the front, with the tongue out and in the middle", "no_subject"
        )
    return inside


def _looks_like_a_tongue(pixels: Array, light: Array, inside: Array) -> bool:
    """Pink, smooth, and no darker than what is around it."""
    red, green, blue = pixels[inside].T.astype(np.float32)
    pink = np.mean((red > 1.08 * green) & (blue > 0.7 * green)) > 0.8 and np.mean(blue - green) < 0.6 * np.mean(
        red - green
    )
    return bool(pink and np.median(abs(light - blur(light, 2))[inside]) < 0.028 and light[inside].mean() > light.mean())


def _curve(light: Array, pink: Array, centre: Array) -> tuple[Array, float]:
    """The inside of the best curve, and how clear its edge is."""
    x, y = _SPOKES + centre.astype(np.float32)[:, None, None]
    light, pink = (cv2.remap(one, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) for one in (light, pink))
    slope = np.gradient(light, axis=1)
    rise = np.tanh(10 * slope)
    edges = rise - 0.1 * abs(rise) + 0.5 * np.tanh(3 * np.gradient(pink, axis=1))
    edges -= 0.3 * np.tanh(10 * np.gradient(slope, axis=1))  # the line of shadow around a tongue
    shadow = np.maximum(np.median(light[:, :16]) - light - 0.3, 0)
    enclosed = np.cumsum(0.3 * shadow - 0.03 * np.tanh(pink - np.median(pink[:, :20]) + 1), axis=1)
    cost = edges + enclosed + ((np.minimum(x, y) < 0) | (np.maximum(x, y) > SIDE - 1))
    cost[:, :_SHORTEST] += 5
    ends = np.arange(_RAYS), cheapest_path(np.vstack([cost[-12:], cost, cost[:12]]), 0.05)[12:-12]  # ends that meet
    corners = np.rint(16 * np.column_stack([x[ends], y[ends]])).astype(np.int32)
    return cv2.fillPoly(np.zeros((SIDE, SIDE), np.uint8), [corners], (1,), shift=4), -float(edges[ends].mean())


def tongue_regions(photo: Photo) -> dict[str, Array]:
    """As in the pallor paper: basins that touch the outline are the outer tongue. The deep middle never is."""
    outline = tongue_outline(photo)
    numbers, deep = basins(photo.pixels[..., 1], outline), depth(outline)
    rim = outline & ~cv2.erode(outline.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,)).view(bool)
    outer = np.isin(numbers, numbers[rim]) & outline & (deep < 0.6)
    return {"inner tongue": outline & ~outer, "outer tongue": outer}


def tongue_zones(photo: Photo) -> dict[str, Array]:
    """Five overlapping zones, clear of the outline and its shadow."""
    outline = tongue_outline(photo)
    deep, rows = depth(outline), np.flatnonzero(outline.any(axis=1))
    down = (_GRID[1] - rows[0]) / max(rows[-1] - rows[0], 1)
    zones = {
        "tongue": deep > 0.12,
        "root": (deep > 0.3) & (down < 0.35),
        "middle": (deep > 0.5) & (down >= 0.35) & (down < 0.7),
        "tip": (deep > 0.1) & (down >= 0.75),
        "sides": (deep > 0.1) & (deep < 0.4) & (down > 0.3) & (down < 0.75),
    }
    return {name: zone if zone.any() else outline for name, zone in zones.items()}
