import mahotas.features
import numpy as np
import pytest
from fastlbp.lbp import uniform_lbp_uint8
from skimage.feature import local_binary_pattern

import pfdp
from benchmarks import inputs, peers

sizes = pytest.mark.parametrize("size", [*inputs.SIZES, inputs.BATCH])


@sizes
@pytest.mark.contenders("pfdp", "two threads", "scikit-image")
def test_codes(race, size):
    others = {"scikit-image": lambda one: local_binary_pattern(one, 8, 1)}
    race(f"`lbp`, 8 points, {size}", peers.field(pfdp.lbp, others, inputs.grey(size)))


@sizes
@pytest.mark.contenders("pfdp", "two threads", "scikit-image", "fastlbp", "mahotas")
def test_histogram(race, size):
    others = {
        "scikit-image": lambda one: np.bincount(local_binary_pattern(one, 8, 1, "uniform").astype(int).ravel()),
        "fastlbp": lambda one: np.bincount(uniform_lbp_uint8(one, 8, 1).ravel()),
        "mahotas": lambda one: mahotas.features.lbp(one, 1, 8),
    }
    race(f"`lbp_histogram`, 8 points, {size}", peers.field(pfdp.lbp_histogram, others, inputs.grey(size)))


@pytest.mark.parametrize("size", inputs.SIZES)
@pytest.mark.contenders("pfdp", "two threads", "scikit-image")
def test_wide_ring(race, size):
    others = {"scikit-image": lambda one: local_binary_pattern(one, 24, 3, "uniform")}
    field = peers.field(pfdp.lbp, others, inputs.grey(size), points=24, radius=3, method="uniform")
    race(f"`lbp`, 24 points, radius 3, uniform, {size}", field)
