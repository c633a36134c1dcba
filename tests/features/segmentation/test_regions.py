import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
import skimage.data

import pfdp
from pfdp.features.segmentation.regions import PlaneStatistics, RegionStatistics
from pfdp.features.segmentation.steps import cheapest_path
from pfdp.io.images.reading import read_photo
from tests import drawings
from tests.io.images.scenes import saved

SITES = [(pfdp.segment_tongue, drawings.tongue, "tongue"), (pfdp.segment_eye, drawings.eye, "conjunctiva")]
sites = pytest.mark.parametrize(("segment", "draw", "name"), SITES)


def dice(one, other):
    return 2 * (one & other).sum() / (one.sum() + other.sum())


def test_the_cheapest_path_is_the_cheapest():
    cost = np.random.default_rng(0).random((5, 4), np.float32)
    paths = map(np.array, itertools.product(range(4), repeat=5))
    best = min(paths, key=lambda path: cost[range(5), path].sum() + 0.1 * (np.diff(path) ** 2).sum())
    assert cheapest_path(cost, 0.1).tolist() == best.tolist()


@sites
def test_drawings(segment, draw, name):
    image, mask = draw("normal", 3)
    found = segment(image)
    assert dice(found[name], mask) > 0.85
    assert np.sum([part for title, part in found.items() if title != "tongue"], axis=0).max() == 1
    assert name == "tongue" or (found["iris"][100, 125], found["sclera"][150, 125]) == (True, True)


@sites
def test_a_users_mask_is_taken_as_it_is(segment, draw, name):
    image, mask = draw("normal", 3)
    mask = np.roll(mask, 20, axis=0)
    deep = [saved(np.uint16(mask)), saved(np.int32(mask) * 7, "TIFF"), saved(np.float32(mask) * 255, "TIFF")]
    labels = np.uint8(mask * (1 + (np.arange(mask.shape[1]) > 125)))
    files = [saved(labels), saved(labels * 100), *(saved(mask * np.uint8(255), "JPEG", quality=q) for q in (50, 100))]
    for given in (mask, *deep, *files, np.uint8(mask), np.dstack([mask * np.uint8(128), *[np.uint8(mask) * 0] * 2])):
        assert dice(segment(pfdp.Masked(image, given))[name], mask) > 0.96
    with pytest.raises(pfdp.Unusable, match="mask is empty"):
        segment(pfdp.Masked(image, mask & False))
    with pytest.raises(pfdp.Unusable, match="looks inverted"):
        segment(pfdp.Masked(image, ~mask))
    with pytest.raises(pfdp.ImageError, match="does not fit"):
        segment(pfdp.Masked(image, mask[:100]))


@pytest.mark.parametrize("segment", [pfdp.segment_tongue, pfdp.segment_eye])
def test_nothing_is_found_where_there_is_nothing(segment):
    flat = [np.full((90, 90, 3), colour, np.uint8) for colour in (0, 255, (205, 110, 120))]
    noise = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    others = [getattr(skimage.data, name)() for name in ("chelsea", "coffee", "astronaut", "rocket", "page", "retina")]
    for image in [*flat, noise, *others]:
        with pytest.raises(pfdp.Unusable, match="was found; retake"):
            segment(image)


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="threads are counted as on Linux")
def test_measuring_starts_no_thread_of_opencvs():
    script = """
import os, cv2, numpy as np
from pfdp.features.segmentation.regions import PlaneStatistics, RegionStatistics, ZoneColours
from pfdp.io.images.photo import Photo
pixels = np.random.default_rng(0).integers(0, 256, (125, 125, 3), np.uint8)
cv2.setNumThreads(1)
cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab)  # once in a process, OpenCV fills its tables for Lab on its own threads
cv2.setNumThreads(4)
photo = Photo(pixels, (125, 125), mask=np.pad(np.ones((45, 45), bool), 40))
before = len(os.listdir("/proc/self/task"))
for step in (PlaneStatistics, RegionStatistics, ZoneColours):
    step("eye")(photo), step("tongue")(photo)
print(len(os.listdir("/proc/self/task")) - before)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "0\n"


def test_the_papers_features():
    image, mask = drawings.tongue("normal", 0)
    image[:] = PINK = drawings.PINKS["normal"]
    photo = read_photo(pfdp.Masked(image, mask), 125)
    first, second = (
        dict(zip(f.names, f(photo), strict=True)) for f in (RegionStatistics("tongue"), PlaneStatistics("tongue"))
    )
    assert (len(first), len(second)) == (54, 36 * 3)
    assert first["green of the inner tongue: mean"] == pytest.approx(PINK[1] / 255)
    assert first["gradient of the outer tongue: maximum"] == pytest.approx(0, abs=1e-6)
    assert second["saturation with gradient: maximum"] == pytest.approx(1 - 110 / 205, abs=0.005)


@pytest.mark.parametrize(("folder", "site", "least"), [("tongue_masks", SITES[0], 0.93), ("eye", SITES[1], 0.65)])
def test_real_images_that_it_was_not_tuned_on(data, folder, site, least):
    segment, _, name = site
    images = pfdp.read_labelled(data / folder / "labels.csv").images[1::2]
    assert (
        np.mean([dice(segment(one.image)[name], pfdp.read_image(one.mask, gray=True) > 127) for one in images]) >= least
    )
