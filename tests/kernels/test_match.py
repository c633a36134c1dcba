import ctypes

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from pfdp import Templates, count_matches, match_map
from pfdp.runtime import isa
from tests import awkward
from tests.twins import match as twin

ANYTHING = Templates([0, 0, 0], [255, 255, 255])


def scene(random, shape, count):
    """Flat ground with sparse specks, and wide ranges, so that large windows both match and fail."""
    image = np.empty(shape, np.uint8)
    image[...] = random.integers(0, 256, shape[2:])
    specks = random.random(shape[:2]) < random.choice([0.002, 0.05, 0.9])
    image[specks] = random.integers(0, 256, image[specks].shape)
    centres = np.atleast_3d(image)[random.integers(shape[0], size=count), random.integers(shape[1], size=count)]
    low, high = ((centres + sign * random.integers(0, 120, centres.shape)) % 256 for sign in (-1, 1))
    return image, Templates(low, high, circular=range(centres.shape[1]))


def test_twin_on_a_case_worked_by_hand():
    image = np.array([[5, 5, 9], [5, 6, 6], [4, 6, 5]], np.uint8)
    assert twin.match_map(image, Templates([5], [6]), (2, 2)).tolist() == [[[True, False], [False, True]]]


@given(st.data(), st.integers(1, 50), awkward.widths, awkward.seeds, awkward.layouts, awkward.workers)
def test_equals_twin(build, draws, rows, cols, seed, layout, workers):
    random = np.random.default_rng(seed)
    channels = draws.draw(st.sampled_from([(), (1,), (2,), (3,), (3,), (4,)]))
    image, templates = scene(random, (rows, cols, *channels), draws.draw(st.sampled_from([1, 5, 8, 9, 20])))
    top, left, bottom, right = 0, 0, rows, cols
    roi = mask = None
    if random.random() < 0.5:
        top, bottom = np.sort(random.choice(rows + 1, 2, replace=False))
        left, right = np.sort(random.choice(cols + 1, 2, replace=False))
        roi = (top, left, bottom, right)
    if random.random() < 0.5:
        mask = draws.draw(awkward.layouts)(random.random((rows, cols)) < 0.98)
    window = draws.draw(st.integers(1, bottom - top)), draws.draw(st.integers(1, right - left))
    expected = twin.match_map(image, templates, window, roi, mask)
    options = {"window": window, "roi": roi, "mask": mask, "workers": workers}
    assert_array_equal(match_map(layout(image), templates, **options), expected, strict=True)
    assert_array_equal(count_matches(layout(image), templates, **options), expected.sum(axis=(1, 2)))


def test_every_range_on_every_value(build):
    low, high = np.mgrid[:256, :256].reshape(2, -1, 1)
    templates = Templates(low, high, circular=0)
    values = np.arange(256, dtype=np.uint8)[None]
    expected = (values - low) % 256 <= (high - low) % 256
    assert_array_equal(match_map(values, templates, window=1)[:, 0], expected)


@pytest.mark.parametrize("window", [(2, 2), (10, 10), (66, 3), (3, 130)])
@pytest.mark.parametrize("shape", [(300, 333, 3), (70, 17000)])
def test_across_strips(build, shape, window):
    image, templates = scene(np.random.default_rng(3), shape, 3)
    expected = twin.match_map(image, templates, window)
    assert expected.any()
    assert_array_equal(match_map(image, templates, window=window, workers=2), expected)
    assert_array_equal(count_matches(image, templates, window=window, workers=1), expected.sum(axis=(1, 2)))


def test_the_papers_region_holds_139_by_139_windows(build):
    counts = count_matches(np.zeros((256, 256, 3), np.uint8), ANYTHING, window=2, roi=(20, 20, 160, 160))
    assert_array_equal(counts, np.array([139 * 139], np.int64), strict=True)


def test_counters_do_not_overflow_on_a_full_match(build):
    image = np.broadcast_to(np.uint8(9), (40, 70_000, 3))
    assert count_matches(image, ANYTHING, workers=1).tolist() == [39 * 69_999]


