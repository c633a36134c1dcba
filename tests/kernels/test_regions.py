import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pfdp
from tests.awkward import blobs, layouts, seeds, widths, workers
from tests.twins import regions as twin

BRIGHT = pfdp.Templates([1], [255])


def assert_same(found, expected):
    assert [region[:3] for region in found] == [region[:3] for region in expected]
    np.testing.assert_allclose(found.centre.ravel(), np.ravel([region[3] for region in expected]), atol=1e-9)


def test_a_case_worked_on_paper():
    image = np.uint8([[1, 0, 1, 0, 0, 1], [1, 0, 1, 0, 0, 0], [0, 1, 0, 0, 1, 1]])
    pixels = [(0, (0, 0, 3, 3), 5, (1, 0.8)), (0, (0, 5, 1, 6), 1, (5, 0)), (0, (2, 4, 3, 6), 2, (4.5, 2))]
    uprights = [(0, (0, 0, 2, 1), 1, (0, 0.5)), (0, (0, 2, 2, 3), 1, (2, 0.5))]
    for match in twin.match_regions, pfdp.match_regions:
        assert list(match(image, BRIGHT, (1, 1))) == pixels
        assert list(match(image, BRIGHT, (1, 1), min_area=2)) == pixels[::2]
        assert list(match(image, BRIGHT, (2, 1))) == uprights


@settings(max_examples=120)
@given(st.data(), st.sampled_from([1, 2, 9, 72, 73, 81, 170]), widths, st.integers(1, 4), layouts, workers, seeds)
def test_against_the_twin(build, data, rows, cols, channels, layout, workers, seed):
    random = np.random.default_rng(seed)
    image = blobs((rows, cols, channels), seed, data.draw(st.sampled_from([0.5, 2])))
    low = random.integers(0, 120, (data.draw(st.sampled_from([1, 1, 2, 8, 9, 17])), channels))
    templates = pfdp.Templates(low, (low + random.integers(100, 200, low.shape)) % 256, circular=range(channels))
    window = tuple(data.draw(st.integers(1, min(side, 3))) for side in (rows, cols))
    options = {"min_area": data.draw(st.sampled_from([1, 2, 10]))}
    if data.draw(st.booleans()):
        options["mask"] = layout(random.random((rows, cols)) < 0.9)
    if data.draw(st.booleans()):
        top, left = random.integers(rows - window[0] + 1), random.integers(cols - window[1] + 1)
        bottom, right = random.integers(top + window[0], rows + 1), random.integers(left + window[1], cols + 1)
        options["roi"] = (top, left, bottom, right)
    found = pfdp.match_regions(layout(image), templates, window, workers=workers, **options)
    assert_same(found, twin.match_regions(image, templates, window, **options))


def winding_path(rows, cols):
    image = np.zeros((rows, cols), np.uint8)
    image[:, ::2] = image[0, 1::4] = image[-1, 3::4] = 1
    return image


@pytest.mark.parametrize("cols", [7, 8, 63, 64])
def test_one_region_through_every_band(build, cols):
    board = np.uint8(np.indices((300, cols)).sum(axis=0) % 2)
    for image in winding_path(300, cols), board, np.ones((300, cols), np.uint8):
        [region] = pfdp.match_regions(image, BRIGHT, 1, workers=3)
        assert region.area == image.sum()


def test_the_end_of_a_row_does_not_touch_the_start_of_the_next(build):
    for cols in range(3, 35):
        image = np.zeros((4, cols), np.uint8)
        image[:, 0] = image[:, -1] = 1
        assert pfdp.match_regions(image, BRIGHT, 1).area.tolist() == [4, 4]


def test_batches_add_up_to_the_counts(build):
    images = [blobs((40 + 30 * seed, 50, 3), seed) for seed in range(9)]
    low = np.random.default_rng(0).integers(0, 120, (11, 3))
    templates = pfdp.Templates(low, low + 120)
    found = pfdp.match_regions(images, templates, workers=2)
    assert found == [pfdp.match_regions(image, templates, workers=1) for image in images]
    areas = [np.bincount(regions.template, regions.area, len(templates)) for regions in found]
    np.testing.assert_array_equal(areas, pfdp.count_matches(images, templates))
    assert pfdp.match_regions([], templates) == []


def test_regions_are_a_sequence_with_arrays():
    regions = pfdp.match_regions(np.uint8([[1, 0, 1, 1, 0, 1]]), BRIGHT, 1)
    assert (len(regions), regions[-1].box, regions[1:].area.tolist()) == (3, (0, 5, 1, 6), [2, 1])
    assert pickle.loads(pickle.dumps(regions)) == list(regions)
    with pytest.raises(IndexError):
        regions[3]
    none = pfdp.match_regions(np.zeros((5, 5), np.uint8), BRIGHT)
    assert (bool(none), none.box.shape, none.centre.shape) == (False, (0, 4), (0, 2))


def test_bad_input():
    image = np.zeros((5, 5), np.uint8)
    with pytest.raises(ValueError, match="min_area"):
        pfdp.match_regions(image, BRIGHT, min_area=0)
    with pytest.raises(ValueError, match="does not fit"):
        pfdp.match_regions(image, BRIGHT, 6)
    with pytest.raises(TypeError, match="uint8"):
        pfdp.match_regions(np.float32(image), BRIGHT)
