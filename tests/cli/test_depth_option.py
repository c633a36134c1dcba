"""`--depth`, on a synthetic chest so dim that its values alone would pass for 10 bits."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pfdp

FIXTURES = Path(__file__).parents[1] / "models/fixtures"


@pytest.fixture(autouse=True)
def dim_chest(tmp_path):
    dim = pfdp.read_image(FIXTURES / "chest.png", gray=True) // 5
    Image.fromarray(dim).save(tmp_path / "8.png")
    Image.fromarray(np.rint(dim * (4095 / 255)).astype(np.uint16)).save(tmp_path / "12.png")


def screened(command, *options, status):
    """The results for the 8-bit file and for the 12-bit one."""
    model = FIXTURES / "v1-xray.json"
    done = command("screen", "8.png", "12.png", "--model", model, "--format", "jsonl", *options, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_screen_sees_a_deep_file_as_its_8_bit_twin(command):
    plain, deep = screened(command, status=1)
    assert plain["code"] == "too_dark"
    assert deep["code"] is None

    plain, deep = screened(command, "--depth", 12, status=1)
    assert plain["code"] == deep["code"] == "too_dark"


def test_too_few_bits_are_that_rows_problem(command):
    plain, deep = screened(command, "--depth", 8, status=1)
    assert plain["code"] == "too_dark"
    assert deep["code"] == "unreadable"
    assert "outside 0 to 255" in deep["problem"]


def test_features_measures_a_deep_file_as_its_8_bit_twin(command, tmp_path):
    def responses(*options):
        command("features", "kaze", "8.png", "12.png", "--max-keypoints", 3, "--out", "found.npz", *options)
        with np.load(tmp_path / "found.npz") as found:
            return np.split(found["response"], 2)

    plain, deep = responses()
    assert deep == pytest.approx(plain * 4**2, rel=0.05)  # a response goes with the square of the contrast
    plain, deep = responses("--depth", 12)
    assert deep.tolist() == plain.tolist()


@pytest.mark.parametrize("depth", [0, 17])
def test_a_depth_that_no_file_has_is_refused(command, depth):
    assert "--depth" in command("screen", "12.png", "--depth", depth, status=2).stderr
