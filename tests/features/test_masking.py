import numpy as np
import pytest

import pfdp
from pfdp.features.frame_colours import FrameColours
from pfdp.features.masking import is_masked, painted_outside, usable_mask, zoomed_to_mask
from pfdp.features.region import InRegion
from pfdp.features.ridges import RidgeCells
from pfdp.features.texture import KazeCells, KazeStrongest, LbpCells
from pfdp.io.images.reading import read_photo
from tests.lesions import lesion, with_other_surroundings

STEPS = [
    KazeCells(),
    KazeStrongest(mirrored=True),
    LbpCells(),
    LbpCells(colour=True, sigma=1),
    RidgeCells(),
    FrameColours(),
    InRegion((KazeCells(), FrameColours())),
]


@pytest.mark.parametrize("side", [150, 224, 500])
@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.kind)
def test_nothing_outside_a_mask_is_measured(step, side):
    image, mask = lesion("rough", 0, side, side // 3)
    other = with_other_surroundings(image, mask)
    first, second = (step(read_photo(pfdp.Masked(pixels, mask), 224)) for pixels in (image, other))
    np.testing.assert_array_equal(first, second)
    assert first.shape == (len(step.names),)
    assert not np.allclose(first, step(read_photo(pfdp.Masked(lesion("normal", 0, side, side // 3)[0], mask), 224)))


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.kind)
def test_odd_masks(step):
    image, mask = lesion("rough", 0, 300)
    np.testing.assert_array_equal(step(read_photo(pfdp.Masked(image, mask | True), 224)), step(read_photo(image, 224)))
    line, corner = np.zeros((2, 224, 224), bool)
    line[101, 30:200] = corner[:6, :6] = True
    for thin in (line, corner):
        assert np.isfinite(step(read_photo(pfdp.Masked(image[:224, :224], thin), 224))).all()
    for bad, cause in [(mask & False, "empty"), (~mask, "inverted")]:
        with pytest.raises(pfdp.Unusable, match=cause):
            step(read_photo(pfdp.Masked(image, bad), 224))


def test_a_step_of_an_older_file_goes_on_measuring_the_whole_image():
    image, mask = lesion("rough", 0)
    old = KazeCells.from_json({"grid": 4, "pooled": 3, "point_size": 4}, (224, 224))
    np.testing.assert_array_equal(old(read_photo(pfdp.Masked(image, mask))), KazeCells()(read_photo(image)))


def test_the_paint_leaves_no_outline():
    _, mask = lesion("normal", 0)
    assert (painted_outside(np.uint8(mask * 90 + 10), mask) == 100).all()


def test_zooming_keeps_the_detail_of_a_small_region():
    image = np.zeros((1000, 2000, 3), np.uint8)
    image[:, ::2] = 255
    mask = np.zeros((1000, 2000), bool)
    mask[100:164, 300:364] = True
    mask[900:903, 10:13] = True  # a slip of the brush
    zoomed = zoomed_to_mask(read_photo(pfdp.Masked(image, mask)), (64, 64))
    assert (zoomed.box, zoomed.original) == ((100, 300, 164, 364), (1000, 2000))
    np.testing.assert_array_equal(zoomed.pixels, image[100:164, 300:364])
    assert is_masked(zoomed)
    assert zoomed_to_mask(zoomed, (64, 64)) is zoomed


def test_a_bad_mask_is_still_refused_after_zooming():
    image, mask = lesion("rough", 0, 600)
    specks = np.zeros_like(mask)
    specks[::100, ::100] = True
    for bad, cause in [(mask & False, "empty"), (specks, "empty"), (~mask, "inverted")]:
        with pytest.raises(pfdp.Unusable, match=cause):
            usable_mask(zoomed_to_mask(read_photo(pfdp.Masked(image, bad)), (224, 224)))


@pytest.mark.parametrize("radius", [25, 200])
def test_zooming_mixes_nothing_from_outside_into_the_region(radius):
    image, mask = lesion("rough", 0, 600, radius)
    photos = [read_photo(pfdp.Masked(pixels, mask)) for pixels in (image, with_other_surroundings(image, mask))]
    first, second = (zoomed_to_mask(photo, (224, 224)) for photo in photos)
    inside = usable_mask(first)
    assert inside.mean() > 0.5
    np.testing.assert_array_equal(first.pixels[inside], second.pixels[inside])
