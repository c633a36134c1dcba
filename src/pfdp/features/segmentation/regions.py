"""Colour statistics of the regions of an eye or a tongue, as a model's features."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import ClassVar

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.base import Features
from pfdp.features.segmentation.eye import eye_regions
from pfdp.features.segmentation.steps import SIDE, cv2, lab
from pfdp.features.segmentation.tongue import tongue_outline, tongue_regions, tongue_zones
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source, read_photo
from pfdp.kernels.filters import frangi

_PAPER_REGIONS = {"eye": ("conjunctiva", "sclera"), "tongue": ("inner tongue", "outer tongue")}
_ZONES = {"eye": ("conjunctiva",), "tongue": ("tongue", "root", "middle", "tip", "sides")}
# Sets of eyes are small, and more values than these only fit their noise.
_PERCENTILES = {"eye": np.array([50]), "tongue": np.array([5, 25, 50, 75, 95])}
_COLOURS = ("red", "green", "blue", "hue", "saturation", "intensity", "L", "a", "b", "Y", "Cr", "Cb")
_STATISTICS = ("maximum", "mean", "variance")


def segment_tongue(image: Source) -> dict[str, Array]:
    """Boolean masks of the image's size: "tongue", "inner tongue" and "outer tongue". Raises `Unusable`."""
    photo = read_photo(image, SIDE)
    regions = tongue_regions(_checked(photo))
    whole, inner = (_enlarged(mask, photo) for mask in (np.logical_or(*regions.values()), regions["inner tongue"]))
    return {"tongue": whole, "inner tongue": whole & inner, "outer tongue": whole & ~inner}


def segment_eye(image: Source) -> dict[str, Array]:
    """Boolean masks of the image's size: "iris", "sclera" and "conjunctiva". Raises `Unusable`."""
    photo = read_photo(image, SIDE)
    return {name: _enlarged(mask, photo) for name, mask in eye_regions(_checked(photo)).items()}


def _enlarged(mask: Array, photo: Photo) -> Array:
    return np.asarray(cv2.resize(mask * np.uint8(255), photo.original[::-1]) > 127)


def _checked(photo: Photo) -> Photo:
    if photo.mask is not None and photo.mask.sum() < 20:
        raise Unusable("its mask is empty or nearly so; the region should be white on black", "bad_mask")
    if (
        photo.mask is not None
        and not photo.mask.all()
        and (photo.mask[[0, -1]].mean() + photo.mask[:, [0, -1]].mean()) > 1.8
    ):
        raise Unusable(
            "its mask covers the border, so it looks inverted; the region should be white on black", "bad_mask"
        )
    return read_photo(photo, SIDE)


@dataclass(frozen=True)
class _Regional(Features):
    site: str

    def __post_init__(self) -> None:
        arguments.choice(self.site, "site", list(_ZONES))

    def marks(self, photo: Photo, names: Collection[str]) -> dict[str, Array]:
        return (eye_regions if self.site == "eye" else tongue_regions)(_checked(photo))


@dataclass(frozen=True)
class ZoneColours(_Regional):
    """Percentiles of lightness, a, b, hue and chroma in each zone."""

    kind: ClassVar = "zone-colours"

    @cached_property
    def names(self) -> list[str]:
        planes = ("lightness", "redness", "yellowness", "hue", "chroma")
        return [
            f"{plane} of the {zone}: {at}%"
            for zone, plane, at in product(_ZONES[self.site], planes, _PERCENTILES[self.site])
        ]

    def __call__(self, photo: Photo) -> Array:
        photo = _checked(photo)
        zones = eye_regions(photo) if self.site == "eye" else tongue_zones(photo)
        light, a, b = lab(photo.pixels).reshape(3, -1)
        planes = np.array([light, a, b, np.arctan2(b, a), np.sqrt(a * a + b * b)])
        ranked = [np.sort(planes.compress(zones[name].ravel(), axis=1)) for name in _ZONES[self.site]]
        return np.ravel([one[:, _PERCENTILES[self.site] * (one.shape[1] - 1) // 100] for one in ranked])


@dataclass(frozen=True)
class RegionStatistics(_Regional):
    """The pallor paper's M1: three statistics of nine planes in two regions."""

    kind: ClassVar = "pallor-m1"

    @cached_property
    def names(self) -> list[str]:
        planes = (*_COLOURS[:6], "gradient", "gradient direction", "vesselness")
        parts = product(_PAPER_REGIONS[self.site], planes, _STATISTICS)
        return [f"{plane} of the {region}: {statistic}" for region, plane, statistic in parts]

    def __call__(self, photo: Photo) -> Array:
        regions, colours = self.marks(photo, ()), _colour_planes(_checked(photo).pixels)[:6]
        across, down = _gradient(colours[1])
        planes = np.array([*colours, np.hypot(across, down), np.arctan2(down, across), _vessels(colours[1])])
        return np.ravel([_statistics(planes, regions[name]) for name in _PAPER_REGIONS[self.site]])


@dataclass(frozen=True)
class PlaneStatistics(_Regional):
    """The pallor paper's M2: twelve colour planes, alone and with their gradient or vesselness added."""

    kind: ClassVar = "pallor-m2"

    @cached_property
    def names(self) -> list[str]:
        parts = product(("", " with gradient", " with vesselness"), _COLOURS, _STATISTICS)
        return [f"{colour}{added}: {statistic}" for added, colour, statistic in parts]

    def __call__(self, photo: Photo) -> Array:
        photo = _checked(photo)
        whole = np.any([*eye_regions(photo).values()], axis=0) if self.site == "eye" else tongue_outline(photo)
        colours = _colour_planes(photo.pixels)
        edged, veined = (
            [one + cv2.magnitude(*_gradient(one)) for one in colours],
            [one + _vessels(one) for one in colours],
        )
        return _statistics(np.array([*colours, *edged, *veined]), whole).ravel()


def _colour_planes(pixels: Array) -> Array:
    """Each from 0 to 1. Hue starts at cyan, so that the reds of flesh do not wrap round."""
    spaces = [cv2.cvtColor(pixels, to) for to in (cv2.COLOR_RGB2HSV_FULL, cv2.COLOR_RGB2Lab, cv2.COLOR_RGB2YCrCb)]
    planes = np.array([plane for space in (pixels, *spaces) for plane in cv2.split(space)])
    planes[3] += 128
    return planes * np.float32(1 / 255)


def _gradient(plane: Array) -> tuple[Array, Array]:
    return cv2.Sobel(plane, -1, 1, 0, scale=1 / 8), cv2.Sobel(plane, -1, 0, 1, scale=1 / 8)


def _vessels(plane: Array) -> Array:
    return np.asarray(frangi(plane, (1, 2), workers=1))


def _statistics(planes: Array, mask: Array) -> Array:
    values = planes.reshape(len(planes), -1).compress(mask.ravel(), axis=1)
    return np.column_stack([values.max(axis=1), values.mean(axis=1), values.var(axis=1)])
