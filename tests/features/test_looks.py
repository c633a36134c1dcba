import numpy as np
import pytest

from pfdp.features.looks import ARRANGEMENT, at_each_turn, has_region, look_of, region_of, thumbnail_of, turned
from pfdp.io.images.photo import Photo
from tests import drawings

EYE, CONJUNCTIVA = drawings.eye("normal", 0)


def test_turning_an_image_only_moves_the_values_of_its_look():
    thumbnail = thumbnail_of(EYE)
    looks = at_each_turn(look_of(thumbnail))
    for turn in range(4):
        assert looks[turn] == pytest.approx(look_of(np.rot90(thumbnail, turn)), abs=2)
    assert abs(looks[0] - looks[2]).max() > 30


def test_light_changes_a_look_far_less_than_the_subject_does():
    eye, dim, tongue = (
        look_of(thumbnail_of(one)) for one in (EYE, np.uint8(EYE * 0.6), drawings.tongue("normal", 0)[0])
    )
    assert np.linalg.norm((eye - dim)[ARRANGEMENT]) < 0.2 * np.linalg.norm((eye - tongue)[ARRANGEMENT])


@pytest.mark.parametrize("level", [0, 255])
def test_a_plain_grey_image_has_a_finite_look(level):
    assert np.isfinite(look_of(thumbnail_of(np.full((30, 50), level, np.uint8)))).all()


def test_a_region_on_paper():
    mask = np.array([[0, 0, 0], [0, 1, 1], [0, 0, 1]], bool)
    pixels = np.arange(1, 10, dtype=np.uint8).reshape(3, 3)
    assert region_of(Photo(pixels, (3, 3), mask)).tolist() == [[5, 6], [0, 9]]
    masks = [mask, None, mask & False, mask | True]
    assert [has_region(Photo(pixels, (3, 3), one)) for one in masks] == [True, False, False, False]


def test_a_mask_and_a_shape_turn_with_their_photo():
    photo = turned(Photo(EYE, (300, 400), CONJUNCTIVA, turn=3), 3)
    assert np.array_equal(photo.pixels, np.rot90(EYE, 3))
    assert np.array_equal(photo.mask, np.rot90(CONJUNCTIVA, 3))
    assert (photo.original, photo.turn) == ((400, 300), 2)
