import cv2
import numpy as np
import pytest
import skimage.filters

import pfdp
from benchmarks import inputs, peers


@pytest.mark.parametrize("size", [*inputs.SIZES, inputs.BATCH])
@pytest.mark.parametrize("sigma", [1, 4])
@pytest.mark.contenders("pfdp", "two threads", "OpenCV")
def test_gaussian(race, size, sigma):
    others = {"OpenCV": lambda one: cv2.GaussianBlur(one, (0, 0), sigma)}
    race(
        f"`gaussian`, sigma {sigma}, {size}",
        peers.field(pfdp.gaussian, others, np.float32(inputs.grey(size)), sigma=sigma),
    )


@pytest.mark.parametrize("size", [*inputs.SIZES, inputs.BATCH])
@pytest.mark.contenders("pfdp", "two threads", "scikit-image")
def test_frangi(race, size):
    race(
        f"`frangi`, {size}",
        peers.field(pfdp.frangi, {"scikit-image": skimage.filters.frangi}, inputs.grey(size)),
    )
