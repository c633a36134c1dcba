import csv

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pfdp
from tests import awkward
from tests.io.images.scenes import saved

TEXTURE, FLAT = awkward.blobs((60, 80)), np.full((50, 50), 9, np.uint8)


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "in").mkdir()
    for name, content in {"a.png": saved(FLAT), "b.png": b"junk", "c.png": saved(TEXTURE)}.items():
        (tmp_path / "in" / name).write_bytes(content)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_keypoints(command, tmp_path):
    expected = pfdp.kaze(TEXTURE, max_keypoints=3)
    for out in ("k.csv", "k.npz"):
        assert (
            "b.png: not an image"
            in command("features", "kaze", "in", "--max-keypoints=3", "--out", out, status=1).stderr
        )
    rows = rows_of(tmp_path / "k.csv")
    assert [(row["path"][-5], bool(row["problem"]), bool(row["x"])) for row in rows] == [
        ("a", False, False),
        ("b", True, False),
    ] + [("c", False, True)] * 3
    assert_array_equal(np.float32([row["descriptors_63"] for row in rows[2:]]), expected.descriptors[:, 63])
    with np.load(tmp_path / "k.npz") as arrays:
        assert (arrays["path"][arrays["image"]].tolist(), arrays["failed"].tolist()) == (
            ["in/c.png"] * 3,
            ["in/b.png"],
        )
        assert_array_equal(arrays["descriptors"], expected.descriptors, strict=True)
        assert_array_equal(np.c_[arrays["x"], arrays["y"]], expected.xy)


def test_no_keypoints_and_a_grid(command, tmp_path):
    for words, shape in [([], (0, 64)), (["--grid=2x3", "--extended"], (6, 128))]:
        command("features", "kaze", "in/a.png", "--out", "k.npz", *words)
        with np.load(tmp_path / "k.npz") as arrays:
            assert arrays["descriptors"].shape == shape


def test_histograms(command, tmp_path):
    command("features", "lbp", "in", "--points=8,16", "--radius=1,2", "--grid=2", "--out=h.npz", status=1)
    with np.load(tmp_path / "h.npz") as arrays:
        assert_array_equal(arrays["histogram"], pfdp.lbp_histogram([FLAT, TEXTURE], (8, 16), (1, 2), grid=2))


def test_match_counts_and_an_image_that_is_too_small(command, tmp_path):
    command("features", "matches", "in", "--patches=in/a.png", "--out=m.csv", status=1)
    assert rows_of(tmp_path / "m.csv")[0]["count_a"] == str(49 * 49)
    command("features", "matches", "in", "--patches=in/a.png", "--roi=0,0,55,55", "--out=m.csv", status=1)
    assert "a.png: roi (0, 0, 55, 55) reaches outside" in rows_of(tmp_path / "m.csv")[0]["problem"]


def test_a_bad_option_fails_before_any_output(command, tmp_path):
    assert "from 1 to 32" in command("features", "lbp", "in", "--points=99", "--out=h.csv", status=2).stderr
    assert not (tmp_path / "h.csv").exists()


def test_a_table_is_read_and_never_replaced(command, tmp_path):
    (labels := tmp_path / "in/labels.csv").write_text("path,label,mask\nc.png,ill,a.png\n")
    command("features", "lbp", labels, "--out=h.npz")
    with np.load(tmp_path / "h.npz") as arrays:
        assert_array_equal(arrays["histogram"], pfdp.lbp_histogram([TEXTURE]))
    for words in (["features", "lbp", labels], ["features", "lbp", "in"], ["screen", "in"]):
        assert "would replace" in command(*words, "--out", labels, status=2).stderr
    assert labels.read_text().endswith("c.png,ill,a.png\n")
