import numpy as np

import pfdp
from pfdp.io.images.reading import read_photo


def test_nan_lies_outside_a_mask():
    inside = np.zeros((40, 60), bool)
    inside[10:30, 20:50] = True
    photo = read_photo(pfdp.Masked(np.zeros((40, 60, 3), np.uint8), np.where(inside, 1, np.nan)))
    assert np.array_equal(photo.mask, inside)
