"""Synthetic pictures with detail at every scale."""

from functools import cache

import cv2
import numpy as np


@cache
def scene(seed=0, shape=(360, 480)):
    random = np.random.default_rng(seed)
    total = np.zeros(shape, np.float32)
    for cell in 3, 8, 20, 50:
        grid = random.normal(size=(shape[0] // cell + 2, shape[1] // cell + 2))
        total += cv2.resize(np.float32(grid), shape[::-1], interpolation=cv2.INTER_CUBIC)
    image = np.uint8(np.clip(128 + 22 * total, 0, 255))
    image.flags.writeable = False
    return image
