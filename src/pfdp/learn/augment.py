"""The PFDP paper's augmentations."""

import cv2
import numpy as np

from pfdp.kernels.batch import Array


def augmented(image: Array, random: np.random.Generator, flip: bool) -> Array:
    """Zoomed by up to 20%, shifted by up to 5%, turned by up to 10 degrees, and up to 10% lighter or darker."""
    height, width = image.shape[:2]
    move = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), random.uniform(-10, 10), random.uniform(1, 1.2))
    move[:, 2] = move[:, 2] + random.uniform(-0.05, 0.05, 2) * (width, height)
    moved = cv2.warpAffine(image, move, (width, height), borderMode=cv2.BORDER_REFLECT_101)
    lit = cv2.convertScaleAbs(moved, alpha=random.uniform(0.9, 1.1))
    return cv2.flip(lit, 1) if flip else lit
