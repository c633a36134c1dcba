"""How often `find_patch` agrees with OpenCV on real patches, and `match_images` joins different real scenes."""

from itertools import combinations

import cv2
import numpy as np

import pfdp
from benchmarks import inputs
from benchmarks.inputs import DATA
from benchmarks.pages import markdown, rewrite
from pfdp.io.images.folders import image_paths

FRAME = (1080, 1920)
SIDES = (32, 48, 64, 96, 128)
PATCHES = 50  # of each side, for each kind of frame
NOISE = 8  # its standard deviation, in levels
#: From each set, this many patients are each compared with the next.
PATIENTS = 41


def frames():
    scenes = [pfdp.resize(first, FRAME) for _, first, _, _ in inputs.pairs()[::5]]
    mouths = [pfdp.read_image(path, FRAME, gray=True) for path in list(image_paths(DATA / "mouths"))[::17]]
    return {
        "Buildings, walls and other scenes, grey": scenes,
        "Open mouths, grey": mouths,
        "A mosaic of X-rays and throats, grey": [inputs.mosaic(inputs.greys(), *FRAME)],
        "A mosaic of throats, colour": [inputs.mosaic(inputs.photos(), *FRAME)],
    }


def is_found_alike(image, side, random):
    top, left = random.integers(np.subtract(FRAME, side))
    patch = np.uint8(random.normal(image[top : top + side, left : left + side], NOISE).round().clip(0, 255))
    x, y = cv2.minMaxLoc(cv2.matchTemplate(image, patch, cv2.TM_CCOEFF_NORMED))[3]
    return pfdp.find_patch(image, patch)[0].box[:2] == (y, x)


def patch_rows():
    random = np.random.default_rng(0)
    for title, images in frames().items():
        same = [sum(is_found_alike(images[n % len(images)], side, random) for n in range(PATCHES)) for side in SIDES]
        yield [title, *same, f"{sum(same) / (PATCHES * len(SIDES)):.1%}"]


def different_patients(folder):
    data = pfdp.read_labelled(DATA / folder / "labels.csv")
    images = list(dict(zip(data.groups, data.images, strict=True)).values())[:PATIENTS]
    return images[:-1], images[1:]


def scene_rows():
    views = [(scene, second) for scene, _, second, _ in inputs.pairs()[::2]]
    scenes = [(one, other) for (scene, one), (other_scene, other) in combinations(views, 2) if scene != other_scene]
    sets = {
        "Views of different scenes": tuple(zip(*scenes, strict=True)),
        "Different patients' X-rays": different_patients("xray"),
        "Different patients' throats": different_patients("throat"),
        "Different patients' tongues, in one apparatus": different_patients("tongue_masks"),
        "Different patients' conjunctivas, cut out": different_patients("eye_cutouts"),
    }
    for title, (firsts, seconds) in sets.items():
        yield [title, len(firsts), sum(map(bool, pfdp.match_images(firsts, seconds)))]


def main():
    rewrite("docs/patches.md", "patches", markdown(["Frames", *(f"{n}x{n}" for n in SIDES), "All"], list(patch_rows())))
    rewrite("docs/pairs.md", "different", markdown(["Images", "Pairs", "Reported as a match"], list(scene_rows())))
