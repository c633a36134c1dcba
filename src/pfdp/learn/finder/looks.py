"""Changes how a training picture looks, and leaves each part where it is."""

import cv2
import numpy as np

from pfdp.array_types import Array
from pfdp.kernels.resize import resize_region
from pfdp.learn.augment import with_glare


def _smooth_noise(shape: tuple[int, ...], knots: int, random: np.random.Generator, channels: int = 1) -> Array:
    """With a deviation near 1, and `knots` independent values along each side."""
    coarse = random.standard_normal((knots, knots, channels), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def clouds(palette: Array, random: np.random.Generator) -> Array:
    """A shapeless picture of the size and the mean colour of `palette`."""
    knots = int(random.integers(3, 20))
    light = random.uniform(0.1, 0.4) * _smooth_noise(palette.shape, knots, random)[..., None]
    colour = random.uniform(0, 0.5) ** 2 * _smooth_noise(palette.shape, knots, random, 3)
    return cv2.convertScaleAbs(np.array(cv2.mean(palette)[:3], np.float32) * (1 + light + colour))


def mixed(pixels: Array, partner: Array, random: np.random.Generator) -> Array:
    """Some parts come from a partner, in matching colours: a new subject, which cannot be known by heart."""
    gains = (np.array(cv2.mean(pixels)[:3]) + 1) / (np.array(cv2.mean(partner)[:3]) + 1)
    partner = cv2.transform(resize_region(partner, pixels.shape[:2]), np.diag(gains))
    share = (0.5 + _smooth_noise(pixels.shape, 3, random)).clip(0, 1)
    return cv2.blendLinear(pixels, partner, share, 1 - share)


def blotched(pixels: Array, random: np.random.Generator) -> Array:
    """With patches of a paler colour, as disease makes them."""
    share = (2 * (_smooth_noise(pixels.shape, int(random.integers(8, 24)), random) - 1.2)).clip(0, 1)
    share *= (0.5 + _smooth_noise(pixels.shape, 3, random)).clip(0, 1)
    pale = min(1.25 * cv2.mean(pixels)[0], 255) * random.uniform(0.8, 1, 3)
    return cv2.blendLinear(np.full_like(pixels, pale), pixels, share, 1 - share)


def in_colours_of(pixels: Array, palette: Array) -> Array:
    """Each pixel takes the colour of those in `palette` that rank alike in lightness, so that only shape is left."""
    colours = resize_region(palette, (32, 32)).reshape(-1, 3)
    ranked = colours[np.argsort(colours.sum(axis=1), kind="stable")].reshape(16, -1, 3).mean(axis=1)
    table = resize_region(ranked.astype(np.uint8)[:, None], (256, 1))
    ranks = cv2.equalizeHist(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))
    return cv2.LUT(cv2.merge([ranks] * 3), table)


def relit(pixels: Array, random: np.random.Generator) -> Array:
    """Under another light, through another camera."""
    if random.random() < 0.25:
        pixels = with_glare(pixels, random)
    saturation = np.exp(random.normal(0, 0.2))
    gains = np.exp(random.normal(0, 0.15) + random.normal(0, random.choice([0.04, 0.15]), 3))
    mixing = gains[:, None] * (saturation * np.eye(3) + (1 - saturation) / 3)
    curve = 255 * (np.arange(256) / 255) ** np.exp(random.normal(0, 0.2))
    pixels = cv2.LUT(cv2.transform(pixels, mixing), curve.astype(np.uint8))
    if random.random() < 0.2:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.5, 1.5))
    if random.random() < 0.15:
        grain = random.integers(0, random.integers(4, 24), pixels.shape[:2], np.uint8)
        pixels = cv2.add(pixels, cv2.merge([grain] * 3))
    return pixels
