"""The regions of an eye or a tongue, as masks for a user and as colour statistics for a model.

This module imports without OpenCV. Its absence is reported when a function is called or a step is built.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.base import Features
from pfdp.features.masking import check_mask
from pfdp.features.segmentation.cut_outs import cut_out_outline
from pfdp.features.segmentation.eye import eye_regions
from pfdp.features.segmentation.planes import (
    COLOURS,
    STATISTICS,
    colour_planes,
    gradient,
    gradient_magnitude,
    statistics,
    vesselness,
    within,
)
from pfdp.features.segmentation.sites import SITES, Site
from pfdp.features.segmentation.steps import SIDE, lab, opencv
from pfdp.features.segmentation.tongue import tongue_regions
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source, read_photo

#: M1 takes the first planes of `COLOURS`: red, green, blue, hue, saturation and intensity.
_M1_COLOURS = 6


def segment_tongue(image: Source) -> dict[str, NDArray[np.bool_]]:
    """Find a tongue, and divide it into an inner and an outer part.

    The tongue is the closed curve around the pinkest place that best follows a fall in light and pinkness. Its outer
    part is the basins of a watershed that touch the outline. Both are found at 125x125 pixels, and then enlarged.

    Parameters
    ----------
    image : path, bytes, binary file, numpy.ndarray, PIL.Image.Image or Masked
        An upright photo with the tongue out and near the middle. An array is uint8 RGB.
        The mask of a `Masked` image is taken as the tongue, in place of the search.

    Returns
    -------
    dict of str to numpy.ndarray
        Boolean masks of the upright image's size: ``"tongue"``, and its two parts ``"inner tongue"``
        and ``"outer tongue"``.

    Raises
    ------
    Unusable
        If no tongue is found (code ``"no_subject"``), or a given mask is empty or inverted (``"bad_mask"``).
    ImageError
        If the image or its mask cannot be read, or their shapes differ.
    ImportError
        If the ``opencv`` extra is not installed.

    See Also
    --------
    segment_eye

    References
    ----------
    .. [1] "Computer Aided Detection of Anemia-like Pallor", for the inner and the outer tongue.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> y, x = np.mgrid[:200, :250]
    >>> photo = np.full((200, 250, 3), (110, 80, 60), np.uint8)
    >>> photo[np.hypot(y - 95, x - 125) < 60] = (205, 110, 120)
    >>> masks = pfdp.segment_tongue(photo)
    >>> list(masks)
    ['tongue', 'inner tongue', 'outer tongue']
    >>> masks["tongue"][95, ::50].tolist()
    [False, False, True, True, False]
    """
    photo = _read(image)
    regions = tongue_regions(photo)
    whole = _at_original_size(regions["inner tongue"] | regions["outer tongue"], photo)
    inner = _at_original_size(regions["inner tongue"], photo)
    return {"tongue": whole, "inner tongue": whole & inner, "outer tongue": whole & ~inner}


def segment_eye(image: Source) -> dict[str, NDArray[np.bool_]]:
    """Find the iris, the sclera and the conjunctiva of an eye whose lower lid is pulled down.

    The conjunctiva is the band around the reddest smooth path from left to right. The sclera is the whitest part
    above it, and the iris the widest dark region there. They are found at 125x125 pixels, and then enlarged.

    Parameters
    ----------
    image : path, bytes, binary file, numpy.ndarray, PIL.Image.Image or Masked
        An upright close-up of one eye, or a conjunctiva that was cut out and laid on a plain or transparent ground.
        An array is uint8 RGB.
        The mask of a `Masked` image is taken as the conjunctiva, in place of the search.

    Returns
    -------
    dict of str to numpy.ndarray
        Boolean masks of the upright image's size: ``"iris"``, ``"sclera"`` and ``"conjunctiva"``.
        The iris is empty where no dark region is large enough. A cut-out has neither iris nor sclera.

    Raises
    ------
    Unusable
        If no eye is found (code ``"no_subject"``), or a given mask is empty or inverted (``"bad_mask"``).
    ImageError
        If the image or its mask cannot be read, or their shapes differ.
    ImportError
        If the ``opencv`` extra is not installed.

    See Also
    --------
    segment_tongue

    References
    ----------
    .. [1] "Computer Aided Detection of Anemia-like Pallor", for the regions and the watershed.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> y, x = np.mgrid[:250, :250]
    >>> photo = np.full((250, 250, 3), (110, 90, 90), np.uint8)
    >>> photo[np.hypot((y - 125) / 80, (x - 125) / 110) < 1] = (205, 110, 120)  # the lid
    >>> photo[np.hypot((y - 110) / 70, (x - 125) / 110) < 1] = (225, 225, 230)  # the white
    >>> photo[np.hypot(y - 100, x - 125) < 36] = (20, 18, 25)  # the iris
    >>> masks = pfdp.segment_eye(photo)
    >>> [name for name, mask in masks.items() if mask[190, 125]]
    ['conjunctiva']
    """
    photo = _read(image)
    outline = cut_out_outline(photo.pixels) if photo.mask is None else None
    if outline is None:
        regions = eye_regions(photo)
    else:
        nothing = np.zeros_like(outline)
        regions = {"iris": nothing, "sclera": nothing, "conjunctiva": outline}
    return {name: _at_original_size(mask, photo) for name, mask in regions.items()}


def _read(image: Source) -> Photo:
    opencv()  # a missing extra is reported before any fault of the image
    return _prepared(read_photo(image, SIDE))


def _prepared(photo: Photo) -> Photo:
    """At the size at which regions are found, and with a mask that makes sense, if it has one."""
    small = read_photo(photo, SIDE)
    if small.mask is not None:
        check_mask(small.mask)  # after resizing, which may leave nothing of a thin line
    return small


def _at_original_size(mask: Array, photo: Photo) -> NDArray[np.bool_]:
    height, width = photo.original
    levels = opencv().resize(mask * np.uint8(255), (width, height))
    return np.asarray(levels > 255 // 2)


@dataclass(frozen=True)
class _Regional(Features):
    """A step that measures the regions of `site`, a key of `SITES`."""

    site: str

    def __post_init__(self) -> None:
        arguments.choice(self.site, "site", list(SITES))
        opencv()  # a missing extra is reported when a model is opened, not in the middle of a job

    @property
    def _site(self) -> Site:
        return SITES[self.site]

    def marks(self, photo: Photo, names: Collection[str]) -> dict[str, Array]:
        return self._site.find_regions(_prepared(photo))


@dataclass(frozen=True)
class ZoneColours(_Regional):
    """Percentiles of lightness, a, b, hue and chroma in each zone."""

    kind: ClassVar = "zone-colours"

    @cached_property
    def names(self) -> list[str]:
        planes = ("lightness", "redness", "yellowness", "hue", "chroma")
        parts = product(self._site.zones, planes, self._site.percentiles)
        return [f"{plane} of the {zone}: {percentile}%" for zone, plane, percentile in parts]

    def __call__(self, photo: Photo) -> Array:
        photo = _prepared(photo)
        zones = self._site.find_zones(photo)
        lightness, a, b = lab(photo.pixels)
        hue = np.arctan2(b, a)
        chroma = np.sqrt(a * a + b * b)
        planes = np.array([lightness, a, b, hue, chroma])
        percentiles = np.array(self._site.percentiles)
        values = []
        for zone in self._site.zones:
            ranked = np.sort(within(planes, zones[zone]))
            ranks = percentiles * (ranked.shape[1] - 1) // 100
            values.append(ranked[:, ranks])
        return np.ravel(values)


@dataclass(frozen=True)
class RegionStatistics(_Regional):
    """The pallor paper's M1: three statistics of nine planes in two regions."""

    kind: ClassVar = "pallor-m1"

    @cached_property
    def names(self) -> list[str]:
        planes = (*COLOURS[:_M1_COLOURS], "gradient", "gradient direction", "vesselness")
        parts = product(self._site.regions, planes, STATISTICS)
        return [f"{plane} of the {region}: {statistic}" for region, plane, statistic in parts]

    def __call__(self, photo: Photo) -> Array:
        photo = _prepared(photo)
        regions = self._site.find_regions(photo)
        for region in self._site.regions:
            if not regions[region].any():
                raise Unusable(f"its mask is too thin to have an {region}; fill the outline in", "bad_mask")
        colours = colour_planes(photo.pixels)[:_M1_COLOURS]
        green = colours[COLOURS.index("green")]
        across, down = gradient(green)
        planes = np.array([*colours, np.hypot(across, down), np.arctan2(down, across), vesselness(green)])
        return np.ravel([statistics(planes, regions[region]) for region in self._site.regions])


@dataclass(frozen=True)
class PlaneStatistics(_Regional):
    """The pallor paper's M2: twelve colour planes, alone and with their gradient or vesselness added."""

    kind: ClassVar = "pallor-m2"

    @cached_property
    def names(self) -> list[str]:
        parts = product(("", " with gradient", " with vesselness"), COLOURS, STATISTICS)
        return [f"{colour}{added}: {statistic}" for added, colour, statistic in parts]

    def __call__(self, photo: Photo) -> Array:
        photo = _prepared(photo)
        outline = self._site.find_outline(photo)
        colours = colour_planes(photo.pixels)
        with_gradient = [plane + gradient_magnitude(plane) for plane in colours]
        with_vesselness = [plane + vesselness(plane) for plane in colours]
        return statistics(np.array([*colours, *with_gradient, *with_vesselness]), outline).ravel()
