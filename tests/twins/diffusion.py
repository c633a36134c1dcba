"""Nonlinear diffusion in float64, a whole plane at a time."""

import numpy as np
from scipy import ndimage

CONDUCTIVITIES = {
    "g1": lambda q: np.exp(-q),
    "g2": lambda q: 1 / (1 + q),
    "weickert": lambda q: 1 - np.exp(-3.315 / np.maximum(q, 1e-9) ** 4),
    "charbonnier": lambda q: 1 / np.sqrt(1 + q),
    "constant": np.ones_like,
}


def gradient(image):
    smooth = ndimage.gaussian_filter(image, 1, mode="nearest", radius=2)
    kernel = np.outer([3, 10, 3], [-1, 0, 1]) / 32
    across = ndimage.correlate(smooth, kernel, mode="mirror")
    down = ndimage.correlate(smooth, kernel.T, mode="mirror")
    return np.hypot(across, down)


def contrast_of(image):
    inner = gradient(image)[1:-1, 1:-1]
    counts, edges = np.histogram(inner[inner > 1e-9], 300, (0, inner.max()))
    return edges[1 + np.searchsorted(counts.cumsum(), counts.sum() * 7 // 10)]


def inflow(image, conductivity):
    total = np.zeros_like(image)
    for into, values, g in [(total, image, conductivity), (total.T, image.T, conductivity.T)]:
        flow = (g[1:] + g[:-1]) / 2 * (values[1:] - values[:-1])
        into[:-1] += flow
        into[1:] -= flow
    return total


def diffuse(image, time, kind, contrast, steps):
    """Small explicit steps, each with its own conductivity."""
    image = image.astype(float)
    for _ in range(steps):
        image += time / steps * inflow(image, CONDUCTIVITIES[kind]((gradient(image) / contrast) ** 2))
    return image


def scale_space(image, levels, kind, contrast):
    found = [ndimage.gaussian_filter(image.astype(float), 1.6, mode="nearest", radius=4)]
    for time in np.diff((1.6 * 2 ** (np.arange(levels) / 4)) ** 2 / 2):
        level = found[-1].copy()
        count = int(np.ceil(np.sqrt(12 * time + 0.25) - 0.5))
        conductivity = CONDUCTIVITIES[kind]((gradient(level) / contrast) ** 2)
        sizes = 1.5 * time / (count * (count + 1) * np.cos(np.pi * (2 * np.arange(count) + 1) / (4 * count + 2)) ** 2)
        for size in sizes[::-1]:  # the order matters only to rounding
            change = size * inflow(level, conductivity)
            change[np.ix_([0, -1], [0, -1])] = 0
            level += change
        found.append(level)
    return np.array(found)
