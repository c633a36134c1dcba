"""The templates that the search chooses among: ranges on local contrast, in windows and zones."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from pfdp.array_types import Array, Box
from pfdp.features.counts import Probe
from pfdp.kernels.contrast import local_contrast
from pfdp.kernels.match import match_map
from pfdp.kernels.templates import Templates

WINDOWS = (1, 2, 4)
_WORDS = [("darker", "lighter"), ("less red", "redder"), ("bluer", "yellower")]

#: Bounds on local contrast, each (3,), with a description.
Range = tuple[Array, Array, str]
#: Levels of local contrast that a person can see.
_NOTICEABLE = 4


class Zone(NamedTuple):
    boxes: Sequence[Box]
    #: Where a finding lies, in a clinician's words.
    place: str


def open_ranges(count: int, random: np.random.Generator) -> list[Range]:
    """Ranges with one bound on each of one to three channels, as in "this much lighter and less red"."""
    ranges = []
    for _ in range(count):
        low, high, words = np.zeros(3, int), np.full(3, 255), []
        channels = np.sort(random.permutation(3)[: random.choice([1, 2, 3], p=[0.15, 0.45, 0.4])])
        for channel in channels:
            # The share of pixels that pass; contrast is spread roughly as Laplace's distribution.
            share = np.exp(random.uniform(np.log([0.005, 0.02, 0.05][len(channels) - 1]), np.log(0.7)))
            offset, up = round(-22 * np.log(2 * share)), int(random.integers(2))
            if up:
                low[channel] = 128 + offset
            else:
                high[channel] = 128 - offset
            words.append(_WORDS[channel][up] if offset > 0 else f"not {_WORDS[channel][1 - up]}")
        pale = high[0] == 255 and (low[0] > 0 or high[1] < 128)
        if pale and random.random() < 0.5:  # exudate is seldom as light as a reflection
            high[0] = min(max(low[0], 128) + random.integers(25, 90), 255)
            words.append("not glaring")
        ranges.append((low, high, ", ".join(words)))
    return ranges


def ranges_like(patches: Mapping[str, Array], images: Sequence[Array]) -> list[Range]:
    """Ranges around the contrast of the pixels that have a patch's colours. A patch alone has no surroundings."""
    templates = Templates.from_patches(list(patches.values()), trim=2)
    found: list[list[Array]] = [[] for _ in patches]
    for image in images[:: 1 + len(images) // 300]:
        contrast = local_contrast(image)
        for parts, where in zip(found, match_map(image, templates)[:, ::2, ::2], strict=True):
            parts.append(contrast[where])
    ranges = []
    for name, values in zip(patches, map(np.concatenate, found), strict=True):
        for share in (10, 30, 50, 70, 90) if len(values) else ():
            low, high = np.percentile(values, [share, 100 - share], axis=0).astype(int)
            up = np.median(values, axis=0) >= 128
            ranges.append((np.where(up, low, 0), np.where(up, 255, high), f"like patch {name}"))
    return ranges


def probes(ranges: Sequence[Range], zones: Mapping[str, Zone]) -> list[Probe]:
    """Every range in every window and zone, named by a number and a description."""
    return [
        Probe(
            name=f"{number} {words} {side}x{side} in {name}",
            low=low.tolist(),
            high=high.tolist(),
            window=(side, side),
            zones=zone.boxes,
            finding=f"{_appearance(low, high)} {zone.place}",
        )
        for number, (side, (name, zone), (low, high, words)) in enumerate(product(WINDOWS, zones.items(), ranges))
    ]


def _appearance(low: Array, high: Array) -> str:
    """What a clinician would call the pixels in a range."""
    lighter, redder, yellower = (low > 128 + _NOTICEABLE).tolist()
    darker, less_red, bluer = (high < 128 - _NOTICEABLE).tolist()
    if redder:
        return "dark red areas" if darker else "red patches"
    if darker:
        return "dull grey areas" if less_red else "shadows"
    if yellower:
        return "yellowish patches"
    if lighter or less_red:
        return "pale patches"
    return "greyish patches" if bluer else "evenly coloured tissue"
