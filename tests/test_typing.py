"""What `mypy --strict` makes of pfdp in a user's project. One run checks all the programs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pfdp

pytest.importorskip("mypy")

START = """
from pathlib import Path
from typing import assert_type

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import pfdp

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]
Codes = NDArray[np.uint8 | np.uint16 | np.uint32]

path = Path("photo.jpg")
gray = np.zeros((64, 64), np.uint8)
templates = pfdp.Templates([0], [9])
"""

#: The ways in which users come by an image. Each is put in place of IMAGE.
IMAGES = {
    "read_image": "pfdp.read_image(path)",
    "uint8": "gray",
    "float64": "np.zeros((64, 64))",
    "slice": "np.zeros((64, 64, 3), np.uint16)[..., 0]",
    "opencv": "cv2.flip(gray, 0)",
    "pillow": "Image.new('L', (64, 64))",
    "kernel": "pfdp.gaussian(gray, 1)",
}
#: `assert_type` fails on `Any`, too.
FOR_EACH_IMAGE = """
image = IMAGE
assert_type(pfdp.resize(image, (8, 9)), Bytes)
assert_type(pfdp.resize([image], 8), Bytes | list[Bytes])
assert_type(pfdp.local_contrast(image), Bytes)
assert_type(pfdp.local_contrast([image]), Bytes | list[Bytes])
assert_type(pfdp.gaussian(image, 2, border="nearest"), Floats)
assert_type(pfdp.gaussian((image, image), 2), Floats | list[Floats])
assert_type(pfdp.frangi(image, range(1, 4)), Floats)
assert_type(pfdp.frangi([image], 2.5), Floats | list[Floats])
assert_type(pfdp.diffuse(image, 4, "g1"), Floats)
assert_type(pfdp.diffuse([image], 4), Floats | list[Floats])
assert_type(pfdp.scale_space(image), Floats)
assert_type(pfdp.scale_space([image]), Floats | list[Floats])
assert_type(pfdp.lbp(image), Codes)
assert_type(pfdp.lbp(image, 8, 1, "uniform"), Codes)
assert_type(pfdp.lbp(image, method="var"), Floats)
assert_type(pfdp.lbp([image]), Codes | list[Codes])
assert_type(pfdp.lbp([image], 8, 1, "var"), Floats | list[Floats])
assert_type(pfdp.lbp_histogram(image, (8, 16), (1, 2), mask=gray > 0), NDArray[np.int64])
assert_type(pfdp.lbp_histogram([image], normalize=True), NDArray[np.float64])
assert_type(pfdp.kaze(image, mask=image), pfdp.Keypoints)
assert_type(pfdp.kaze([image, image]), list[pfdp.Keypoints])
assert_type(pfdp.count_matches(image, templates), NDArray[np.int64])
assert_type(pfdp.count_matches([image], templates), NDArray[np.int64])
assert_type(pfdp.match_map(image, templates), NDArray[np.bool_])
assert_type(pfdp.match_map([image], templates), NDArray[np.bool_] | list[NDArray[np.bool_]])
assert_type(pfdp.match_regions(image, templates), pfdp.Regions)
assert_type(pfdp.match_regions([image], templates), list[pfdp.Regions])
assert_type(pfdp.find_patch(image, image, mask=image), list[pfdp.Place])
assert_type(pfdp.find_patch([image], path), list[list[pfdp.Place]])
assert_type(pfdp.match_images(image, path), pfdp.Match)
assert_type(pfdp.match_images([image], image), list[pfdp.Match])
assert_type(pfdp.match_images(image, [image]), list[pfdp.Match])
assert_type(pfdp.Templates.from_patches([image]), pfdp.Templates)
assert_type(pfdp.Templates.from_boxes(image, [(0, 0, 4, 4)]), pfdp.Templates)
"""
RIGHT = {name: FOR_EACH_IMAGE.replace("IMAGE", image) for name, image in IMAGES.items()}
RIGHT["results"] = """
assert_type(pfdp.__version__, str)
found = pfdp.kaze(gray, points=pfdp.Keypoints.grid(gray.shape, 4, size=8))
assert_type(found[found.size > 4].descriptors, Floats)
assert_type(found[found.response.argmax()].level, NDArray[np.int32])
assert_type([point.xy for point in found], list[Floats])
assert_type(found.to_opencv(), list[cv2.KeyPoint])
assert_type(pfdp.Keypoints.from_opencv(cv2.xfeatures2d.KAZE.create().detect(gray)), pfdp.Keypoints)
assert_type([template.low for template in templates[:1]], list[Bytes])
assert_type(pfdp.match_descriptors(found, found.descriptors, ratio=None), NDArray[np.intp])
assert_type(pfdp.match_descriptors([found], found), list[NDArray[np.intp]])
assert_type(pfdp.match_images("a.jpg", b"", transform="affine").matrix, NDArray[np.float64] | None)
assert_type(pfdp.find_patch("a.jpg", "b.jpg")[0].box, tuple[int, int, int, int])
assert_type([region.centre for region in pfdp.match_regions(gray, templates)[:3]], list[tuple[float, float]])
assert_type([group.scores for group in pfdp.find_copies([path, gray])], list[list[float]])
assert_type(pfdp.find_copies("photos").unreadable, dict[int, str])
assert_type(pfdp.c_entry("lbp_codes")(0), int)
assert_type(pfdp.load_model("throat").screen(path)[0].score, float | None)
"""

#: Each mistake, and the word that mypy must point at.
WRONG = {
    "pfdp.kaze(gray).descriptorz": "descriptorz",
    "pfdp.kaze(pfdp.read_image(path)).descriptorz": "descriptorz",
    "pfdp.kaze([gray]).descriptors": "descriptors",
    "pfdp.kaze(gray, max_keypoint=5)": "max_keypoint",
    "pfdp.kaze('photo.jpg')": "kaze",
    "pfdp.lbp(gray, method='unifrom')": "lbp",
    "pfdp.lbp_histogram(gray, method='var')": "lbp_histogram",
    "pfdp.gaussian(gray, 2, border='wrap')": "gaussian",
    "pfdp.diffuse(gray, 2, 'G1')": "diffuse",
    "pfdp.resize(gray, 8).shap": "shap",
    "pfdp.count_matches(gray, [[0], [9]])": "count_matches",
    "pfdp.match_images(gray, gray, transform='rigid')": "match_images",
    "pfdp.match_images([gray], gray).matrix": "matrix",
    "pfdp.find_patch(gray, gray).box": "box",
    "templates.lows": "lows",
    "pfdp.c_entry('lbp')": "c_entry",
    "pfdp.load_model('throat').screen(path)[0].scor": "scor",
    "pfdp.kazee": "kazee",
}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """mypy's errors in each program, by its key in `RIGHT` or `WRONG`."""
    project = tmp_path_factory.mktemp("project")
    programs = RIGHT | {mistake: mistake for mistake in WRONG}
    files = {key: f"program_{index}.py" for index, key in enumerate(programs)}
    for key, name in files.items():
        (project / name).write_text(START + programs[key])
    # mypy takes what is on the interpreter's path for installed: it needs py.typed, and shows no errors inside it.
    environment = {**os.environ, "PYTHONPATH": str(Path(pfdp.__file__).parents[1])}
    command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", *files.values()]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    assert f"checked {len(files)} source files" in done.stdout, done.stdout + done.stderr
    return {key: re.findall(rf"^{name}:\d+: error: .*", done.stdout, re.MULTILINE) for key, name in files.items()}


@pytest.mark.parametrize("name", RIGHT)
def test_right_code_passes(errors, name):
    assert errors[name] == []


@pytest.mark.parametrize("mistake", WRONG)
def test_mistakes_are_caught(errors, mistake):
    assert any(f'"{WRONG[mistake]}"' in error for error in errors[mistake]), errors[mistake]
