import base64
import html
import io
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import ExifTags, Image

import pfdp
from tests.drawings import scene

SCENE = scene(seed=0)
PAIR = ("match", "first.png", "second.png")


@pytest.fixture(autouse=True)
def files(tmp_path):
    """The second shows all of the first, and more."""
    for name, pixels in {"first": SCENE[40:260, 60:360], "second": SCENE, "other": scene(seed=1)}.items():
        Image.fromarray(pixels).save(tmp_path / f"{name}.png", compress_level=1)


def opened(file):
    with Image.open(file) as image:
        return image.format, np.asarray(image)


def error_of(aligned, whole):
    return abs(aligned.astype(float) - whole[40:260, 60:360]).mean()


def test_the_words_and_the_matrix(command, tmp_path):
    lines = command(*PAIR).stdout.splitlines()
    found = pfdp.match_images(tmp_path / "first.png", tmp_path / "second.png")
    assert lines[0] == f"match: {len(found.points)} points agree, score {found.score:.2f}"
    assert np.loadtxt(lines[3:6]) == pytest.approx(found.matrix, rel=1e-6)
    assert lines[7:9] == ["turn         none", "scale        the same in both images"]
    assert lines[9].startswith("shift        60.0 pixels right and 40.0 pixels down")
    assert lines[10:] == ["overlap      100% of the first image, and 55% of the second"]


def test_a_turned_and_larger_image(command, tmp_path):
    Image.fromarray(SCENE).resize((800, 600)).rotate(30).save(tmp_path / "turned.jpg", quality=95)
    words = ("match", "second.png", "turned.jpg", "--transform", "similarity")
    assert "30.0 degrees anticlockwise" in command(*words).stdout
    found = json.loads(command(*words, "--json", "--workers", 1).stdout)
    assert (found["match"], found["transform"], found["matrix"][2]) == (True, "similarity", [0, 0, 1])
    assert (found["turn"], found["scale"], found["stretch"]) == pytest.approx((-30, 2, 1), abs=0.02)
    assert found["shift"] == pytest.approx([200, 150], abs=0.5)
    assert np.shape(found["points"])[1:] == (2, 2)


def test_no_match(command, tmp_path):
    words = ("match", "first.png", "other.png", "--quick")
    done = command(*words, "--out", "a.png", "--report", "r.html", status=1)
    assert re.fullmatch(r"no match: .* without --quick\n", done.stdout)
    assert "nothing was written to a.png" in done.stderr
    assert sorted(os.listdir(tmp_path)) == ["first.png", "other.png", "r.html", "second.png"]
    assert "<h1>No match</h1>" in (tmp_path / "r.html").read_text()

    missed = json.loads(command(*words, "--json", status=1).stdout)
    assert missed.keys() == json.loads(command(*PAIR, "--json").stdout).keys()
    assert (missed["match"], missed["matrix"], missed["turn"], missed["points"]) == (False, None, None, [])


def test_an_unreadable_image_is_a_failure_and_leaves_nothing(command, tmp_path):
    (tmp_path / "second.png").write_bytes(b"")
    done = command(*PAIR, "--out", "a.png", "--report", "r.html", status=2)
    assert (done.stdout, done.stderr) == ("", "pfdp: second.png: the file is empty\n")
    assert sorted(os.listdir(tmp_path)) == ["first.png", "other.png", "second.png"]


@pytest.mark.parametrize(("name", "image_format"), [("a.png", "PNG"), ("a.TIF", "TIFF"), ("a.jpg", "JPEG")])
def test_the_aligned_image_and_what_it_may_replace(command, tmp_path, name, image_format):
    command(*PAIR, "--out", name)
    found_format, aligned = opened(out := tmp_path / name)
    assert found_format == image_format
    assert error_of(aligned, SCENE) < 2
    command(*PAIR, "--out", name)

    with Image.open(io.BytesIO(out.read_bytes())) as edited:  # as by an editor that keeps the tags
        edited.paste("red", (0, 0, 3, 3))
        edited.save(out, exif=edited.getexif())
    content = out.read_bytes()
    assert b"pfdp match" in content
    assert "add --force" in command(*PAIR, "--out", name, status=2).stderr
    assert out.read_bytes() == content


