"""The matcher, the slow and obvious way."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def match_map(image, templates, window, roi=None, mask=None):
    image = np.atleast_3d(image)
    allowed = np.zeros(image.shape[:2], bool)
    top, left, bottom, right = roi or (0, 0, *allowed.shape)
    allowed[top:bottom, left:right] = True
    if mask is not None:
        allowed &= mask != 0
    maps = []
    for low, high in zip(templates.low, templates.high, strict=True):
        inside = np.where(low <= high, (low <= image) & (image <= high), (low <= image) | (image <= high))
        maps.append(sliding_window_view(inside.all(axis=2) & allowed, window).all(axis=(2, 3)))
    return np.array(maps)
