"""Learns where a set of images is light and dark, so that a model can refuse those of another layout.

A constant with no other reason was set by trial.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.vq import kmeans, vq
from sklearn.preprocessing import normalize

from pfdp.array_types import Array
from pfdp.features.checks import Checks
from pfdp.features.quality import layout_of
from pfdp.io.images.photo import Photo

#: With fewer, no layout is learnt: half of them must show how far a tenth of new photos stray.
LEAST_PHOTOS = 20
_MOST_LAYOUTS = 4
_K_MEANS_STARTS = 3
#: A layout needs more than this share of the photos, since a few odd films would let in much else.
_LEAST_SHARE = 0.1
#: The limit lies below the lowest tenth of the photos by this multiple of that tenth's distance from the median,
#: and by at least the second constant over the number of photos, since a few photos show little of the spread.
_MARGIN_PER_SPREAD = 1.5
_SMALL_SET_MARGIN = 3
#: More would only lengthen the model file.
_DECIMALS = 3


def with_layouts(checks: Checks, photos: Sequence[Photo], seed: int) -> Checks:
    """Up to four layouts from half of the photos. The limit is loosened until the other half pass with a margin."""
    if len(photos) < LEAST_PHOTOS:
        return checks
    random = np.random.default_rng(seed)
    layouts = random.permutation([layout_of(photo.pixels) for photo in photos])
    common = _common_layouts(layouts[::2], random)
    held_out_likeness = (layouts[1::2] @ common.T).max(axis=1)
    limit = min(checks.least_likeness, _limit_below(held_out_likeness))
    return replace(checks, layouts=common.tolist(), least_likeness=round(limit, _DECIMALS))


def _common_layouts(layouts: Array, random: np.random.Generator) -> Array:
    """The centres of the large clusters, with a length of 1."""
    centres, _ = kmeans(layouts, _MOST_LAYOUTS, iter=_K_MEANS_STARTS, seed=random)
    nearest, _ = vq(layouts, centres)
    sizes = np.bincount(nearest, minlength=len(centres))
    large = centres[sizes > _LEAST_SHARE * len(layouts)]
    return np.asarray(normalize(large).round(_DECIMALS))


def _limit_below(likeness: Array) -> float:
    """A correlation that nearly every new photo will exceed."""
    lowest_tenth = np.sort(likeness)[len(likeness) // 10]
    spread = np.median(likeness) - lowest_tenth
    margin = max(_MARGIN_PER_SPREAD * spread, _SMALL_SET_MARGIN / len(likeness))
    return max(float(lowest_tenth - margin), -1)
