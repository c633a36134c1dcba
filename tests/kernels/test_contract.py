"""What every floating-point kernel promises: batches, odd images, bad options and the same bits everywhere."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pfdp
from pfdp.runtime import isa
from tests import awkward

KERNELS = {
    "gaussian": partial(pfdp.gaussian, sigma=2),
    "diffuse": partial(pfdp.diffuse, time=6, conductivity="g1"),
    "scale_space": pfdp.scale_space,
    "frangi": pfdp.frangi,
    "lbp": partial(pfdp.lbp, points=12, radius=2),
    "lbp_histogram": pfdp.lbp_histogram,
    "kaze": pfdp.kaze,
}
IMAGE = awkward.blobs((90, 131))


def plain(result):
    return np.c_[result.xy, result.angle, result.descriptors] if isinstance(result, pfdp.Keypoints) else result


@pytest.fixture(params=KERNELS)
def kernel(request):
    return KERNELS[request.param]


def test_every_build_and_thread_count_gives_the_same_bits(build, kernel, monkeypatch):
    found = [plain(kernel(IMAGE, workers=workers)) for workers in (1, 2, 7)]
    monkeypatch.setattr(isa, "core", isa.load("baseline"))
    assert_array_equal(found, [plain(kernel(IMAGE, workers=1))] * 3)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("count", [1, 9])
def test_batches(build, kernel, channels, count):
    stack = np.stack([awkward.blobs((40, 50, channels), seed) for seed in range(count)])
    for batch in (stack, list(stack), [*stack, stack[0, :30] / 255]):
        results = kernel(batch, workers=2)
        assert len(results) == len(batch)
        for image, result in zip(batch, results, strict=True):
            assert_array_equal(plain(result), plain(kernel(image)), strict=True)
    assert isinstance(kernel(list(stack)), list if kernel is pfdp.kaze else np.ndarray)
    assert len(kernel([])) == len(kernel(stack[:0])) == 0


@pytest.mark.parametrize("shape", [(0, 0), (0, 5), (5, 0, 3), (1, 1), (1, 40), (40, 1), (2, 2, 4), (3, 3, 2)])
@pytest.mark.parametrize("dtype", ["u1", "f4", bool])
def test_empty_and_tiny_images(build, kernel, shape, dtype):
    assert np.isfinite(plain(kernel(np.ones(shape, dtype), workers=2))).all()


def test_unaligned_pixels(kernel):
    image = np.zeros(IMAGE.shape, [("pad", "u1"), ("value", "f4")])["value"]
    image[...] = IMAGE / 255
    assert_array_equal(plain(kernel(image)), plain(kernel(image.copy())))


def test_calls_from_many_threads(kernel):
    with ThreadPoolExecutor(8) as threads:
        results = [plain(result) for result in threads.map(partial(kernel, workers=3), [IMAGE] * 24)]
    assert_array_equal(results, [plain(kernel(IMAGE))] * 24)


@pytest.mark.parametrize("name", [name for name in KERNELS if name != "gaussian"])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e200])
def test_values_that_are_no_numbers(name, bad):
    with pytest.raises(ValueError, match="NaN, infinity"):
        KERNELS[name](np.where(IMAGE > 200, bad, 0.5))


def test_gaussian_spreads_nan_as_far_as_its_radius():
    image = np.zeros((30, 30))
    image[15, 15] = np.nan
    assert np.isnan(pfdp.gaussian(image, 1)).sum() == 81


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.zeros((4, 4), complex), "real numbers"),
        (np.zeros(4), "an image is"),
        (None, "an image is"),
        (np.broadcast_to(np.uint8(0), (10**5, 10**5)), "over the limit"),
    ],
)
def test_bad_images(kernel, image, message):
    with pytest.raises((TypeError, ValueError), match=message):
        kernel(image)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("gaussian", {"sigma": -1}, "sigma must be from 0 to 1000"),
        ("gaussian", {"sigma": np.nan}, "sigma must be"),
        ("gaussian", {"sigma": (1, 2)}, "must be a number"),
        ("gaussian", {"border": "wrap"}, "one of mirror"),
        ("diffuse", {"time": 1e12}, "time must be"),
        ("diffuse", {"contrast": 0}, "contrast must be"),
        ("diffuse", {"conductivity": "G2"}, "one of g1, g2"),
        ("scale_space", {"octaves": 40}, "octaves must be from 1 to 8"),
        ("frangi", {"sigmas": []}, "sigmas is empty"),
        ("frangi", {"gamma": 0}, "gamma must be"),
        ("lbp", {"points": 33}, "from 1 to 32"),
        ("lbp", {"radius": 1e9}, "radius must be"),
        ("lbp", {"method": "unifrom"}, "one of default, ror"),
        ("lbp", {"square": True}, "8 points at radius 1"),
        ("lbp_histogram", {"method": "var"}, "a histogram's method"),
        ("lbp_histogram", {"points": 32, "method": "default"}, "bins"),
        ("lbp_histogram", {"grid": 500}, "does not fit"),
        ("lbp_histogram", {"points": (8, 16), "radius": (1, 2, 3)}, "one for each"),
        ("kaze", {"max_keypoints": 0}, "max_keypoints must be"),
        ("kaze", {"octaves": 1, "sublevels": 2}, "at least 3 levels"),
        ("kaze", {"value_range": 0}, "value_range must be"),
        ("kaze", {"points": [[1, 2]]}, "pfdp.Keypoints"),
        ("kaze", {"points": pfdp.Keypoints([[np.nan, 2]], 8)}, "outside the 90x131 image"),
        ("kaze", {"points": pfdp.Keypoints([[1, 2]], 0)}, "size above 0"),
        ("kaze", {"points": pfdp.Keypoints([[1, 2]], 8), "max_keypoints": 1}, "not given ones"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        KERNELS[name](IMAGE, **options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gaussian", {"sigma": 1000}),
        ("gaussian", {"sigma": 1e-300}),
        ("diffuse", {"time": 1e5, "cycles": 1}),
        ("diffuse", {"time": 1e-300, "contrast": 1e-30}),
        ("diffuse", {"contrast": np.inf}),
        ("frangi", {"sigmas": (0.1, 1000), "beta": 1e-6, "gamma": 1e30}),
        ("lbp", {"radius": 1000}),
        ("kaze", {"octaves": 8, "sublevels": 1, "threshold": 0}),
        ("kaze", {"octaves": 1, "sublevels": 16, "value_range": 0.001}),
    ],
)
def test_options_at_their_limits(build, name, options):
    assert np.isfinite(plain(KERNELS[name](IMAGE[:30, :40], **options))).all()
