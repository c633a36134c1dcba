"""The regions of range matches, from the slow matcher and SciPy's labels."""

import numpy as np
from scipy import ndimage

from tests.twins.match import match_map


def match_regions(image, templates, window, min_area=1, roi=None, mask=None):
    """Each as (template, box, area, centre)."""
    height, width = window
    regions = []
    for template, matches in enumerate(match_map(image, templates, window, roi, mask)):
        labels, _ = ndimage.label(matches, np.ones((3, 3)))
        for _, (rows, cols) in sorted(ndimage.value_indices(labels, ignore_value=0).items()):
            box = (rows.min(), cols.min(), rows.max() + height, cols.max() + width)
            centre = (cols.mean() + (width - 1) / 2, rows.mean() + (height - 1) / 2)
            if len(rows) >= min_area:
                regions.append((template, box, len(rows), centre))
    return regions
