"""Shapes, types and options off the main path, each beside its peer."""

import cv2
import numpy as np
import pytest
import skimage.filters
from skimage.feature import local_binary_pattern

import pfdp
from benchmarks import inputs, peers

pytestmark = pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")


def colour(rows, cols):
    return inputs.mosaic(inputs.photos()[100:], rows + 9, cols + 9)[9:, 9:]


def grey(rows=333, cols=501, dtype="uint8"):
    return inputs.mosaic(inputs.greys()[31:], rows + 9, cols + 9).astype(dtype)[9:, 9:]


def match(image, count=5, window=2, mask=None, maps=False):
    channels = image.shape[2] if image.ndim == 3 else 1
    low = np.random.default_rng(0).integers(40, 120, (count, channels))
    templates, ours = pfdp.Templates(low, low + 90), pfdp.match_map if maps else pfdp.count_matches
    return (
        lambda: ours(image, templates, window=window, mask=mask, workers=1),
        lambda: list((peers.opencv_maps if maps else peers.opencv_counts)(image, templates, window, mask)),
    )


def lbp(image, points=8, radius=1, method="default"):
    planes = np.moveaxis(np.atleast_3d(image), 2, 0)
    return (
        lambda: pfdp.lbp(image, points, radius, method, workers=1),
        lambda: [local_binary_pattern(plane, points, radius, method) for plane in planes],
    )


def masked_histogram(image):
    return (
        lambda: pfdp.lbp_histogram(image, grid=8, mask=image > 99, workers=1),
        lambda: np.bincount(local_binary_pattern(image, 8, 1, "uniform")[image > 99].astype(int)),
    )


def kaze(image, theirs=None, mask=None, **ours):
    finder = cv2.xfeatures2d.KAZE_create(**theirs or {})
    peer = finder.detect if ours.get("describe") is False else finder.detectAndCompute
    return lambda: pfdp.kaze(image, mask=mask, workers=1, **ours), lambda: peer(image, mask)


def kaze_at_points(image):
    points = pfdp.kaze(image, max_keypoints=500)
    theirs = points.to_opencv()
    return lambda: pfdp.kaze(image, points=points, workers=1), lambda: cv2.xfeatures2d.KAZE_create().compute(
        image, theirs
    )


def frangi(image, sigmas=(1, 3)):
    return lambda: pfdp.frangi(image, sigmas, workers=1), lambda: skimage.filters.frangi(image, sigmas)


def gaussian(image, sigma):
    return lambda: pfdp.gaussian(image, sigma, workers=1), lambda: cv2.GaussianBlur(np.float32(image), (0, 0), sigma)


def contrast(image):
    return lambda: pfdp.local_contrast(image, workers=1), lambda: peers.opencv_contrast(image)


