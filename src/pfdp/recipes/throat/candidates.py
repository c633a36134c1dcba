"""The templates that the search chooses among: ranges on local contrast, in windows and zones."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from pfdp.array_types import Array, Box
from pfdp.features.counts import Probe
from pfdp.io.images.photo import Photo
from pfdp.kernels.contrast import local_contrast
from pfdp.kernels.match import match_map
from pfdp.kernels.templates import Templates


class Range(NamedTuple):
    """Bounds on the lightness, redness and yellowness of local contrast."""

    low: Array
    high: Array
    description: str
    #: Whether it comes from a clinician's patch.
    from_patch: bool = False


class Zone(NamedTuple):
    name: str
    #: On the 128x128 grid of local contrast. Together they are their own mirror image.
    boxes: Sequence[Box]
    #: Where a finding lies, in a clinician's words.
    place: str
    on_tonsils: bool = False


ZONES = [
    Zone("the tonsils", [(36, 14, 102, 54), (36, 74, 102, 114)], "on the tonsils", on_tonsils=True),
    Zone("the upper tonsils", [(32, 16, 68, 52), (32, 76, 68, 112)], "on the tonsils", on_tonsils=True),
    Zone("the lower tonsils", [(64, 16, 104, 52), (64, 76, 104, 112)], "on the tonsils", on_tonsils=True),
    Zone("the middle", [(36, 46, 102, 82)], "around the uvula and the back wall"),
    Zone("the whole throat", [(36, 20, 102, 108)], "across the throat"),
    Zone("the palate", [(4, 16, 40, 112)], "on the soft palate"),
    Zone("the tongue", [(92, 16, 124, 112)], "at the back of the tongue"),
]
WINDOWS = (1, 2, 4)
#: Twice as many gave no better models in cross-validation.
RANGES = 400
#: The level of local contrast where a pixel is like its surroundings.
_NEUTRAL = 128
#: Levels of local contrast that a person can see.
_NOTICEABLE = 4
#: Local contrast is spread roughly as Laplace's distribution, with this scale.
_CONTRAST_SCALE = 22
#: By the number of channels that a range bounds: how often it is drawn, and the least share that one bound lets pass.
_CHANNEL_ODDS = (0.15, 0.45, 0.4)
_LEAST_SHARES = (0.005, 0.02, 0.05)
_MOST_SHARE = 0.7
#: For each channel, the words for less and for more.
_WORDS = [("darker", "lighter"), ("less red", "redder"), ("bluer", "yellower")]
#: Enough to learn a patch's contrast from.
_PHOTOS_FOR_PATCHES = 300


def open_ranges(random: np.random.Generator) -> list[Range]:
    """Ranges with a bound on each of one to three channels, as in "this much lighter and less red"."""
    return [_open_range(random) for _ in range(RANGES)]


def _open_range(random: np.random.Generator) -> Range:
    low, high, words = np.zeros(3, int), np.full(3, 255), []
    channels = np.sort(random.permutation(3)[: random.choice([1, 2, 3], p=_CHANNEL_ODDS)])
    for channel in channels:
        share = np.exp(random.uniform(np.log(_LEAST_SHARES[len(channels) - 1]), np.log(_MOST_SHARE)))
        offset = round(-_CONTRAST_SCALE * np.log(2 * share))
        upwards = int(random.integers(2))
        if upwards:
            low[channel] = _NEUTRAL + offset
        else:
            high[channel] = _NEUTRAL - offset
        words.append(_WORDS[channel][upwards] if offset > 0 else f"not {_WORDS[channel][1 - upwards]}")
    is_pale = high[0] == 255 and (low[0] > 0 or high[1] < _NEUTRAL)
    if is_pale and random.random() < 0.5:  # exudate is seldom as light as a reflection
        high[0] = min(max(low[0], _NEUTRAL) + random.integers(25, 90), 255)
        words.append("not glaring")
    return Range(low, high, ", ".join(words))


def ranges_like(patches: Mapping[str, Array], photos: Sequence[Photo]) -> list[Range]:
    """Ranges around the contrast of the pixels that have a patch's colours. A patch alone has no surroundings."""
    templates = Templates.from_patches(list(patches.values()), trim=2)
    found: dict[str, list[Array]] = {name: [] for name in patches}
    for photo in photos[:: 1 + len(photos) // _PHOTOS_FOR_PATCHES]:
        image = photo.pixels
        contrast = local_contrast(image)
        for name, matches in zip(patches, match_map(image, templates), strict=True):
            found[name].append(contrast[matches[::2, ::2]])
    ranges = []
    for name, parts in found.items():
        values = np.concatenate(parts)
        if not len(values):
            continue
        upwards = np.median(values, axis=0) >= _NEUTRAL
        for share in (10, 30, 50, 70, 90):
            low, high = np.percentile(values, [share, 100 - share], axis=0).astype(int)
            bounds = np.where(upwards, low, 0), np.where(upwards, 255, high)
            ranges.append(Range(*bounds, f"like patch {name}", from_patch=True))
    return ranges


class Candidate(NamedTuple):
    probe: Probe
    #: The size of weight that it is expected to have.
    emphasis: int
    #: Its finding if it turns out to speak for the negative class, where a sign's words would mislead.
    normal_look: str


def candidates_from(ranges: Sequence[Range]) -> list[Candidate]:
    """Every range in every window and zone."""
    found = []
    for side, zone, bounds in product(WINDOWS, ZONES, ranges):
        probe = Probe(
            name=f"{bounds.description} {side}x{side} in {zone.name}",
            low=bounds.low.tolist(),
            high=bounds.high.tolist(),
            window=(side, side),
            zones=zone.boxes,
            finding=f"{_appearance(bounds)} {zone.place}",
        )
        found.append(Candidate(probe, _emphasis(bounds, zone), f"a normal look {zone.place}"))
    return found


def _emphasis(bounds: Range, zone: Zone) -> int:
    """Highest for a clinician's patch on the tonsils, then for anything there that is less red and not darker."""
    if not zone.on_tonsils:
        return 1
    if bounds.from_patch:
        return 10
    return 3 if bounds.high[1] < _NEUTRAL <= bounds.high[0] else 1


def _appearance(bounds: Range) -> str:
    """What a clinician would call the pixels in a range."""
    lighter, redder, yellower = (bounds.low > _NEUTRAL + _NOTICEABLE).tolist()
    darker, less_red, bluer = (bounds.high < _NEUTRAL - _NOTICEABLE).tolist()
    if redder:
        return "dark red areas" if darker else "red patches"
    if darker:
        return "dull grey areas" if less_red else "shadows"
    if yellower:
        return "yellowish patches"
    if lighter or less_red:
        return "pale patches"
    return "greyish patches" if bluer else "plain areas"
