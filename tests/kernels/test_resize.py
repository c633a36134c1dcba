import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

import pfdp
from pfdp.runtime import isa
from tests import awkward
from tests.twins import resize as twin


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def test_a_case_worked_on_paper():
    """Halving weighs (-3, -9, 29, 111) / 256 on each side of an output."""
    line = np.full((1, 16), 100, np.uint8)
    line[0, 8] = 228
    assert twin.resize(line, (1, 8))[0] == pytest.approx([100, 100, 98.5, 114.5, 155.5, 95.5, 100, 100])
    assert abs(pfdp.resize(line, (1, 8)) - twin.resize(line, (1, 8))).max() <= 1


@given(
    shape=st.tuples(awkward.widths, awkward.widths),
    size=st.tuples(awkward.widths, awkward.widths),
    channels=st.sampled_from([(), (1,), (2,), (3,), (4,)]),
    layout=awkward.layouts,
    workers=awkward.workers,
    seed=awkward.seeds,
)
def test_near_the_twin_and_the_same_for_every_layout_and_build(build, shape, size, channels, layout, workers, seed):
    image = noise((*shape, *channels), seed)
    resized = pfdp.resize(layout(image), size, workers=workers)
    assert resized.shape == (*size, *channels)
    assert abs(resized - twin.resize(image, size)).max() <= 3
    expected = np.empty_like(resized)
    isa.load("baseline").resize(None, [image], None, [expected])
    assert_array_equal(resized, expected)


@pytest.mark.parametrize(
    "shape", [(100, 100), (300, 400), (512, 512), (520, 256), (777, 1001), (1080, 1920), (7000, 300)]
)
def test_within_half_a_level_of_pillow_even_on_noise(build, shape):
    image = noise((*shape, 3))
    difference = pfdp.resize(image, 256) - np.asarray(Image.fromarray(image).resize((256, 256)), float)
    assert abs(difference).mean() < 0.5
    assert abs(difference.mean()) < 0.1


@pytest.mark.parametrize("side", [1, 2, 5, 11, 17, 39, 70, 119, 120, 121, 999, 40_000])
def test_a_flat_image_stays_flat(build, side):
    levels = np.arange(256, dtype=np.uint8)
    assert (pfdp.resize(np.broadcast_to(levels, (side, 256)), (5, 256)) == levels).all()


def test_its_own_size_changes_nothing():
    image = noise((45, 70, 3))
    assert_array_equal(pfdp.resize(image, (45, 70)), image)


def test_regions_and_batches():
    stack = noise((3, 50, 60, 3))
    expected = [pfdp.resize(image[5:40, 7:33].copy(), (9, 11)) for image in stack]
    for batch in (stack, list(stack)):
        assert_array_equal(pfdp.resize(batch, (9, 11), (5, 7, 40, 33)), expected)
    assert_array_equal(pfdp.resize(stack[1], (9, 11), roi=(5, 7, 40, 33)), expected[1])
    assert pfdp.resize([noise((9, 8)), noise((30, 4))], 6).shape == (2, 6, 6)
    assert [one.shape for one in pfdp.resize([noise((9, 8)), stack[0]], 6)] == [(6, 6), (6, 6, 3)]


@pytest.mark.parametrize(
    ("image", "size", "roi", "message"),
    [
        (np.zeros((5, 5), np.float32), 3, None, "uint8"),
        (noise((0, 5)), 3, None, "no pixels"),
        (noise((5, 5)), 0, None, "at least 1"),
        (noise((5, 5)), (1, 2**21), None, "at most"),
        (noise((5, 5)), 3, (0, 0, 6, 5), "outside"),
    ],
)
def test_bad_arguments(image, size, roi, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pfdp.resize(image, size, roi)
