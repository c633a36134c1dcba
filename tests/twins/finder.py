"""The finder's cells and layers, in plain floating point."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage


def cells(image):
    red, green, blue = np.moveaxis(image.astype(float), 2, 0)
    light = (red + 2 * green + blue) / 4
    redness = (red - green) / (red + green + 16)
    across, down = np.zeros((2, *light.shape))
    across[:, 1:-1] = light[:, 2:] - light[:, :-2]
    down[1:-1] = light[2:] - light[:-2]
    length = np.hypot(across, down)
    angles = np.radians(30 * np.arange(12))
    planes = [np.maximum(across * np.cos(angle) + down * np.sin(angle) - 0.707 * length, 0) for angle in angles]
    means = np.dstack([*planes, light, redness, length])
    for axis in (0, 1):
        pairs = np.add.reduceat(means, np.arange(0, means.shape[axis], 2), axis) / 2
        smooth = ndimage.correlate1d(pairs, np.array([1, 3, 3, 1]) / 8, axis, mode="nearest", origin=-1)
        means = smooth.take(np.arange(0, pairs.shape[axis], 2), axis)
    light, redness, length = np.moveaxis(means[..., 12:], 2, 0)
    near_light, near_redness, near_length = (
        ndimage.uniform_filter(plane, 3, mode="nearest") for plane in (light, redness, length)
    )
    lit = near_light + 12
    return np.dstack(
        [
            np.sqrt(80000 * means[..., :12] / (near_length + 0.02 * lit)[..., None]),
            128 + 500 * (light - near_light) / lit,
            128 + 1200 * (redness - near_redness),
            np.sqrt(80000 * length / lit),
            60 + 250 * redness,
        ]
    ).clip(0, 255)


def correlate(layer, values):
    windows = sliding_window_view(values.astype(float), (layer.side, layer.side), axis=(0, 1))
    return np.einsum("rciyx,yxio->rco", windows, layer.weights.astype(float)) * layer.scale + layer.biases


def network(layers, values):
    for layer in layers[:-1]:
        values = correlate(layer, values)
        if layer.pooled:
            values = sliding_window_view(values, (2, 2), axis=(0, 1))[::2, ::2].max(axis=(3, 4))
        values = values.clip(0, 32767).round()
    return correlate(layers[-1], values)[0, 0]
