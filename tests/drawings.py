"""Synthetic tongues, eyes, chests and scenes."""

import cv2
import numpy as np
from PIL import Image

import pfdp
from pfdp.cli.synthetic import draw_throat

PINKS = {"normal": (205, 110, 120), "pallor": (220, 155, 160), "other": (160, 90, 115)}


def _finish(canvas, seed):
    random = np.random.default_rng(seed)
    grain = pfdp.gaussian(random.normal(0, 9, canvas.shape[:2]), 1.2)[..., None]
    return np.uint8(np.clip(pfdp.gaussian(canvas, 0.8) + grain + random.normal(0, 2, 3), 0, 255))


def tongue(label, seed):
    """The picture and its true outline."""
    canvas, mask = np.full((200, 250, 3), (150, 110, 85), np.uint8), np.zeros((200, 250), np.uint8)
    centre, axes = (120 + seed % 11, 95 + seed % 7), (60 + seed % 5, 70)
    cv2.ellipse(canvas, centre, (axes[0] + 5, axes[1] + 5), 0, 0, 360, (70, 35, 30), -1)
    cv2.ellipse(mask, centre, axes, 0, 0, 360, 1, -1)
    canvas[mask > 0] = PINKS[label]
    return _finish(canvas, seed), mask > 0


def eye(label, seed):
    """The picture and its true conjunctiva."""
    canvas, mask = np.full((250, 250, 3), (110, 90, 90), np.uint8), np.zeros((250, 250), np.uint8)
    x = 122 + seed % 7
    cv2.ellipse(mask, (x, 120), (110, 85), 0, 0, 180, 1, -1)
    cv2.ellipse(mask, (x, 110), (110, 70), 0, 0, 360, 0, -1)
    canvas[mask > 0] = PINKS[label]
    cv2.ellipse(canvas, (x, 110), (108, 69), 0, 0, 360, (225, 225, 230), -1)
    cv2.circle(canvas, (x, 100), 36, (20, 18, 25), -1)
    return _finish(canvas, seed), mask > 0


def chest(label, seed):
    canvas = np.full((224, 224, 3), 170, np.uint8)
    for x in (65, 159):
        cv2.ellipse(canvas, (x + seed % 5, 110), (38, 80), 0, 0, 360, (60, 60, 60), -1)
    for x, y in np.random.default_rng(seed).integers((40, 50), (90, 170), (0 if label == "normal" else 30, 2)):
        cv2.circle(canvas, (int(x) + 94 * (label == "other"), int(y)), 4, (150, 150, 150), -1)
    return _finish(canvas, seed)[..., 0], None


def far_throat(inflamed, shape=(900, 700), box=(200, 260, 440, 540)):
    """A synthetic throat on a larger ground, and its box."""
    scene = np.full((*shape, 3), (150, 110, 85), np.uint8)
    scene[box[0] : box[2], box[1] : box[3]] = pfdp.resize(draw_throat(inflamed, 1), (box[2] - box[0], box[3] - box[1]))
    return scene, box


def upright_chest(label, seed):
    """A chest with a way up: a dark band over the shoulders, and a heart that is low and off centre."""
    film = chest(label, seed)[0].copy()
    film[: 16 + seed % 6] //= 3
    heart = np.hypot(*(np.indices(film.shape) - np.reshape([165 + seed % 7, 130], (2, 1, 1)))) < 38
    return np.where(heart, film // 8 + 180, film)


def scene(seed, size=(400, 300)):
    """Coloured blotches of several sizes, with detail everywhere."""
    random = np.random.default_rng(seed)
    layers = [
        Image.fromarray(random.integers(0, 256, (size[1] // side, size[0] // side, 3), np.uint8))
        for side in (5, 12, 30)
    ]
    return np.mean([layer.resize(size, Image.Resampling.BICUBIC) for layer in layers], axis=0).astype(np.uint8)
