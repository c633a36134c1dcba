"""Augmentations: the PFDP paper's, and those that stand for a phone and its flash."""

import cv2
import numpy as np

from pfdp.array_types import Array


def augmented(image: Array, random: np.random.Generator, flip: bool) -> Array:
    """Zoomed by up to 20%, shifted by up to 5%, turned by up to 10 degrees, and up to 10% lighter or darker."""
    moved = _moved(image, random, most_tilt=10, least_zoom=1, most_shift=0.05)
    lit = cv2.convertScaleAbs(moved, alpha=random.uniform(0.9, 1.1))
    return cv2.flip(lit, 1) if flip else lit


def rephotographed(image: Array, random: np.random.Generator, flip: bool) -> Array:
    """As a finder might frame the same subject under another light. Half of the copies get glare, sick or not."""
    moved = _moved(image, random, most_tilt=18, least_zoom=0.9, most_shift=0.07)
    if random.random() < 0.5:
        moved = with_glare(moved, random)
    gains = random.uniform(0.9, 1.1) * np.exp(random.normal(0, 0.08, 3))
    lit = cv2.transform(moved, np.diag(gains))
    return cv2.flip(lit, 1) if flip else lit


def _moved(
    image: Array, random: np.random.Generator, *, most_tilt: float, least_zoom: float, most_shift: float
) -> Array:
    height, width = image.shape[:2]
    centre = (width - 1) / 2, (height - 1) / 2
    move = cv2.getRotationMatrix2D(centre, random.uniform(-most_tilt, most_tilt), random.uniform(least_zoom, 1.2))
    move[:, 2] = move[:, 2] + random.uniform(-most_shift, most_shift, 2) * (width, height)
    return cv2.warpAffine(image, move, (width, height), borderMode=cv2.BORDER_REFLECT_101)


def with_glare(image: Array, random: np.random.Generator) -> Array:
    """With the reflections of a flash on wet flesh: clusters of small, sharp, nearly white spots."""
    height, width = image.shape[:2]
    side = min(height, width)
    spots = np.zeros((height, width), np.uint8)
    for _ in range(random.integers(1, 6)):
        centre = random.uniform(0.05, 0.95, 2) * (width, height)
        count = random.integers(1, 10)
        places = centre + random.normal(0, 0.05 * side, (count, 2))
        axes = side * np.exp(random.normal(np.log(0.008), 0.35, (count, 1)) + random.normal(0, 0.25, (count, 2)))
        for place, (across, down) in zip(places, axes, strict=True):
            outline = ((place[0], place[1]), (2 * across, 2 * down), random.uniform(0, 180))
            cv2.ellipse(spots, outline, (random.uniform(110, 255),), -1)
    light = cv2.GaussianBlur(spots, (0, 0), side * random.uniform(0.002, 0.006))
    return cv2.add(image, cv2.merge([light] * 3))
