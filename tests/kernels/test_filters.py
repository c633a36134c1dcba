import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

from pfdp import frangi, gaussian
from tests import awkward


@given(
    st.integers(1, 40), awkward.widths, st.sampled_from([(), (1,), (3,), (4,)]), awkward.seeds, awkward.layouts,
    awkward.workers, st.sampled_from(["u1", "u2", "f4", "f8", "i2", ">f4"]),
    st.sampled_from([0, 0.1, 0.5, 1, 2.3, 9]), st.sampled_from(["mirror", "reflect", "nearest", "constant"]),
)  # fmt: skip
def test_gaussian_equals_scipy(build, rows, cols, channels, seed, layout, workers, dtype, sigma, border):
    image = np.random.default_rng(seed).integers(0, 256, (rows, cols, *channels)).astype(dtype)
    found = gaussian(layout(image), sigma, border=border, workers=workers)
    assert found.dtype == np.float32
    assert_allclose(found, ndimage.gaussian_filter(image.astype(float), sigma, mode=border, axes=(0, 1)), atol=3e-4)


def ridge(width, angle=0.0):
    """A dark line through the centre, with a Gaussian profile of depth 100."""
    y, x = np.mgrid[-60:61, -60:61]
    return 200 - 100 * np.exp(-((x * np.cos(angle) + y * np.sin(angle)) ** 2) / (2 * width**2))


@pytest.mark.parametrize("angle", [0, 0.5, np.pi / 4, np.pi / 2])
@pytest.mark.parametrize(("width", "sigma"), [(2, 1), (2, 3), (4, 5), (4, 9)])
def test_frangi_on_an_analytic_ridge(build, width, sigma, angle):
    curvature = 100 * sigma**2 * width / (width**2 + sigma**2) ** 1.5
    expected = 1 - np.exp(-(curvature**2) / (2 * 30**2))
    assert frangi(ridge(width, angle), sigma, gamma=30)[60, 60] == pytest.approx(expected, rel=0.02)


@given(st.integers(1, 40), awkward.widths, awkward.seeds, awkward.layouts, awkward.workers, st.booleans())
def test_frangi_equals_twin(build, rows, cols, seed, layout, workers, dark):
    image = np.random.default_rng(seed).integers(0, 256, (rows, cols), np.uint8)
    first, second = np.array([[1, -8, 0, 8, -1], [-1, 16, -30, 16, -1]]) / 12
    scales = []
    for sigma in (1, 2):
        smooth = ndimage.gaussian_filter(image * (1.0 if dark else -1.0), sigma, mode="mirror") * sigma**2
        yy, xx = (ndimage.correlate1d(smooth, second, axis, mode="mirror") for axis in (0, 1))
        xy = ndimage.correlate(smooth, np.outer(first, first), mode="mirror")
        scales.append(np.linalg.eigvalsh(np.stack([xx, xy, xy, yy], -1).reshape(rows, cols, 2, 2)))
    along, across = np.moveaxis(scales, -1, 0)
    norms = np.hypot(along, across)
    ratio = along / np.maximum(across, 1e-9)
    scores = np.exp(-2 * ratio**2) * (1 - np.exp(-(norms**2) / (2 * max(norms.max() / 2, 4) ** 2)))
    sure = (abs(along + across) > 1e-3).all(axis=0)
    found = frangi(layout(image), (1, 2), black_ridges=dark, workers=workers)
    assert_allclose(found[sure], (scores * (along + across > 0)).max(axis=0)[sure], atol=2e-4)


def test_the_nearest_scale_wins_in_any_order():
    assert np.argmax([frangi(ridge(4), sigma, gamma=30)[60, 60] for sigma in (1, 3, 5, 9)]) == 2
    assert_array_equal(frangi(ridge(4), (1, 5)), frangi(ridge(4), (5, 1)))


def test_frangi_ignores_bright_ridges_noise_and_flat_areas():
    assert frangi(255 - ridge(4))[60, 60] == 0
    assert frangi(255 - ridge(4), black_ridges=False)[60, 60] > 0.8
    noise = np.random.default_rng(0).integers(100, 102, (80, 80), np.uint8)
    assert frangi(noise, gamma=15).max() < 0.01
    assert frangi(noise).max() < 0.05
    assert frangi(np.full((30, 30), 0.3)).max() == 0


def test_frangi_does_not_depend_on_the_units():
    for scale in (1 / 255, 1e-20, 1e20):
        assert_allclose(frangi(ridge(3) * scale), frangi(ridge(3)), atol=1e-3)
