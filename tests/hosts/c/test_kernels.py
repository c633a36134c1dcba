import dataclasses

import numpy as np
import pytest

import pfdp
from tests.drawings import scene
from tests.hosts.c.driver import Image, image_of, refusal

COLOUR = scene(seed=0)[40:171, 30:197]
PIXELS = np.dstack([COLOUR, COLOUR[::-1, :, 0]])
GRAY = COLOUR[..., 1]
MASK = np.uint8(np.indices(GRAY.shape).sum(axis=0) % 90 < 70) * 3


def ranges(channels, count=11):
    low = np.random.default_rng(channels).integers(0, 90, (count, channels))
    return low, low + 150


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_match_ranges(library, channels):
    pixels, (low, high) = PIXELS[..., :channels], ranges(channels)
    templates = pfdp.Templates(low, high)
    for window in [(1, 1), (2, 2), (3, 9), GRAY.shape]:
        counts, marks = library.match_ranges(image_of(pixels), low, high, window)
        assert counts.tolist() == pfdp.count_matches(pixels, templates, window=window).tolist()
        assert (marks == pfdp.match_map(pixels, templates, window=window).ravel()).all()
        assert counts.any() or window == GRAY.shape


def test_match_ranges_with_a_mask_strides_and_one_output(library):
    low, high = ranges(3)
    rows = np.pad(PIXELS.reshape(len(PIXELS), -1), [(0, 0), (0, 9)])
    rgba = Image(rows.tobytes()[:-10], GRAY.shape[1], len(GRAY), 3, rows.shape[1], 4)
    expected = pfdp.match_map(COLOUR, pfdp.Templates(low, high), window=2, mask=MASK > 0)
    counts, marks = library.match_ranges(rgba, low, high, (2, 2), mask=image_of(MASK), marks=False)
    assert (counts.tolist(), marks) == (expected.sum(axis=(1, 2)).tolist(), None)
    counts, marks = library.match_ranges(rgba, low, high, (2, 2), mask=image_of(MASK), counts=False)
    assert counts is None
    assert (marks == expected.ravel()).all()


def test_a_range_wraps_only_on_a_circular_channel(library):
    image, low, high = image_of(np.uint8([[[5, 250], [5, 100], [5, 3]]])), [[0, 200]], [[9, 10]]
    assert library.match_ranges(image, low, high, (1, 1), circular=0b10)[1].tolist() == [1, 0, 1]
    with refusal("BAD_TEMPLATES"):
        library.match_ranges(image, low, high, (1, 1), circular=0b01)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"square": True, "border": "constant"},
        {"points": 16, "radius": 2.5, "method": "ror", "border": "reflect"},
        {"points": 32, "radius": 3, "border": "nearest"},
        {"points": 24, "radius": 200, "method": "uniform"},
        {"method": "nri_uniform"},
    ],
    ids=str,
)
def test_lbp(library, options):
    for pixels in (GRAY, COLOUR, GRAY[:1, :1]):
        assert (library.lbp(image_of(pixels), **options) == pfdp.lbp(pixels, **options).ravel()).all()


@pytest.mark.parametrize("method", ["default", "ror", "uniform", "nri_uniform"])
def test_lbp_histogram(library, method):
    assert (library.lbp_histogram(image_of(GRAY), method=method) == pfdp.lbp_histogram(GRAY, method=method)).all()
    options = {"points": 10, "radius": 2, "method": method, "grid": (2, 3)}
    ours = library.lbp_histogram(image_of(COLOUR), mask=image_of(MASK), **options)
    assert (ours == pfdp.lbp_histogram(COLOUR, mask=MASK > 0, **options)).all()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_keypoints": 60},
        {"threshold": 0.0002, "upright": True},
        {"threshold": 0.0005, "max_keypoints": 7, "extended": True, "octaves": 2, "sublevels": 3},
    ],
    ids=str,
)
def test_kaze(library, options):
    points, descriptors = library.kaze(image_of(GRAY), image_of(MASK), **options)
    python = pfdp.kaze(GRAY, mask=MASK > 0, **options)
    assert len(points) == len(python) > 5
    for field in ("xy", "size", "angle", "response", "level"):
        assert (points[field] == getattr(python, field)).all(), field
    assert (descriptors == python.descriptors).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 2), (40, 40)])
def test_kaze_finds_nothing_in_a_plain_image(library, shape):
    _, descriptors = library.kaze(image_of(np.full(shape, 9, np.uint8)))
    assert descriptors.shape == (0, 64)


def test_bad_images_are_refused(library):
    good = image_of(GRAY[:20, :30])
    for status, change in [
        ("BAD_SIZE", {"width": 0}),
        ("BAD_SIZE", {"height": 16385}),
        ("BAD_CHANNELS", {"channels": 0}),
        ("BAD_CHANNELS", {"channels": 5}),
        ("BAD_CHANNELS", {"channels": 3, "width": 10}),
        ("BAD_STRIDE", {"row_stride": 29}),
        ("BAD_STRIDE", {"row_stride": -30}),
        ("BAD_STRIDE", {"pixel_stride": -1}),
        ("BAD_STRIDE", {"pixel_stride": 65}),
        ("SHORT_PLANE", {"data": good.data[:-1]}),
        ("SHORT_PLANE", {"row_stride": 2**31 - 1}),
    ]:
        with refusal(status):
            library.kaze(dataclasses.replace(good, **change))
    with refusal("BAD_MASK"):
        library.kaze(good, image_of(MASK))
    with refusal("SHORT_PLANE"):
        library.kaze(good, dataclasses.replace(good, data=b"x"))
    for window in [(0, 1), (21, 1), (1, 31)]:
        with refusal("BAD_WINDOW"):
            library.match_ranges(good, [[0]], [[9]], window)
        with refusal("BAD_WINDOW"):
            library.lbp_histogram(good, grid=window)
    with refusal("BAD_TEMPLATES"):
        library.match_ranges(good, [], [], (1, 1))


@pytest.mark.parametrize(
    ("kernel", "cases"),
    [
        ("lbp", [{"points": 33}, {"points": -1}, {"radius": 1001}, {"radius": 0.0009}, {"radius": np.nan}]),
        ("lbp", [{"method": 4}, {"method": -1}, {"border": 4}, {"border": -1}, {"square": True, "points": 4}]),
        ("lbp_histogram", [{"points": 25, "method": "default"}]),
        ("kaze", [{"octaves": 9}, {"sublevels": 17}, {"octaves": 1, "sublevels": 2}, {"max_keypoints": -1}]),
        ("kaze", [{"threshold": -1}, {"threshold": np.nan}, {"threshold": 1e31}]),
    ],
)
def test_options_have_pythons_limits(library, kernel, cases):
    for options in cases:
        with refusal("BAD_OPTION"):
            getattr(library, kernel)(image_of(GRAY), **options)
        with pytest.raises(ValueError, match=r"must|bins|square|levels"):
            getattr(pfdp, kernel)(GRAY, **options)
