import io
import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import pfdp
from pfdp.runtime import isa, pool
from tests.awkward import LAYOUTS, seeds
from tests.io.images.scenes import saved
from tests.matching.scenes import scene

MATRICES = {
    "similarity": np.array([[0.7, -0.5, 150], [0.5, 0.7, -60], [0, 0, 1]]),
    "affine": np.array([[1.1, 0.25, -50], [-0.1, 0.85, 40], [0, 0, 1]]),
    "homography": np.array([[1.05, 0.1, -10], [0.05, 1.1, -15], [5e-4, 2e-4, 1]]),
}


def shift(x, y):
    return np.array([[1.0, 0, x], [0, 1, y], [0, 0, 1]])


def mapped(matrix, points):
    return cv2.perspectiveTransform(np.float64(points)[None], matrix)[0]


def corner_error(match, truth):
    """The mean distance, in the second image, between where the two matrices put the first one's corners."""
    if not match:
        return np.inf
    rows, cols = match.shapes[0]
    corners = [(0, 0), (cols - 1, 0), (0, rows - 1), (cols - 1, rows - 1)]
    return np.linalg.norm(mapped(match.matrix, corners) - mapped(truth, corners), axis=1).mean()


def seen_through(matrix, image):
    moved = cv2.warpPerspective(image, matrix, image.shape[1::-1], flags=cv2.INTER_CUBIC)
    return np.uint8(np.clip(np.random.default_rng(0).normal(0.8 * moved + 20, 2), 0, 255))


def fields(match):
    return match.matrix.tolist(), match.points.tolist(), match.score, match.shapes


@pytest.mark.parametrize("transform", MATRICES)
def test_each_transform_both_ways(transform):
    truth = MATRICES[transform]
    first, second = scene(), seen_through(truth, scene())
    match = pfdp.match_images(first, second, transform=transform)
    assert corner_error(match, truth) < 0.2
    assert corner_error(pfdp.match_images(second, first, transform=transform), np.linalg.inv(truth)) < 0.3
    assert match.matrix[2, 2] == 1
    assert 0.7 < match.score <= 1
    assert len(match.points) > 50
    assert abs(mapped(truth, match.points[:, 0]) - match.points[:, 1]).max() < 1.5
    if transform != "homography":
        assert match.matrix[2].tolist() == [0, 0, 1]
    if transform == "similarity":
        np.testing.assert_allclose(match.matrix[0, :2], [match.matrix[1, 1], -match.matrix[1, 0]])


def test_one_result_on_every_build_thread_count_and_layout(monkeypatch):
    first, second = scene(), seen_through(MATRICES["homography"], scene())
    expected = fields(pfdp.match_images(first, second, workers=1))
    for layout in LAYOUTS.values():
        assert fields(pfdp.match_images(layout(first), layout(second))) == expected
    monkeypatch.setattr(pool, "GRAIN", 1e-3)
    for name, workers in itertools.product(isa.available, [1, 3]):
        monkeypatch.setattr(isa, "core", isa.load(name))
        assert fields(pfdp.match_images(first, second, workers=workers)) == expected


def with_hot_pixels(image):
    deep = image + np.uint16(900)
    deep[::97, ::89] = 65_535
    return deep


