import io

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pfdp
from tests.awkward import blobs, layouts, seeds, widths, workers
from tests.io.images.scenes import saved
from tests.twins import patches as twin


def corners(places):
    return [place.box[:2] for place in places]


def test_a_case_worked_on_paper():
    # Less their means, the patch is (-1, 0, 1), and the windows are (-2, 0, 2), (-1, 1, 0) and (1, 0, -1).
    image, patch = np.uint8([[0, 2, 4, 3, 2]]), np.uint8([[1, 2, 3]])
    np.testing.assert_allclose(twin.scores(image, patch), [[1, 0.5, -1]])
    assert twin.best_places(twin.scores(image, patch), patch.shape, 5) == [(0, 0, 1), (0, 2, -1)]
    assert pfdp.find_patch(image, patch, 5) == [((0, 0, 1, 3), 1), ((0, 2, 1, 5), -1)]


def test_the_twin_is_opencvs_score():
    image, patch = blobs((40, 50, 3)), blobs((9, 12, 3), 1)
    expected = cv2.matchTemplate(image, patch, cv2.TM_CCOEFF_NORMED)
    np.testing.assert_allclose(twin.scores(image, patch), expected, atol=1e-4)


@st.composite
def searches(draw):
    """An image, a patch and perhaps a mask, of awkward sizes. The image may have a flat part."""
    random = np.random.default_rng(draw(seeds))
    channels = draw(st.integers(1, 4))
    rows, cols = draw(st.sampled_from([1, 2, 3, 7, 16, 17, 33])), draw(st.sampled_from([1, 2, 5, 15, 16, 31, 33, 65]))
    more_rows, more_cols = draw(st.sampled_from([0, 1, 5, 33])), min(draw(widths) - 1, 33)
    image = blobs((rows + more_rows, cols + more_cols, channels), draw(seeds), draw(st.sampled_from([0.5, 2])))
    if draw(st.booleans()):
        image[: len(image) // 2] = 200
    mask = random.random((rows, cols)) < draw(st.sampled_from([0.1, 0.9]))
    return image, blobs((rows, cols, channels), draw(seeds)), mask if mask.any() and draw(st.booleans()) else None


@settings(max_examples=100)
@given(searches(), st.sampled_from([1, 3, 30]), st.booleans(), layouts, workers)
def test_against_the_twin(build, search, count, exhaustive, layout, workers):
    image, patch, mask = search
    options = {"mask": mask if mask is None else layout(mask), "exhaustive": exhaustive, "workers": workers}
    places = pfdp.find_patch(layout(image), layout(patch), count, **options)
    scores = twin.scores(image, patch, mask)
    assert 1 <= len(places) <= count
    assert [place.score for place in places] == sorted((place.score for place in places), reverse=True)
    for (top, left, bottom, right), score in places:
        assert (bottom - top, right - left) == patch.shape[:2]
        assert score == pytest.approx(scores[top, left], abs=1e-9)
        assert scores[top, left] > -np.inf  # no better place has ruled it out
        if exhaustive:
            assert score == pytest.approx(scores.max(), abs=1e-9)
        down, across = patch.shape[0] // 2, patch.shape[1] // 2
        scores[max(top - down, 0) : top + down + 1, max(left - across, 0) : left + across + 1] = -np.inf
    if exhaustive and len(places) < count:
        assert scores.max() == -np.inf


@pytest.mark.parametrize("shape", [(8, 8), (16, 24), (33, 31), (64, 64), (5, 90), (90, 5), (130, 170), (157, 203)])
@pytest.mark.parametrize("channels", [(), (3,)])
def test_corners_edges_and_middle(build, shape, channels):
    image = blobs((157, 203, *channels))
    noisy = np.uint8(np.clip(0.6 * image + np.random.default_rng(0).normal(30, 2, image.shape), 0, 255))
    for top in np.linspace(0, 157 - shape[0], 4, dtype=int):
        for left in np.linspace(0, 203 - shape[1], 4, dtype=int):
            patch = noisy[top : top + shape[0], left : left + shape[1]]
            assert corners(pfdp.find_patch(image, patch, workers=2)) == [(top, left)]


def test_several_places_are_the_greedy_ones(build):
    random = np.random.default_rng(0)
    image, patch = blobs((300, 400)), blobs((32, 40), 1)
    for index in range(12):
        top, left = 67 * (index // 3) + index, 130 * (index % 3) + index
        image[top : top + 32, left : left + 40] = np.clip(random.normal(patch, 2 + 3 * index), 0, 255)
    expected = twin.best_places(cv2.matchTemplate(image, patch, cv2.TM_CCOEFF_NORMED), patch.shape, 12)
    assert corners(pfdp.find_patch(image, patch, 12)) == [place[:2] for place in expected]
    between = (expected[6][2] + expected[7][2]) / 2
    assert corners(pfdp.find_patch(image, patch, 99, min_score=between)) == [place[:2] for place in expected[:7]]
    assert pfdp.find_patch(image, patch, 99, min_score=1) == []


@pytest.mark.parametrize("sigma", [0.3, 0.6])
def test_a_least_score_loses_no_place_that_reaches_it(sigma):
    image = blobs((300, 400), 0, sigma)
    for corner in range(3, 200, 9):
        patch = image[corner : corner + 64, corner + 2 : corner + 66]
        assert pfdp.find_patch(image, patch, min_score=0.99) == [((corner, corner + 2, corner + 64, corner + 66), 1)]


@pytest.mark.parametrize("period", [2, 3, 4, 8])
def test_fine_periodic_patterns(period):
    rows, cols = np.indices((48, 48))
    for pattern in cols % period == 0, (rows + cols) % period == 0:
        for top, left in (50, 70), (101, 33):
            image = blobs((200, 240))
            image[top : top + 48, left : left + 48] = patch = np.uint8(60 + 120 * pattern)
            assert pfdp.find_patch(image, patch, exhaustive=True) == [((top, left, top + 48, left + 48), 1)]
            assert pfdp.find_patch(image, patch) == [((top, left, top + 48, left + 48), 1)]


def test_flat_patches_and_images_score_zero(build):
    flat, textured = np.full((90, 90), 9, np.uint8), blobs((90, 90))
    for image, patch in (flat, textured), (textured, flat), (flat, flat), (np.float32(flat), np.float32(flat)):
        assert [place.score for place in pfdp.find_patch(image, patch[:32, :32], 3)] == [0, 0, 0]


@pytest.mark.parametrize("shape", ["disc", "ring", "scattered"])
def test_what_lies_outside_the_mask_has_no_effect(build, shape):
    image = blobs((200, 260, 3))
    radius = np.hypot(*np.indices((64, 64)) - 31.5)
    masks = {"disc": radius < 20, "ring": abs(radius - 25) < 1, "scattered": blobs((64, 64), 2, 0.3) > 170}
    patch = np.where(masks[shape][..., None], image[71:135, 93:157], blobs((64, 64, 3), 1))
    assert pfdp.find_patch(image, patch, mask=masks[shape]) == [((71, 93, 135, 157), 1)]


@pytest.mark.parametrize("shape", [(260, 260, 4), (2200, 2200)])
def test_large_patches_of_full_contrast_overflow_no_sum(build, shape):
    image = np.random.default_rng(0).integers(0, 2, shape, np.uint8) * np.uint8(255)
    assert pfdp.find_patch(image, image[3:, 1:-1], exhaustive=True) == [((3, 1, shape[0], shape[1] - 1), 1)]


DEPTHS = {
    "16 bits": lambda image: image * np.uint16(257),
    "low contrast": lambda image: image + np.uint16(30_000),
    "signed": lambda image: image - np.int32(1000),
    "float": lambda image: np.float32(image / 255),
    "far from zero": lambda image: 1e9 + image / 1e3,
    "colour": lambda image: np.dstack([image] * 3),
    "one channel": lambda image: image[..., None],
    "bytes of a file": saved,
    "an open file": lambda image: io.BytesIO(saved(image)),
    "a 16-bit file of low contrast": lambda image: saved(image + np.uint16(30_000)),
}


@pytest.mark.parametrize("depth", DEPTHS)
def test_depths_and_files(depth):
    image = blobs((120, 150))
    patch, convert = image[41:73, 50:90], DEPTHS[depth]
    for pair in (convert(image), patch), (image, convert(patch)), (convert(image), convert(patch)):
        assert pfdp.find_patch(*pair) == [((41, 50, 73, 90), pytest.approx(1, abs=1e-3))]


def test_hot_pixels_do_not_flatten_a_deep_image_and_stars_keep_their_shape():
    image = np.uint16(blobs((200, 200))) + 500
    image[0, 0] = image[150, 31] = 65_535
    assert pfdp.find_patch(image, image[41:73, 50:90]) == [((41, 50, 73, 90), pytest.approx(1, abs=1e-3))]
    sky = np.zeros((300, 300))
    sky[[50, 58, 200], [60, 70, 100]] = 9e5, 3e5, 6e5
    sky = np.random.default_rng(0).normal(pfdp.gaussian(sky, 1.5), 5)
    assert pfdp.find_patch(sky, sky[40:72, 50:82]) == [((40, 50, 72, 82), pytest.approx(1, abs=1e-3))]


def test_batches(build):
    stack = np.stack([np.roll(blobs((80, 90, 3)), shift, axis=1) for shift in range(5)])
    for batch in stack, list(stack):
        found = pfdp.find_patch(batch, stack[0, 20:52, 10:42], workers=2)
        assert [corners(places) for places in found] == [[(20, 10 + shift)] for shift in range(5)]
    assert pfdp.find_patch([], stack[0]) == []


def test_real_patches_with_noise_are_where_opencv_finds_them(data):
    random = np.random.default_rng(0)
    same = []
    for path in sorted((data / "pairs").glob("*/1.png")):
        image = pfdp.read_image(path, gray=True)
        for side in [32, 48, 64, 128] * 3:
            top, left = random.integers(np.subtract(image.shape, side))
            patch = np.uint8(np.clip(random.normal(image[top : top + side, left : left + side], 5), 0, 255))
            expected = cv2.minMaxLoc(cv2.matchTemplate(image, patch, cv2.TM_CCOEFF_NORMED))[3]
            same.append(corners(pfdp.find_patch(image, patch)) == [expected[::-1]])
    assert len(same) == 60
    assert sum(same) >= 59


@pytest.mark.parametrize(
    ("patch", "options", "error", "message"),
    [
        (np.zeros((21, 5)), {}, ValueError, "21x5 patch does not fit the 20x30 image"),
        (np.zeros((5, 5, 4)), {}, ValueError, "give the alpha channel as the mask"),
        (np.zeros((0, 5)), {}, pfdp.ImageError, "no pixels"),
        (np.full((5, 5), np.nan), {}, ValueError, "NaN"),
        (np.zeros((1, 16_001), np.uint8), {}, ValueError, "over the limit"),
        (b"no image", {}, pfdp.ImageError, "the image"),
        (np.zeros((5, 5)), {"mask": np.zeros((5, 5))}, ValueError, "zero everywhere"),
        (np.zeros((5, 5)), {"mask": np.ones((20, 30))}, ValueError, "patch's height and width"),
        (np.zeros((5, 5)), {"count": 0}, ValueError, "count"),
        (np.zeros((5, 5)), {"min_score": 90}, ValueError, "min_score"),
    ],
)
def test_bad_input(patch, options, error, message):
    with pytest.raises(error, match=message):
        pfdp.find_patch(np.zeros((20, 30, 3), np.uint8), patch, **options)
