import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from pfdp import diffuse, gaussian, scale_space
from tests import awkward
from tests.twins import diffusion as twin

KINDS = list(twin.CONDUCTIVITIES)
STEP = np.where(np.arange(64) < 32, 60.0, 190.0) + np.random.default_rng(0).normal(0, 4, (48, 64))


def test_twin_on_a_case_worked_by_hand():
    assert twin.inflow(np.array([[0.0, 4.0, 4.0]]), np.array([[1.0, 0.5, 1.0]])).tolist() == [[3, -3, 0]]


@settings(max_examples=40)
@given(
    st.integers(1, 45),
    awkward.widths,
    awkward.seeds,
    awkward.layouts,
    awkward.workers,
    st.sampled_from(KINDS),
)
def test_scale_space_equals_twin(build, rows, cols, seed, layout, workers, kind):
    image = awkward.blobs((rows, cols), seed)
    found = scale_space(layout(image), octaves=3, conductivity=kind, contrast=25, workers=workers)
    assert_allclose(found, twin.scale_space(image, 12, kind, 25), atol=0.02)


def test_the_automatic_contrast(build):
    image = awkward.blobs((50, 70))
    given = diffuse(image, 3, contrast=twin.contrast_of(image.astype(float)))
    assert_allclose(diffuse(image, 3, workers=3), given, atol=0.01)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("time", [0.3, 4, 30])
def test_diffuse_solves_the_equation(kind, time):
    image = awkward.blobs((40, 50))
    expected = twin.diffuse(image, time, kind, 12, steps=max(int(time * 25), 60))
    error = np.sqrt(np.mean((diffuse(image, time, kind, 12) - expected) ** 2))
    assert error < 0.03 * np.sqrt(np.mean((image - expected) ** 2))


@pytest.mark.parametrize("kind", KINDS[:4])
def test_diffuse_keeps_the_mean_and_the_edge(build, kind):
    smooth = diffuse(STEP, 10, kind)
    assert smooth.mean() == pytest.approx(STEP.mean(), rel=1e-6)
    assert smooth[:, :20].std() < STEP[:, :20].std() / 3
    linear = diffuse(STEP, 10, "constant")
    assert (smooth[:, 33] - smooth[:, 30]).mean() > 2.5 * (linear[:, 33] - linear[:, 30]).mean()


@pytest.mark.parametrize("time", [2, 50, 3000])
def test_constant_conductivity_is_a_gaussian(time):
    image = awkward.blobs((60, 80))
    assert_allclose(diffuse(image, time, "constant"), gaussian(image, np.sqrt(2 * time), border="reflect"), atol=0.6)


def test_corners_diffuse_too():
    image = np.zeros((9, 9))
    image[0, 0] = 81
    assert_allclose(diffuse(image, 1000, "constant", cycles=2), 1, atol=0.01)


def test_no_time_no_change_and_any_units():
    assert_array_equal(diffuse(STEP, 0), np.float32(STEP))
    for scale in (2.0**-80, 2.0**80):
        assert_array_equal(diffuse(STEP * scale, 5), diffuse(STEP, 5) * scale)


def test_many_sublevels_take_single_steps():
    levels = scale_space(STEP, octaves=1, sublevels=16, conductivity="constant")
    assert (np.diff(levels.std(axis=(1, 2))) < 0).all()


def test_one_cycle_of_any_length_is_stable():
    noise = np.random.default_rng(0).random((20, 30))
    for steps in range(1, 70):
        smooth = diffuse(noise, steps * (steps + 1) / 12, "constant", cycles=1)
        assert smooth.mean() == pytest.approx(noise.mean(), abs=1e-4)
        assert 0 <= smooth.min() <= smooth.max() <= 1
