import numpy as np
import pytest

import pfdp
from pfdp.features.checks import Checks
from pfdp.features.quality import layout_of
from pfdp.io.images.reading import read_photo
from pfdp.recipes.xray.layouts import with_layouts
from tests import drawings


def test_a_layout_on_paper():
    image = np.full((16, 24), 30, np.uint8)
    assert not layout_of(image).any()
    image[:, 12:] = 90
    assert layout_of(image).reshape(8, 8) == pytest.approx(np.tile(np.repeat([-1 / 8, 1 / 8], 4), (8, 1)))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kinds", [1, 30])
def test_a_negative_is_refused_even_if_one_was_fitted_on(kinds, seed):
    films = [drawings.chest("other", number % kinds)[0] for number in range(30)]
    checks = with_layouts(Checks("a chest", 1, {}), [*map(read_photo, [*films, ~films[0]])], seed)
    new = drawings.chest("normal", 99)[0]
    assert checks.problem(read_photo(new)) is None
    assert "a negative" in str(checks.problem(read_photo(~new)))


def test_images_that_share_no_layout_are_let_in():
    noise = np.random.default_rng(0).integers(0, 256, (260, 64, 64), np.uint8)
    photos = [read_photo(np.uint8(pfdp.gaussian(one, 4))) for one in noise]
    checks = with_layouts(Checks("noise", 1, {}), photos[:60], 0)
    assert sum(bool(checks.problem(photo)) for photo in photos[60:]) <= 4
