import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import pfdp
from tests.awkward import blobs, layouts, seeds, workers
from tests.io.images.scenes import saved

sides = st.sampled_from([1, 2, 3, 33, 255, 256, 257])


def match_of(matrix, first, second):
    return pfdp.Match(matrix=np.float64(matrix), points=np.zeros((0, 2, 2)), score=1, shapes=(first, second))


def test_a_case_worked_on_paper():
    match = match_of([[1, 0, 0.25], [0, 1, 0.5], [0, 0, 1]], (1, 4), (2, 3))
    second = np.uint8([[0, 40, 80], [20, 60, 100]])
    assert match.warp(second, fill=7).tolist() == [[20, 60, 90, 7]]


@settings(max_examples=60)
@given(sides, sides, st.integers(1, 4), st.sampled_from(["u1", "u2", "i2", "f4", ">f8"]), layouts, workers, seeds)
def test_against_scipy(build, rows, cols, channels, dtype, layout, workers, seed):
    random = np.random.default_rng(seed)
    second = blobs((rows, cols, channels), seed).astype(dtype)
    matrix = np.eye(3) + random.uniform(-1, 1, (3, 3)) * [[0.2, 0.2, 3], [0.2, 0.2, 3], [1e-4, 1e-4, 0]]
    match = match_of(matrix * random.choice([1, -3]), (40, 270), (rows, cols))
    warped = match.warp(layout(second), fill=99, workers=workers)
    assert (warped.shape, warped.dtype.name) == ((40, 270, channels), second.dtype.name)

    x, y, depth = np.tensordot(matrix, [*np.indices((40, 270))[::-1], np.ones((40, 270))], 1)
    x, y = x / depth, y / depth
    margin = np.min([x + 0.5, cols - 0.5 - x, y + 0.5, rows - 0.5 - y], axis=0)
    assert (warped[margin < -0.01] == 99).all()
    for channel in range(channels):
        expected = ndimage.map_coordinates(np.float64(second[..., channel]), [y, x], order=1, mode="nearest")
        error = abs(warped[..., channel] - expected)[margin > 0.01]
        assert error.max(initial=0) < (0.02 if second.dtype.kind == "f" else 0.52)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [(), (1,), (3,)])
def test_shrinking_does_not_alias_or_shift(dtype, channels):
    rows, cols = np.indices((200, 200))
    second = np.broadcast_to((cols + 40 * (rows % 2)).T, (*channels, 200, 200)).T.astype(dtype)
    warped = match_of([[4, 0, 0], [0, 4, 0], [0, 0, 1]], (50, 50), (200, 200)).warp(second)
    assert warped.shape == (50, 50, *channels)
    assert abs(np.atleast_3d(warped)[5:45, 5:45, 0] - (4 * np.arange(5, 45) + 20)).max() <= 1


def test_what_lies_behind_the_horizon_is_filled():
    match = match_of([[-1, 0, 30], [0, 0.1, -5], [-0.02, 0, 1.5]], (60, 120), (100, 100))
    assert (match.warp(np.ones((100, 100), np.uint8))[:, 75:] == 0).all()


def test_masks_files_and_pickles():
    match = pickle.loads(pickle.dumps(match_of([[1, 0, 2], [0, 1, 1], [0, 0, 1]], (9, 8), (10, 10))))
    second = blobs((10, 10, 3))
    np.testing.assert_array_equal(match.warp(saved(second)), second[1:, 2:], strict=True)
    np.testing.assert_array_equal(match.warp(second > 128), second[1:, 2:] > 128, strict=True)


def test_bad_input():
    flat = np.zeros((9, 9), np.uint8)
    with pytest.raises(ValueError, match="do not match"):
        pfdp.match_images(flat, flat).warp(flat)
    with pytest.raises(ValueError, match=r"of \(5, 5\) pixels, not one of \(9, 9\)"):
        match_of(np.eye(3), (9, 9), (5, 5)).warp(flat)
