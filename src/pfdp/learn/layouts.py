"""Learns where a set of images is light and dark, so that a model can refuse those of another layout."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.vq import kmeans, vq
from sklearn.preprocessing import normalize

from pfdp.features.quality import LEAST_LIKENESS, layout_of
from pfdp.input.image import Photo


def usual_layouts(photos: Sequence[Photo], seed: int) -> list[list[float]]:
    """Up to four from half of the photos; or none, unless all but 2% of the other half are well within the limit."""
    if len(photos) < 50:
        return []
    random = np.random.default_rng(seed)
    layouts = random.permutation([layout_of(photo.pixels) for photo in photos])
    centres = kmeans(layouts[::2], 4, iter=3, seed=random)[0]
    members = np.bincount(vq(layouts[::2], centres)[0], minlength=len(centres))
    centres = normalize(centres[members > 0.1 * members.sum()]).round(3)  # a few odd films would let in much else
    likeness = (layouts[1::2] @ centres.T).max(axis=1)
    return list(centres.tolist()) if np.quantile(likeness, 0.02, method="lower") > LEAST_LIKENESS + 0.15 else []
