"""Small synthetic images, and a recipe that fits on them in a moment."""

import io
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from PIL import Image

import pfdp
from pfdp.features.base import Features
from pfdp.features.checks import Checks
from pfdp.features.prepare import Preparation
from pfdp.learn.image_recipe import ImageRecipe
from pfdp.learn.linear import linear_model

SIDE = 96


def picture(seed, centre=0, frame=0):
    """A texture of its own for each seed. `centre` brightens its middle, and `frame` its edges."""
    noise = np.random.default_rng(seed).normal(size=(SIDE, SIDE))
    plane = 110 + 150 * pfdp.gaussian(noise, 2) + frame
    plane[12:-12, 12:-12] -= frame
    rows, cols = np.mgrid[:SIDE, :SIDE] - SIDE / 2
    plane += centre * np.exp(-(rows**2 + cols**2) / 300)
    return np.uint8(np.clip(np.dstack([plane + 30, plane, plane]), 0, 255))


def encoded(pixels, kind="JPEG", **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def cases(count, first_seed=0, centre=40):
    """Images and labels. Every other one is "ill", which brightens its middle."""
    seeds = range(first_seed, first_seed + count)
    return [picture(seed, centre * (seed % 2)) for seed in seeds], [["normal", "ill"][seed % 2] for seed in seeds]


@dataclass(frozen=True)
class Brightness(Features):
    kind: ClassVar = "brightness"
    names: ClassVar = ("middle", "edge")

    def __call__(self, photo):
        return np.array([photo.pixels[32:-32, 32:-32].mean(), photo.pixels[:8].mean()])


@dataclass(eq=False, repr=False, kw_only=True)
class BrightnessClassifier(ImageRecipe):
    name: ClassVar = "brightness"

    paper: bool = False
    sensitivity: float | None = None
    positive: object = None
    seed: int = 0
    workers: int | None = 1

    def _preparation(self):
        return Preparation(size=(SIDE, SIDE))

    def _checks(self):
        return Checks("a spot", 16, {})

    def _learn(self, training):
        return linear_model(training, self.sensitivity, Brightness())
