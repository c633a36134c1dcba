import re

import numpy as np
import pytest
import skimage.data
from sklearn.datasets import load_sample_image

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.features.quality import MEASURES, measure_quality
from pfdp.io.images.folders import image_paths
from pfdp.io.images.reading import read_photo
from tests import awkward
from tests.twins import quality as twin

MODEL = pfdp.load_model("throat")
SPOILED = {
    "too dark": lambda image: image // 5,
    "blown out": lambda image: np.uint8(np.minimum(image * 5.0, 255)),
    "blurred": lambda image: np.uint8(pfdp.gaussian(image, 5)),
    "grey": lambda image: image[..., 0] // 2 + 60,
    r"too small \(43x43\)": lambda image: image[::6, ::6],
    "foggy": lambda image: np.uint8(image * 0.3 + [130, 85, 85]),
}


def blocks(pixels):
    """An image whose 2x2 blocks are these pixels."""
    return np.uint8(pixels).repeat(2, axis=0).repeat(2, axis=1)


RANDOM = np.random.default_rng(0)
NOISE = RANDOM.integers(0, 256, (97, 263, 3), np.uint8)
SPARKS = blocks(255 * (RANDOM.random((64, 64, 3)) < 0.01))
IMAGES = {
    "noise": NOISE,
    "smallest": NOISE[:20, :21],
    "every colour": blocks(NOISE),
    "around white": 230 + NOISE // 10,
    "around black": NOISE // 8,
    "around glare": blocks(150 + NOISE[..., :1].repeat(3, axis=2) // 3) + NOISE.repeat(2, 0).repeat(2, 1) // 128,
    "sparks": SPARKS,
    "holes": ~SPARKS,
    "black": np.zeros((20, 20, 3), np.uint8),
    "white": np.full((130, 130, 3), 255, np.uint8),
    "brown": NOISE // 8 + np.uint8([160, 110, 20]),
    "purple": NOISE // 8 + np.uint8([160, 60, 180]),
    "green": NOISE // 8 + np.uint8([60, 160, 40]),
    "throat": draw_throat(True, 0),
}


@pytest.mark.parametrize("name", IMAGES)
def test_every_measure_equals_the_twin(build, name):
    assert measure_quality(IMAGES[name]) == pytest.approx(twin.measure_quality(IMAGES[name]), rel=1e-9)


@pytest.mark.parametrize("layout", awkward.LAYOUTS)
def test_strides_change_no_measure(build, layout):
    assert measure_quality(awkward.LAYOUTS[layout](NOISE)) == measure_quality(NOISE)


@pytest.mark.parametrize("measure", [measure_quality, twin.measure_quality])
def test_a_case_on_paper(measure):
    """10x10 blocks of flesh, with one white and one black. Edges are measured on the 2x2 blocks in the middle."""
    pixels = np.full((10, 10, 3), (160, 80, 40))  # its lightness is (160 + 2 * 80 + 40) / 4 = 90
    pixels[4, 4] = 255  # in the middle, beside two of the other three there
    pixels[0, 0] = 0  # out of every edge's reach
    mean = (98 * 90 + 255) / 100
    deviation = ((98 * 90**2 + 255**2) / 100 - mean**2) ** 0.5
    # The white block is 165 above its neighbours, and 80 below them in redness. Each is a mean over the four.
    fine = (4 * 165 + 165 + 165) / 4
    coarse = 4 * 165 / 4
    coarse_redness = 4 * 80 / 4
    hue = 0.98 * 40 / (0.98 * 80 + 1)
    expected = {
        "brightness": (98 * 160 + 255) / 100,
        "white": 0.01,
        "colour": 0.98 * 120 / (mean + 0.25),
        "tint": 0.98 * 120 / (mean + 0.25),
        "clipped": 0.01,
        "reddish": 0.98,
        "purple": -hue,
        "focus": fine / (coarse + 1),
        "contrast": deviation / (mean + 0.25),
        "grain": fine / (coarse + 1),
        "black": 0.01,
        "clutter": coarse / (mean + 0.25),
        "flesh": coarse_redness / (coarse + 1) - 0.2 * hue,
        "glare": 1 / 4,
    }
    assert tuple(expected) == MEASURES
    assert measure(blocks(pixels)) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("cause", SPOILED)
def test_spoiled_photos_get_no_verdict(cause):
    [result] = MODEL.screen(SPOILED[cause](draw_throat(True, 0)))
    assert (result.label, result.score) == (None, None)
    assert re.search(f"({cause}).*retake", result.problem)


@pytest.mark.parametrize("name", ["chelsea", "coffee", "astronaut", "rocket", "page", "retina", "china", "flower"])
def test_other_subjects_get_no_verdict(name):
    image = load_sample_image(f"{name}.jpg") if name in ("china", "flower") else getattr(skimage.data, name)()
    assert MODEL.screen(image)[0].code in ("no_subject", "too_bright")


def test_real_photos(data):
    photos = [pfdp.read_image(path, 256) for path in image_paths(data / "throat")]
    assert sum(bool(result.problem) for result in MODEL.screen(data / "throat")) <= 0.03 * len(photos)
    for spoil in SPOILED.values():
        assert all(result.problem for result in MODEL.screen(map(spoil, photos[::9])))
    assert all(result.problem for result in MODEL.screen(data / "xray/covid"))
    assert sum(not result.problem for result in MODEL.screen(data / "eye/anaemic")) <= 2


def test_limits_follow_the_photos_but_not_one_bad_one():
    usual, dim = (read_photo(draw_throat(False, 0) // divisor) for divisor in (1, 4))
    assert MODEL.checks.admitting([dim] * 5).problem(dim) is None
    assert MODEL.checks.admitting([usual] * 60 + [dim]).problem(dim).code == "too_dark"
