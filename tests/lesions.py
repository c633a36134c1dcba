"""Synthetic skin with a round patch, whose class lies in its colour or its texture."""

import numpy as np

import pfdp

COLOURS = {"normal": (190, 130, 110), "blue": (150, 130, 150), "rough": (190, 130, 110)}


def lesion(label, seed, side=224, radius=70):
    """The picture and the patch's outline."""
    random = np.random.default_rng(seed)
    rows, columns = np.mgrid[:side, :side] - side / 2 + random.integers(-8, 9, (2, 1, 1))
    mask = np.hypot(rows, columns) < radius
    canvas = np.where(mask[..., None], COLOURS[label], (215, 170, 140)) + random.normal(0, 3, 3)
    canvas += pfdp.gaussian(random.normal(0, 40, (side, side)), 2)[..., None]
    if label == "rough":
        canvas += (mask * pfdp.gaussian(random.normal(0, 30, (side, side)), 0.8))[..., None]
    return np.uint8(canvas.clip(0, 255)), mask


def with_other_surroundings(image, mask):
    noise = np.random.default_rng(0).integers(0, 256, image.shape, np.uint8)
    return np.where(mask[..., None] if image.ndim == 3 else mask, image, noise)
