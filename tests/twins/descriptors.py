"""Nearest neighbours, the slow and obvious way."""

import numpy as np
from scipy.spatial.distance import cdist


def match_descriptors(first, second, ratio=0.8, mutual=True):
    if len(first) == 0 or len(second) == 0:
        return []
    distances = cdist(np.float64(first), np.float64(second))
    pairs = []
    for index, row in enumerate(distances):
        partner = int(row.argmin())
        runner_up = np.delete(row, partner).min(initial=np.inf)
        is_clear = ratio is None or row[partner] < ratio * runner_up
        is_returned = not mutual or distances[:, partner].argmin() == index
        if is_clear and is_returned:
            pairs.append([index, partner])
    return pairs
