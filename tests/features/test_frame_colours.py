import numpy as np
import pytest
from skimage.color import rgb2lab

from pfdp.features.frame_colours import FrameColours
from pfdp.features.frame_zones import frame_zones
from pfdp.io.images.reading import read_photo


def colours(image):
    step = FrameColours()
    return dict(zip(step.names, step(read_photo(image)), strict=True))


@pytest.mark.parametrize("rgb", [(205, 110, 120), (3, 9, 2), (20, 40, 250), (255, 255, 255)])
def test_colours_are_those_of_cie_lab(rgb):
    image = np.full((32, 32, 3), rgb, np.uint8)
    found = [colours(image)[f"{plane} everywhere: 50%"] for plane in ("lightness", "redness", "yellowness")]
    assert found == pytest.approx(rgb2lab(image)[0, 0], abs=0.05)


def test_a_grey_image_has_no_colour_at_all():
    found = colours(np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8))
    assert {value for name, value in found.items() if not name.startswith("lightness")} == {0}


def test_each_zone_is_where_its_name_says():
    image = np.zeros((64, 96, 3), np.uint8)
    image[:20] = 255
    found = colours(image)
    assert [found[f"lightness at the {zone}: 50%"] for zone in ("top", "bottom")] == pytest.approx([100, 0], abs=0.01)


def test_each_zone_is_its_own_mirror_image():
    for boxes in frame_zones(112, 112).values():
        assert {(top, 112 - right, bottom, 112 - left) for top, left, bottom, right in boxes} == set(boxes)