FORMS = {
    "16 bits": lambda image: image * np.uint16(257),
    "16 bits of low contrast": lambda image: image + np.uint16(30_000),
    "hot pixels": with_hot_pixels,
    "dim bytes": lambda image: image // 16,
    "signed": lambda image: image - np.int16(1000),
    "tiny floats": lambda image: np.float32(image * 1e-12),
    "floats far from zero": lambda image: 1e9 + image / 1e3,
    "booleans": lambda image: image > 128,
    "RGB": lambda image: np.dstack([image] * 3),
    "RGBA": lambda image: np.dstack([image] * 3 + [np.full_like(image, 255)]),
    "one channel": lambda image: image[..., None],
    "JPEG": lambda image: saved(image, "JPEG", quality=50),
    "an open file": lambda image: io.BytesIO(saved(image)),
    "Pillow with a palette": lambda image: Image.fromarray(image).convert("RGB").quantize(64),
    "16-bit PNG of low contrast": lambda image: saved(image + np.uint16(30_000)),
    "16-bit PNG with hot pixels": lambda image: saved(with_hot_pixels(image)),
    "float TIFF": lambda image: saved(np.float32(image * 40.0 - 900), "TIFF"),
    "with a mask": lambda image: pfdp.Masked(saved(image), image > 128),
    "dim PNG": lambda image: saved(image // 16),
}


@pytest.mark.parametrize("form", FORMS)
def test_depths_contrasts_and_files(form):
    assert corner_error(pfdp.match_images(scene()[:300, :400], FORMS[form](scene()[30:, 50:])), shift(-50, -30)) < 0.5


def test_a_file_is_matched_and_warped_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    path = tmp_path / "sideways.jpg"
    path.write_bytes(saved(np.rot90(scene()), "JPEG", quality=95, exif=exif))
    match = pfdp.match_images(scene(), path)
    assert corner_error(match, np.eye(3)) < 0.1
    assert abs(match.warp(path)[..., 0] - np.float32(scene())).mean() < 3


@pytest.mark.parametrize("shape", [(64, 64), (60, 900), (900, 60), (100, 4000)])
def test_small_and_thin_images(shape):
    whole = scene(1, (shape[0] + 3, shape[1] + 4))
    match = pfdp.match_images(whole[:-3, :-4], whole[3:, 4:], transform="similarity")
    assert corner_error(match, shift(-4, -3)) < 0.3


def test_twelve_megapixels():
    whole = cv2.resize(scene(2, (1050, 1400)), (4200, 3150), interpolation=cv2.INTER_CUBIC)
    assert corner_error(pfdp.match_images(whole[:3000, :4000], whole[150:, 200:]), shift(-200, -150)) < 0.3


def test_a_small_part_of_a_large_image():
    whole = scene(3, (900, 1200))
    assert corner_error(pfdp.match_images(whole[500:620, 300:440], whole), shift(300, 500)) < 0.3


@settings(max_examples=25)
@given(st.lists(st.sampled_from([1, 2, 15, 17, 18, 19, 20, 33, 64, 65, 150]), min_size=4, max_size=4), seeds)
def test_odd_shapes_give_the_truth_or_no_match(sides, seed):
    first, second = scene()[: sides[0], : sides[1]], scene()[: sides[2], : sides[3]]
    for pair in (first, second), (first, first):
        match = pfdp.match_images(*pair, seed=seed)
        assert not match or corner_error(match, np.eye(3)) < 1


def test_long_strips_are_not_turned_into_huge_views():
    assert not pfdp.match_images(scene(0, (2, 60_000)), scene(1, (2, 60_000)))


def test_different_scenes_mirrors_and_flat_images_do_not_match():
    first = scene(0, (180, 240))
    flat = np.full_like(first, 80)
    for pair in (first, scene(1, (180, 240))), (first, first[:, ::-1]), (first, flat), (flat, flat):
        match = pfdp.match_images(*pair)
        assert (bool(match), match.matrix, match.points.shape, match.score) == (False, None, (0, 2, 2), 0)


def test_straight_lines_fix_no_transform():
    lines = np.tile(scene()[0, :240], (180, 1))
    noisy = np.random.default_rng(0).normal(lines, 2, (2, *lines.shape))
    assert not pfdp.match_images(lines, lines[:, 20:])
    assert not pfdp.match_images(noisy[0], noisy[1, :, 20:])


def test_a_repeated_pattern_is_laid_on_a_repeat_or_not_at_all():
    pattern = np.tile(scene()[:40, :40], (8, 10))
    first, second = pattern[:280, :360], pattern[13:, 7:]
    match = pfdp.match_images(first, second)
    if match:
        warped = match.warp(np.float32(second), fill=-1)
        assert abs(warped - first)[warped >= 0].mean() < 1


def test_batches():
    crops = [scene()[step:, 2 * step :] for step in (10, 20, 30)]
    singly = [fields(pfdp.match_images(scene(), crop)) for crop in crops]
    for workers in 1, 3:
        for first in scene(), [scene()] * 3, io.BytesIO(saved(scene())), np.stack([scene()[..., None]] * 3):
            assert [fields(match) for match in pfdp.match_images(first, crops, workers=workers)] == singly
    assert [bool(match) for match in pfdp.match_images([scene(1), crops[0]], scene(), quick=True)] == [False, True]
    assert pfdp.match_images([], scene()) == []


@pytest.mark.parametrize(
    ("images", "options", "error", "message"),
    [
        ((scene(), "missing.png"), {}, pfdp.ImageError, "missing.png: no such file"),
        ((scene(), np.zeros((0, 5))), {}, pfdp.ImageError, "no pixels"),
        ((scene(), np.full((50, 50), np.nan)), {}, ValueError, "NaN"),
        ((scene(), np.zeros((50, 50), complex)), {}, TypeError, "real numbers"),
        (([scene()], [scene()] * 2), {}, ValueError, "equally long"),
        ((scene(), scene()), {"transform": "rigid"}, ValueError, "similarity"),
        ((scene(), scene()), {"seed": -1}, ValueError, "seed"),
    ],
)
def test_bad_input(images, options, error, message):
    with pytest.raises(error, match=message):
        pfdp.match_images(*images, **options)


def test_real_pairs(data):
    errors = []
    for truth in sorted((data / "pairs").glob("*/?.txt")):
        match = pfdp.match_images(truth.with_name("1.png"), truth.with_suffix(".png"))
        errors.append(corner_error(match, np.loadtxt(truth)))
    assert len(errors) == 25
    assert (np.less.outer(errors, [1, 3, 5]).sum(axis=0) >= [10, 18, 20]).all()


def test_real_different_scenes_and_patients(data):
    scenes = sorted((data / "pairs").glob("*/1.png"))
    films = sorted((data / "xray_adults").rglob("*.*g"))[::23]
    assert len(films) == 4
    assert not any(pfdp.match_images(scenes[1:] + films[1:], scenes[:-1] + films[:-1]))