def test_a_window_never_hangs_over_the_mask(build):
    mask = np.zeros((20, 20), np.uint8)
    mask[:3, :3] = 2
    image = np.zeros((20, 20, 3), np.uint8)
    assert [count_matches(image, ANYTHING, window=side, mask=mask)[0] for side in (2, 3, 9)] == [4, 1, 0]
    assert count_matches(image, ANYTHING, mask=mask * 128.0)[0] == 4


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("size", [1, 3, 40])
def test_batches(build, workers, size):
    random = np.random.default_rng(size)
    image, templates = scene(random, (size * 9, 70, 3), 5)
    stack, masks = image.reshape(size, 9, 70, 3), random.random((size, 9, 70)) < 0.9
    for mask, each in [(None, [None] * size), (masks[0], [masks[0]] * size), (masks, masks)]:
        expected = np.array([twin.match_map(a, templates, (2, 2), None, b) for a, b in zip(stack, each, strict=True)])
        for batch in (stack, list(stack)):
            assert_array_equal(match_map(batch, templates, mask=mask, workers=workers), expected)
            counts = count_matches(batch, templates, mask=mask, workers=workers)
            assert_array_equal(counts, expected.sum(axis=(2, 3)))


def test_unequal_and_empty_batches():
    images = [np.zeros((4, 5, 3), np.uint8), np.zeros((3, 3, 3), np.uint8)]
    assert count_matches(images, ANYTHING).tolist() == [[12], [4]]
    assert [found.shape for found in match_map(images, ANYTHING)] == [(1, 3, 4), (1, 2, 2)]
    assert count_matches([], ANYTHING).shape == (0, 1)
    assert match_map(np.zeros((0, 4, 4, 3), np.uint8), ANYTHING).shape == (0, 1, 3, 3)
    assert count_matches(images, ANYTHING[:0]).shape == (2, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"window": 20}, "window 20 does not fit the 13x13 region"),
        ({"window": (2, 5), "roi": (0, 0, 4, 4)}, "window 2x5 does not fit the 4x4 region"),
        ({"window": 0}, "window must be at least 1"),
        ({"window": 2.5}, "window must be a whole number"),
        ({"roi": (0, 0, 14, 13)}, "outside the 13x13 image"),
        ({"roi": (-1, 0, 5, 5)}, "0 <= top < bottom"),
        ({"roi": (1, 2)}, "four whole numbers"),
        ({"mask": np.ones((3, 3))}, "height and width"),
        ({"workers": 0}, "workers must be at least 1"),
        ({"image": np.zeros((13, 13, 3))}, "uint8"),
        ({"image": np.zeros((13, 13), np.uint8)}, "3 channels"),
        ({"image": np.zeros((5, 13, 13), np.uint8)}, "a batch is a list"),
        ({"image": np.zeros((0, 13, 3), np.uint8)}, "0x13 region"),
        ({"image": "a.jpg"}, "read_image"),
        ({"templates": [[0], [1]]}, "must be pfdp.Templates"),
    ],
)
@pytest.mark.parametrize("function", [count_matches, match_map])
def test_bad_arguments(function, change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        function(**{"image": np.zeros((13, 13, 3), np.uint8), "templates": ANYTHING, **change})


def test_the_entry_is_callable_from_c(build):
    capsule = ctypes.py_object(isa.core.__pyx_capi__["match_windows"])
    api, pointer, size = ctypes.pythonapi, ctypes.c_void_p, ctypes.c_ssize_t
    api.PyCapsule_GetName.restype, api.PyCapsule_GetPointer.restype = ctypes.c_char_p, pointer
    address = api.PyCapsule_GetPointer(capsule, api.PyCapsule_GetName(capsule))
    entry = ctypes.CFUNCTYPE(ctypes.c_int, *[pointer] * 4, *[size] * 3, *[pointer] * 3)(address)
    image, templates = scene(np.random.default_rng(1), (30, 40, 3), 5)
    view, counts = (
        np.array([image.ctypes.data, *image.shape, *image.strides, 1], np.intp),
        np.zeros(5, np.int64),
    )
    low, high = templates.low.ctypes.data, templates.high.ctypes.data
    assert entry(view.ctypes.data, None, low, high, 5, 2, 3, None, counts.ctypes.data, None) == 0
    assert_array_equal(counts, twin.match_map(image, templates, (2, 3)).sum(axis=(1, 2)))
