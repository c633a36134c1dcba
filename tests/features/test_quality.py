import re

import numpy as np
import pytest
import skimage.data
from sklearn.datasets import load_sample_image

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.io.images.folders import image_paths
from pfdp.io.images.reading import read_photo

MODEL = pfdp.load_model("throat")
SPOILED = {
    "too dark": lambda image: image // 5,
    "blown out": lambda image: np.uint8(np.minimum(image * 5.0, 255)),
    "blurred": lambda image: np.uint8(pfdp.gaussian(image, 5)),
    "grey": lambda image: image[..., 0] // 2 + 60,
    r"too small \(43x43\)": lambda image: image[::6, ::6],
    "foggy": lambda image: np.uint8(image * 0.3 + [130, 85, 85]),
}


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
