"""Normalised correlation and its best places, the slow and obvious way."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def scores(image, patch, mask=None):
    """For each top and left corner."""
    image, patch = np.atleast_3d(np.float64(image)), np.atleast_3d(np.float64(patch))
    inside = np.ones(patch.shape[:2], bool) if mask is None else mask != 0
    windows = sliding_window_view(image, patch.shape[:2], axis=(0, 1))[..., inside]  # (rows, cols, channels, pixels)
    windows = windows - windows.mean(axis=-1, keepdims=True)
    own = patch[inside].T - patch[inside].T.mean(axis=-1, keepdims=True)
    spread = np.sqrt((windows**2).sum(axis=(2, 3)) * (own**2).sum())
    return np.divide((windows * own).sum(axis=(2, 3)), spread, out=np.zeros_like(spread), where=spread > 0)


def best_places(scores, shape, count):
    """Take the best place, rule out all within half of the patch, and go on. Each is (top, left, score)."""
    scores = scores.copy()
    down, across = shape[0] // 2, shape[1] // 2
    places = []
    while len(places) < count and scores.max() > -np.inf:
        top, left = np.unravel_index(scores.argmax(), scores.shape)
        places.append((top, left, scores[top, left]))
        scores[max(top - down, 0) : top + down + 1, max(left - across, 0) : left + across + 1] = -np.inf
    return places