CASES = {
    "`count_matches`, 33x31": lambda: match(colour(33, 31).copy()),
    "`count_matches`, 33x31, 1 template": lambda: match(colour(33, 31).copy(), 1),
    "`count_matches`, 256x256, 1 template": lambda: match(colour(256, 256).copy(), 1),
    "`count_matches`, 9000x7": lambda: match(colour(9000, 7).copy()),
    "`count_matches`, 777x1001, mask": lambda: match(colour(777, 1001), mask=np.uint8(grey(777, 1001) > 99) * 255),
    "`count_matches`, 777x1001, grey": lambda: match(grey(777, 1001)),
    "`count_matches`, 777x1001, grey, 1 template": lambda: match(grey(777, 1001), 1),
    "`count_matches`, 777x1001, grey, 1 template, window 1": lambda: match(grey(777, 1001), 1, 1),
    "`count_matches`, 777x1001, 4 channels": lambda: match(np.dstack([colour(777, 1001), grey(777, 1001)])),
    "`count_matches`, 777x1001, 1 template, window 1": lambda: match(colour(777, 1001), 1, 1),
    "`count_matches`, 777x1001, 1 template, window 31": lambda: match(colour(777, 1001), 1, 31),
    "`count_matches`, 777x1001, window 400": lambda: match(colour(777, 1001), window=400),
    "`match_map`, 777x1001": lambda: match(colour(777, 1001), maps=True),
    "`match_map`, 777x1001, 1 template": lambda: match(colour(777, 1001), 1, maps=True),
    "`match_map`, 777x1001, Fortran order": lambda: match(np.asfortranarray(colour(777, 1001)), maps=True),
    "`local_contrast`, 256x256": lambda: contrast(colour(256, 256).copy()),
    "`local_contrast`, 2000x3000": lambda: contrast(colour(2000, 3000)),
    **{
        f"`lbp`, 16 points, {method}, {dtype}": lambda method=method, dtype=dtype: lbp(grey(dtype=dtype), 16, 2, method)
        for method, dtype in [("ror", "uint16"), ("nri_uniform", "float32"), ("var", "uint8"), ("uniform", "float64")]
    },
    "`lbp`, int32, every other column": lambda: lbp(grey(dtype="int32")[:, ::2]),
    "`lbp`, 33x31": lambda: lbp(grey(33, 31)),
    "`lbp`, 9000x7": lambda: lbp(grey(9000, 7)),
    "`lbp`, colour": lambda: lbp(colour(333, 501)),
    "`lbp`, 30 points, radius 40, ror": lambda: lbp(grey(), 30, 40, "ror"),
    "`lbp_histogram`, mask, 8x8 cells": lambda: masked_histogram(grey()),
    "`kaze`, 65x63": lambda: kaze(grey(65, 63)),
    "`kaze`, 3000x41": lambda: kaze(grey(3000, 41)),
    "`kaze`, colour": lambda: kaze(colour(333, 501)),
    "`kaze`, float32": lambda: kaze(grey() / np.float32(255)),
    "`kaze`, mask": lambda: kaze(grey(), mask=np.uint8(grey() > 99)),
    "`kaze`, no descriptors": lambda: kaze(grey(), describe=False),
    "`kaze`, 100 strongest": lambda: kaze(grey(), max_keypoints=100),
    "`kaze`, 500 given points": lambda: kaze_at_points(grey()),
    "`kaze`, upright, extended": lambda: kaze(grey(), {"upright": True, "extended": True}, upright=True, extended=True),
    "`kaze`, threshold 0.00001": lambda: kaze(grey(), {"threshold": 1e-5}, threshold=1e-5),
    "`kaze`, 2 octaves of 3": lambda: kaze(grey(), {"nOctaves": 2, "nOctaveLayers": 3}, octaves=2, sublevels=3),
    "`kaze`, g1": lambda: kaze(grey(), {"diffusivity": cv2.xfeatures2d.KAZE_DIFF_PM_G1}, conductivity="g1"),
    "`kaze`, Weickert": lambda: kaze(
        grey(), {"diffusivity": cv2.xfeatures2d.KAZE_DIFF_WEICKERT}, conductivity="weickert"
    ),
    "`frangi`, 33x31": lambda: frangi(grey(33, 31)),
    "`frangi`, float64, sigma 20": lambda: frangi(grey(dtype="float64"), (20,)),
    "`frangi`, uint16, Fortran order": lambda: frangi(np.asfortranarray(grey(dtype="uint16"))),
    "`gaussian`, 33x31": lambda: gaussian(grey(33, 31), 2),
    "`gaussian`, uint8 colour": lambda: gaussian(colour(333, 501), 2),
    "`gaussian`, sigma 30": lambda: gaussian(grey(), 30),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.contenders("pfdp", "peer")
def test_corner(race, case):
    peer = "scikit-image" if case.startswith(("`lbp", "`frangi")) else "OpenCV"
    race(case, dict(zip(["pfdp", "peer"], CASES[case](), strict=True)), peer=peer)