def test_a_users_photo_needs_force(command, tmp_path):
    content = (tmp_path / "other.png").read_bytes()
    refused = command(*PAIR, "--out", "other.png", status=2)
    assert (refused.stdout, (tmp_path / "other.png").read_bytes()) == ("", content)
    command(*PAIR, "--out", "other.png", "--force")
    assert error_of(opened(tmp_path / "other.png")[1], SCENE) < 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out first.png", "would replace"),
        ("--out link.png", "would replace"),
        ("--report link.html", "would replace"),
        ("--out a.csv", "must end in .png"),
        ("--out missing/a.png", "its folder is missing"),
    ],
)
def test_outputs_that_force_does_not_allow(command, tmp_path, options, message):
    for link in "link.png", "link.html":
        (tmp_path / link).symlink_to("second.png")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in command(*PAIR, *options.split(), "--force", status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("dtype", "gain", "offset", "second", "out", "written"),
    [
        ("uint8", 1, 0, "s.png", "a.png", "uint8"),
        ("uint16", 16, 3, "s.png", "a.png", "uint16"),
        (">u2", 200, 0, "s.tif", "a.tif", "uint16"),
        ("int32", 10, -1000, "s.tif", "a.tif", "int32"),
        ("float32", 0.1, -7, "s.tif", "a.tif", "float32"),
    ],
)
def test_grey_keeps_its_values(command, tmp_path, dtype, gain, offset, second, out, written):
    """It is stored sideways, with a tag that turns it upright."""
    values = (SCENE.mean(axis=2) * gain + offset).astype(dtype)
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(values)).save(tmp_path / second, exif=tags)
    for _ in range(2):  # the second run knows the first one's file
        command("match", "first.png", second, "--out", out)
    _, aligned = opened(tmp_path / out)
    assert aligned.dtype == written
    assert error_of(aligned, values) < 0.5 * gain


@pytest.mark.parametrize(("dtype", "gain", "out"), [("uint16", 16, "a.jpg"), ("float32", -9, "a.png")])
def test_a_format_that_cannot_hold_the_values_gets_8_bits(command, tmp_path, dtype, gain, out):
    grey = SCENE.mean(axis=2)
    Image.fromarray((grey * abs(gain) + 255 * min(gain, 0)).astype(dtype)).save(tmp_path / "s.tif")
    assert "8-bit grey" in command("match", "first.png", "s.tif", "--out", out, "--report", "r.html").stderr
    assert np.corrcoef(opened(tmp_path / out)[1].ravel(), grey[40:260, 60:360].ravel())[0, 1] > 0.99


def test_pipes_in_and_out(tmp_path):
    line = [sys.executable, "-m", "pfdp", "match", "first.png", "/dev/stdin", "--out", "/dev/stdout"]
    second = (tmp_path / "second.png").read_bytes()
    done = subprocess.run(line, cwd=tmp_path, input=second, capture_output=True, check=True, timeout=600)
    assert error_of(opened(io.BytesIO(done.stdout))[1], SCENE) < 1
    assert done.stderr.startswith(b"match: ")


def test_the_report(command, tmp_path):
    name = '<script>"&\x1b.png'
    (tmp_path / "first.png").rename(tmp_path / name)
    for _ in range(2):  # the second run knows the first one's file
        assert "\x1b" not in command("match", "second.png", name, "--report", "r.html").stdout
    page = (tmp_path / "r.html").read_text()
    assert "<script" not in page
    assert f"Second: {name}, 300 by 220 pixels" in html.unescape(page)

    *pair, under, over = (opened(io.BytesIO(base64.b64decode(url)))[1] for url in re.findall('base64,(.*?)"', page))
    assert [image.shape for image in pair] == [(300, 400, 3), (220, 300, 3)]
    assert under.shape[:2] == pytest.approx((220, 300), abs=2)
    assert abs(under.astype(float) - over)[2:-2, 2:-2].mean() < 2

    # Each line must join the same place of the scene, in both layouts. A box is left, top, width and height.
    share = (400 / 300) / (400 / 300 + 300 / 220)
    layouts = {
        "across": [(0, 0, share, 1), (share, 0, 1 - share, 1)],
        "down": [(0, 0, 1, 1 - share), (0, 1 - share, 1, share)],
    }
    for layout, boxes in layouts.items():
        drawing = re.search(f'lines {layout}".*?</svg>', page, re.DOTALL)[0]
        lines = [re.findall(r"[\d.]+", points) for points in re.findall('points="(.*?)"', drawing)]
        corners, sizes = np.hsplit(np.array(boxes), 2)
        ends = (np.array(lines, float).reshape(24, 2, 2) / 100 - corners) / sizes * [(400, 300), (300, 220)]
        assert abs(ends[:, 0] - ends[:, 1] - (60, 40)).max() < 1


@pytest.mark.parametrize("words", [[*PAIR, "--out", "a.png"], ["copies", ".", "--out", "c.csv"]])
def test_no_extra_is_loaded(tmp_path, words):
    line = [sys.executable, "-X", "importtime", "-m", "pfdp", *words, "--report", "r.html"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True, timeout=600)
    loaded = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "numpy" in loaded
    assert not loaded & {"cv2", "sklearn", "scipy", "numba", "onnxruntime", "pandas", "torch", "tqdm"}
