import numpy as np
import pytest

import pfdp
from pfdp.features.quality import Checks, layout_of
from pfdp.input.image import read_photo
from pfdp.learn.layouts import usual_layouts
from tests import drawings


def test_a_layout_on_paper():
    image = np.full((16, 24), 30, np.uint8)
    assert not layout_of(image).any()
    image[:, 12:] = 90
    assert layout_of(image).reshape(8, 8) == pytest.approx(np.tile(np.repeat([-1 / 8, 1 / 8], 4), (8, 1)))


@pytest.mark.parametrize("kinds", [1, 30])
def test_a_negative_is_refused(kinds):
    films = [read_photo(drawings.chest("other", seed % kinds)[0]) for seed in range(50)]
    checks, new = Checks("a chest", 1, {}, usual_layouts(films, 0)), drawings.chest("normal", 99)[0]
    assert checks.problem(read_photo(new)) is None
    assert "a negative" in checks.problem(read_photo(~new))


def test_images_that_share_no_layout_give_none():
    noise = np.random.default_rng(0).integers(0, 256, (60, 64, 64), np.uint8)
    assert usual_layouts([read_photo(np.uint8(pfdp.gaussian(one, 4))) for one in noise], 0) == []
