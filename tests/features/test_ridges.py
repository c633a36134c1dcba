import numpy as np

from pfdp.features.ridges import RidgeCells
from pfdp.io.images.reading import read_photo


def test_a_thin_dark_line_is_found_in_its_own_cell():
    image = np.full((128, 128), 180, np.uint8)
    image[8:56, 95:97] = 100
    step = RidgeCells(grid=2)
    values = dict(zip(step.names, step(read_photo(image)), strict=True))
    assert max(values, key=values.get).startswith("dark lines at row 1, column 2")
    assert max(value for name, value in values.items() if "column 1" in name) < 0.01
