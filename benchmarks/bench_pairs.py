from functools import cache, partial

import cv2
import faiss
import numpy as np
import pytest

import pfdp
from benchmarks import inputs, memory, peers

pytestmark = pytest.mark.skipif(inputs.DATA is None, reason="it needs the real images")
faiss.omp_set_num_threads(1)
PATCHES = 10


def on_threads(work):
    return {"pfdp": partial(work, workers=1), "two threads": partial(work, workers=2)}


def corner_error(matrix, truth, shape):
    if matrix is None:
        return np.inf
    bottom, right = shape[0] - 1, shape[1] - 1
    corners = np.float64([[[0, 0], [right, 0], [right, bottom], [0, bottom]]])
    apart = cv2.perspectiveTransform(corners, matrix) - cv2.perspectiveTransform(corners, truth)
    return np.linalg.norm(apart, axis=2).mean()


@pytest.mark.contenders("pfdp", "two threads", "ORB", "AKAZE", "KAZE", "SIFT")
def test_images(race, benchmark):
    def ours(workers):
        return [pfdp.match_images(first, second, workers=workers).matrix for _, first, second, _ in inputs.pairs()]

    def peer(finder):
        return [peers.opencv_homography(finder, first, second) for _, first, second, _ in inputs.pairs()]

    finders = {
        "ORB": cv2.ORB_create(2000),
        "AKAZE": cv2.xfeatures2d.AKAZE_create(),
        "KAZE": cv2.xfeatures2d.KAZE_create(),
        "SIFT": cv2.SIFT_create(),
    }
    contenders = on_threads(ours) | {name: partial(peer, finder) for name, finder in finders.items()}
    matrices = race("`match_images`, 25 pairs", contenders)
    errors = np.array(
        [
            corner_error(matrix, truth, first.shape)
            for matrix, (_, first, _, truth) in zip(matrices, inputs.pairs(), strict=True)
        ]
    )
    benchmark.extra_info["aside"] = ", ".join(str((errors < limit).sum()) for limit in (1, 3, 5))


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.contenders("pfdp", "two threads", "ORB")
def test_different_scenes(race, contender, quick):
    first, second = inputs.pairs()[0][1], inputs.pairs()[5][1]
    contenders = on_threads(partial(pfdp.match_images, first, second, quick=quick))
    contenders["ORB"] = partial(peers.opencv_homography, cv2.ORB_create(2000), first, second)
    match = race(f"`match_images`, two different scenes{', `quick=True`' * quick}", contenders)
    assert contender == "ORB" or not match


@cache
def descriptors():
    """Of each scene's first and third views."""
    sides = zip(*[pair[1:3] for pair in inputs.pairs()[1::5]], strict=True)
    return [np.concatenate([pfdp.kaze(image, max_keypoints=5000).descriptors for image in side]) for side in sides]


@pytest.mark.parametrize("count", [2000, 6000, 20_000])
@pytest.mark.contenders("pfdp", "two threads", "faiss", "NumPy")
def test_descriptors(race, count):
    first, second = (np.ascontiguousarray(side[:count]) for side in descriptors())
    assert len(first) == len(second) == count
    contenders = on_threads(partial(pfdp.match_descriptors, first, second))
    contenders["faiss"] = partial(peers.tested_pairs, partial(faiss.knn, k=2), first, second)
    contenders["NumPy"] = partial(peers.tested_pairs, peers.numpy_two_nearest, first, second)
    pairs = race(f"`match_descriptors`, {count:,} a side", contenders)
    assert len(pairs) == pytest.approx(len(contenders["pfdp"]()), abs=2)


@pytest.mark.parametrize(("side", "colour"), [(32, False), (64, False), (128, False), (64, True)])
@pytest.mark.contenders("pfdp", "two threads", "OpenCV")
def test_patches(race, side, colour):
    image = inputs.mosaic(inputs.photos(), 1080, 1920) if colour else pfdp.resize(inputs.pairs()[0][1], (1080, 1920))
    random = np.random.default_rng(0)
    patches = []
    for top, left in random.integers((1080 - side, 1920 - side), size=(PATCHES, 2)):
        patch = image[top : top + side, left : left + side]
        patches.append(np.uint8((patch + random.normal(0, 8, patch.shape)).round().clip(0, 255)))
    contenders = on_threads(lambda workers: [pfdp.find_patch(image, patch, workers=workers) for patch in patches])
    contenders["OpenCV"] = lambda: [peers.opencv_patch(image, patch) for patch in patches]
    race(f"`find_patch`, {PATCHES} of {side}x{side} in 1080p, {'colour' if colour else 'grey'}", contenders)


@pytest.mark.parametrize(("name", "size"), [("1080p", (1080, 1920)), ("12 MP", (3000, 4000))])
@pytest.mark.contenders("pfdp", "two threads", "OpenCV")
def test_regions(race, name, size):
    image, templates = inputs.mosaic(inputs.photos(), *size), pfdp.Templates.from_patches(inputs.patches())
    contenders = on_threads(partial(pfdp.match_regions, image, templates))
    contenders["OpenCV"] = partial(peers.opencv_regions, image, templates, 2)
    race(f"`match_regions`, five templates, {name}", contenders)


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    inputs.write_films(folder, 10_000)
    return folder


@pytest.mark.contenders("pfdp", "two threads")
def test_copies(race, contender, films):
    notes = {"memory": memory.peak_of(["copies", films, "--workers", 2])} if contender == "pfdp" else {}
    race("`find_copies`, 10,000 files", on_threads(partial(pfdp.find_copies, films)), **notes)
