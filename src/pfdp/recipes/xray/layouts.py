"""Learns where a set of images is light and dark, so that a model can refuse those of another layout."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.vq import kmeans, vq
from sklearn.preprocessing import normalize

from pfdp.features.checks import Checks
from pfdp.features.quality import layout_of
from pfdp.io.images.photo import Photo

LEAST_PHOTOS = 20


def with_layouts(checks: Checks, photos: Sequence[Photo], seed: int) -> Checks:
    """Up to four layouts from half of the photos. The limit is loosened until the other half pass with a margin."""
    if len(photos) < LEAST_PHOTOS:
        return checks
    random = np.random.default_rng(seed)
    layouts = random.permutation([layout_of(photo.pixels) for photo in photos])
    centres = kmeans(layouts[::2], 4, iter=3, seed=random)[0]
    members = np.bincount(vq(layouts[::2], centres)[0], minlength=len(centres))
    centres = normalize(centres[members > 0.1 * members.sum()]).round(3)  # a few odd films would let in much else
    likeness = np.sort((layouts[1::2] @ centres.T).max(axis=1))
    edge = likeness[len(likeness) // 10]
    least = min(checks.least_likeness, edge - max(1.5 * (np.median(likeness) - edge), 3 / len(likeness)))
    return replace(checks, layouts=centres.tolist(), least_likeness=round(max(float(least), -1), 3))
