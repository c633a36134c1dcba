from dataclasses import replace

import numpy as np
import pytest

from pfdp.cli.synthetic import draw_throat
from pfdp.features.checks import THROAT, Checks
from pfdp.features.quality import layout_of
from pfdp.io.images.reading import read_photo
from tests import drawings

USUAL = draw_throat(False, 0)


@pytest.mark.parametrize(
    ("odd", "code"), [(USUAL // 10, "too_dark"), (USUAL[::8, ::8], "too_small"), (USUAL[..., 0], "no_colour")]
)
def test_a_few_far_photos_are_outliers_and_many_are_not(odd, code):
    usual, far = read_photo(USUAL), read_photo(odd)
    assert [fault and fault.code for fault in THROAT.outliers([far] * 2 + [usual] * 48)] == [code] * 2 + [None] * 48
    assert not any(THROAT.outliers([far] * 10 + [usual] * 40))


def test_a_photo_just_beyond_a_limit_is_no_outlier():
    usual, small = read_photo(USUAL), replace(read_photo(USUAL), original=(70, 70))
    assert THROAT.problem(small).code == "too_small"
    assert not any(THROAT.outliers([small] + [usual] * 49))


def test_a_layout_on_paper():
    image = np.full((16, 24), 30, np.uint8)
    assert not layout_of(image).any()
    image[:, 12:] = 90
    assert layout_of(image).reshape(8, 8) == pytest.approx(np.tile(np.repeat([-1 / 8, 1 / 8], 4), (8, 1)))


def test_an_older_models_layouts_refuse_a_negative():
    checks = Checks("a chest", 1, {}, layouts=[layout_of(drawings.chest("other", 0)[0]).tolist()])
    new = drawings.chest("normal", 99)[0]
    assert checks.problem(read_photo(new)) is None
    assert "a negative" in str(checks.problem(read_photo(~new)))
