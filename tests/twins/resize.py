"""Bicubic resizing as two matrices, in floating point."""

import numpy as np


def weights(inputs, outputs):
    step = inputs / outputs
    x = abs((np.arange(inputs) + 0.5 - step * (np.arange(outputs)[:, None] + 0.5)) / max(step, 1))
    kernel = np.select([x < 1, x < 2], [1.5 * x**3 - 2.5 * x**2 + 1, -0.5 * x**3 + 2.5 * x**2 - 4 * x + 2])
    return kernel / kernel.sum(axis=1, keepdims=True)


def resize(image, size):
    down = np.tensordot(weights(image.shape[0], size[0]), image, 1).clip(0, 255)
    return np.einsum("xc,rc...->rx...", weights(image.shape[1], size[1]), down).clip(0, 255)
