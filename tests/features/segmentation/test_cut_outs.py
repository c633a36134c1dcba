import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

import pfdp
from pfdp.features.prepare import Preparation
from pfdp.features.segmentation.cut_outs import cut_out_outline
from pfdp.features.segmentation.erythema import Erythema
from pfdp.features.segmentation.regions import RegionStatistics
from tests import drawings
from tests.features.segmentation.test_regions import dice
from tests.io.images.scenes import saved

PREPARE = Preparation(size=(250, 250), takes_cut_outs=True)
PHOTO, OUTLINE = drawings.eye("normal", 0)
#: One colour, so that the right index is known: log((199 + 1) / (99 + 1)).
PLAIN = np.full_like(PHOTO, (199, 99, 119))
INDEX = np.log(2)


def on(ground, photo=PLAIN, outline=OUTLINE):
    return np.where(outline[..., np.newaxis], photo, np.uint8(ground))


def index_of(source):
    return Erythema()(PREPARE(source))[0]


def test_the_three_values_are_logarithms_of_the_colour():
    assert Erythema()(PREPARE(on(0))) == pytest.approx(np.log([2, 1.2, 200]))


@pytest.mark.parametrize("ground", [0, 255, 128, (0, 255, 0), (30, 60, 200)])
def test_the_ground_makes_no_difference(ground):
    large = np.kron(on(ground), np.ones((3, 2, 1), np.uint8))
    assert np.array_equal(PREPARE(on(ground)).pixels, PREPARE(on(0)).pixels)
    assert index_of(large) == pytest.approx(INDEX, abs=0.01)
    assert index_of(saved(large, "JPEG", quality=80)) == pytest.approx(INDEX, abs=0.03)
    assert dice(pfdp.segment_eye(on(ground))["conjunctiva"], OUTLINE) > 0.9


def test_alpha_hides_the_rest_of_the_photo():
    rgba = np.dstack([np.where(OUTLINE[..., np.newaxis], PLAIN, PHOTO), OUTLINE * np.uint8(255)])
    image = Image.fromarray(rgba)
    tight = image.crop(image.getchannel("A").getbbox())
    for source in (rgba, saved(rgba), saved(rgba, "TIFF"), tight, image.rotate(90)):
        assert index_of(source) == pytest.approx(INDEX, abs=0.01)
    parts = pfdp.segment_eye(rgba)
    assert not parts["iris"].any()
    assert not parts["sclera"].any()


def test_a_paler_rim_counts_as_little_however_tight_the_frame():
    """Half of this strip is a pale rim of four pixels, which a tight frame enlarges."""
    rgba = np.zeros((250, 250, 4), np.uint8)
    rgba[100:116, 10:240] = (199, 169, 169, 255)
    rgba[104:112, 14:236] = (199, 99, 119, 255)
    assert [index_of(one) for one in (rgba, rgba[50:166], rgba[80:136])] == pytest.approx([INDEX] * 3, abs=0.02)


def test_padding_of_another_colour_and_specks_are_ground():
    specked = on(0)
    specked[20:26, 20:26] = (250, 20, 20)
    padded = np.array(ImageOps.expand(Image.fromarray(specked), (0, 100), "white"))
    photo = PREPARE(padded)
    assert photo.mask.any()
    assert not photo.mask[: 250 * (100 + 100) // 450].any()
    assert index_of(padded) == pytest.approx(INDEX, abs=0.01)


def test_a_straight_strip_is_a_cut_out():
    strip = np.zeros((250, 250), bool)
    strip[100:130, 30:220] = True
    assert np.array_equal(cut_out_outline(on(255, outline=strip)), strip)


def test_a_users_mask_on_a_cut_out_never_measures_the_ground():
    loose = np.zeros_like(OUTLINE)
    loose[100:240, 5:245] = True
    for mask in (OUTLINE, loose, np.ones_like(OUTLINE)):
        assert index_of(pfdp.Masked(on(255), mask)) == pytest.approx(INDEX, abs=0.01)
    with pytest.raises(pfdp.Unusable, match="looks inverted"):
        index_of(pfdp.Masked(on(255), ~OUTLINE))


def test_preparing_twice_changes_nothing():
    once = PREPARE(on(255))
    assert PREPARE(once) is once


def test_other_pictures_on_a_plain_ground_are_not_cut_outs():
    eye = Image.fromarray(PHOTO)
    disc = cv2.circle(np.zeros((250, 250), np.uint8), (125, 125), 100, 1, cv2.FILLED) > 0
    tongue, tongue_outline = drawings.tongue("normal", 0)
    others = [
        ImageOps.expand(eye, (0, 90)),
        ImageOps.expand(eye, 60, "white"),
        eye.rotate(30, expand=True),
        on(0, PHOTO, disc),
        on(0, tongue, tongue_outline),
        on(0, np.full_like(PHOTO, 150)),
        np.zeros_like(PHOTO),
    ]
    assert [PREPARE(other).mask for other in others] == [None] * len(others)


def test_a_tiny_cut_out_is_refused():
    with pytest.raises(pfdp.Unusable, match="too few pixels"):
        index_of(pfdp.resize(on(0), 64))


def test_the_papers_method_says_that_it_needs_the_whole_eye():
    with pytest.raises(pfdp.Unusable, match="needs the whole eye"):
        RegionStatistics("eye")(Preparation(size=(125, 125))(on(0)))
