"""Augmentations: the PFDP paper's, and those that stand for a phone and its flash."""

import cv2
import numpy as np

from pfdp.array_types import Array

#: The shares of copies that get each. They were set by trial on real mouths and in cross-validation.
_WITH_GLARE = 0.5
_WITH_TEETH = 0.4
_WITH_TONGUE = 0.5
_ENAMEL = (225, 215, 195)


def augmented(image: Array, random: np.random.Generator, flip: bool) -> Array:
    """Zoomed by up to 20%, shifted by up to 5%, turned by up to 10 degrees, and up to 10% lighter or darker."""
    moved = _moved(image, random, most_tilt=10, least_zoom=1, most_shift=0.05)
    lit = cv2.convertScaleAbs(moved, alpha=random.uniform(0.9, 1.1))
    return cv2.flip(lit, 1) if flip else lit


def rephotographed(image: Array, random: np.random.Generator, flip: bool) -> Array:
    """As a finder might frame the same subject under another light. Some get glare, teeth or a tongue, sick or not."""
    moved = _moved(image, random, most_tilt=18, least_zoom=0.9, most_shift=0.07)
    if random.random() < _WITH_GLARE:
        moved = with_glare(moved, random)
    gains = random.uniform(0.9, 1.1) * np.exp(random.normal(0, 0.08, 3))
    lit = cv2.transform(moved, np.diag(gains))
    if random.random() < _WITH_TEETH:
        lit = _with_teeth(lit, random)
    if random.random() < _WITH_TONGUE:
        lit = _with_coated_tongue(lit, random)
    return cv2.flip(lit, 1) if flip else lit


def _with_teeth(image: Array, random: np.random.Generator) -> Array:
    """With an arch of upper teeth and its shadow, which a box on a real mouth often takes in and a close-up never."""
    height, width = image.shape[:2]
    from_middle = np.linspace(-1, 1, width, dtype=np.float32)
    edge = height * (random.uniform(0.02, 0.14) + random.uniform(0, 0.12) * from_middle**2)
    reach = height // 2  # nothing below this changes
    below_edge = (np.arange(reach, dtype=np.float32)[:, None] - edge)[..., None]
    shadow = random.uniform(0, 0.7) * (1 - below_edge / (height * random.uniform(0.02, 0.16))).clip(0, 1)
    shaded = image[:reach] * (1 - shadow)
    opacity = (0.5 - below_edge / 2).clip(0, 1)
    enamel = np.array(_ENAMEL, np.float32) * random.uniform(0.8, 1.1)
    return np.vstack([(shaded + opacity * (enamel - shaded)).astype(np.uint8), image[reach:]])


def _with_coated_tongue(image: Array, random: np.random.Generator) -> Array:
    """With a high, grey or yellowish tongue, as people hold it without a depressor. Its coating is no exudate."""
    height, width = image.shape[:2]
    from_middle = np.linspace(-1, 1, width, dtype=np.float32)
    edge = height * (random.uniform(0.62, 0.84) + random.uniform(-0.12, 0.1) * from_middle**2)
    start = height // 2  # nothing above this changes
    below_edge = (np.arange(start, height, dtype=np.float32)[:, None] - edge)[..., None]
    tint = np.array([1, random.uniform(0.68, 0.85), random.uniform(0.55, 0.8)])
    colour = cv2.mean(image)[0] * random.uniform(0.8, 1.2) * tint
    papillae = cv2.resize(random.normal(1, random.uniform(0.02, 0.12), (32, 64)), (width, height - start))[..., None]
    tongue = colour * papillae * (0.75 + 0.25 * (below_edge / (0.12 * height)).clip(0, 1))
    opacity = (0.5 + below_edge / 4).clip(0, 1)
    covered = image[start:] + opacity * (tongue - image[start:])
    return np.vstack([image[:start], covered.clip(0, 255).astype(np.uint8)])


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
