import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from skimage.feature import local_binary_pattern

from pfdp import lbp, lbp_histogram, read_image
from tests import awkward
from tests.twins import lbp as twin

METHODS = ["default", "ror", "uniform", "nri_uniform"]
TIED = np.array([[2, 3, 2], [2, 2, 1], [2, 2, 2]], np.uint8)


def test_an_exact_tie_sets_the_bit(build):
    assert twin.codes(twin.excesses(TIED, 8, 1), "default")[1, 1] == 126
    for image in (
        TIED,
        TIED.astype("u2") * 20000,
        TIED / 255,
        np.float32(TIED / 255),
        TIED - 2.0,
        TIED * 1e20,
    ):
        assert lbp(image)[1, 1] == 126


@settings(max_examples=40)
@given(
    st.integers(1, 6), awkward.widths.filter(lambda width: width < 70), awkward.seeds, awkward.layouts,
    awkward.workers, st.sampled_from(["u1", "u2", "f4", "f8", ">i4"]), st.sampled_from(list(twin.PADS)),
    st.sampled_from([(8, 1), (1, 1), (2, 1), (4, 0.5), (12, 1.5), (17, 2), (32, 7)]),
)  # fmt: skip
def test_equals_twin(build, rows, cols, seed, layout, workers, dtype, border, ring):
    random = np.random.default_rng(seed)
    top = 255 if dtype == "u1" else 65535
    image = random.integers(random.choice([0, top - 2]), top + 1, (rows, cols)).astype(dtype)
    excess = twin.excesses(image, *ring, border)
    sure = ~((excess < 0) & (excess > -0.001)).any(axis=0)
    for method in METHODS:
        found = lbp(layout(image), *ring, method, border=border, workers=workers)
        assert_array_equal(found[sure], twin.codes(excess, method)[sure])
    found = lbp(layout(image), *ring, "var", border=border, workers=workers)
    assert_allclose(found, excess.astype(float).var(axis=0), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("ring", [(8, 1), (24, 3)])
@pytest.mark.parametrize("method", METHODS)
def test_equals_scikit_image(build, ring, method):
    image = np.random.default_rng(0).integers(0, 256, (40, 600), np.uint8)
    differing = lbp(image, *ring, method, border="constant") != local_binary_pattern(image, *ring, method)
    assert differing.mean() < 0.001


def test_real_codes_differ_from_scikit_images_only_at_ties(data):
    image = read_image(data / "xray/normal/0000.jpg", gray=True)[60:130, 60:130]
    sure = (abs(twin.excesses(image, 8, 2, "constant")) > 0.001).all(axis=0)
    assert sure.mean() > 0.5
    assert_array_equal(lbp(image, 8, 2, border="constant")[sure], local_binary_pattern(image, 8, 2)[sure])


def test_codes_do_not_change_with_position_or_scale(build):
    image = awkward.blobs((340, 700), sigma=30) // 8
    codes = lbp(image, 16, 2)
    assert_array_equal(lbp(image[300:, 300:], 16, 2)[2:, 2:], codes[302:, 302:])
    assert_array_equal(lbp(image / 255), lbp(image))


def test_flat_images(build):
    for flat in (np.full((5, 5), 23 / 255), np.full((5, 5), 23, np.uint8), np.full((5, 5), -7.1, "f4")):
        assert (lbp(flat) == 255).all()
        assert (lbp(flat, 32, 2) == 2**32 - 1).all()
        assert (lbp(flat, method="var") == 0).all()
        assert lbp_histogram(flat).tolist() == [0] * 8 + [9, 0]


def test_square_code_and_types():
    image = np.array([[9, 0, 5], [0, 5, 6], [0, 0, 0]], np.uint8)
    assert lbp(image, square=True)[1, 1] == 0b00001011
    cases = [
        (8, "default"),
        (9, "ror"),
        (17, "default"),
        (32, "uniform"),
        (16, "nri_uniform"),
        (17, "nri_uniform"),
        (8, "var"),
    ]
    assert [lbp(image, points, 1, method).dtype for points, method in cases] == [
        "u1",
        "u2",
        "u4",
        "u1",
        "u1",
        "u2",
        "f4",
    ]


@given(st.data(), st.integers(3, 30), awkward.widths, awkward.seeds, awkward.layouts, awkward.workers)
def test_histograms_count_the_inner_codes(build, draws, rows, cols, seed, layout, workers):
    random = np.random.default_rng(seed)
    image = random.integers(0, 4, (rows, cols, random.choice([1, 3])), np.uint8)
    mask = random.random((rows, cols)) < 0.7 if seed % 2 else None
    grid = draws.draw(st.integers(1, 3)), draws.draw(st.integers(1, min(cols, 4)))
    method = draws.draw(st.sampled_from(METHODS))
    expected = []
    for points, radius, reach in [(8, 1, 1), (11, 1.5, 2)]:
        bins = {"uniform": points + 2, "nri_uniform": points * (points - 1) + 3}.get(method, 2**points)
        counted = np.zeros((rows, cols), bool)
        counted[reach:-reach, reach:-reach] = True if mask is None else mask[reach:-reach, reach:-reach]
        for plane in np.moveaxis(image, 2, 0):
            codes = lbp(plane, points, radius, method)
            for row, col in np.ndindex(grid):
                cell = np.s_[
                    row * rows // grid[0] : (row + 1) * rows // grid[0],
                    col * cols // grid[1] : (col + 1) * cols // grid[1],
                ]
                expected.append(np.bincount(codes[cell][counted[cell]], minlength=bins))
    options = {"grid": grid, "mask": None if mask is None else layout(mask), "workers": workers}
    assert_array_equal(lbp_histogram(layout(image), (8, 11), (1, 1.5), method, **options), np.concatenate(expected))


def test_normalised_cells():
    mask = np.zeros((20, 20), bool)
    mask[:10] = True
    shares = lbp_histogram(awkward.blobs((20, 20)), grid=(2, 1), mask=mask, normalize=True)
    assert_allclose(shares.reshape(2, 10).sum(axis=1), [1, 0])
