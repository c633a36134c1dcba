import pickle

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from pfdp import Keypoints, kaze, read_image
from pfdp.io.images.folders import image_paths
from tests import awkward

IMAGE = awkward.blobs((150, 210), sigma=3)


def agreement(images, options, peer_options):
    """The shares of our points and of OpenCV's that the other has too, and their descriptors' cosines."""
    ours, theirs, cosines = [], [], []
    for image in images:
        found = kaze(image, **options)
        points, descriptors = cv2.xfeatures2d.KAZE_create(**peer_options).detectAndCompute(image, None)
        peer = Keypoints.from_opencv(points)
        same = np.linalg.norm(found.xy[:, None] - peer.xy, axis=2) < 0.5
        same &= abs(found.size[:, None] / peer.size - 1) < 0.05
        ours.extend(same.any(axis=1))
        theirs.extend(same.any(axis=0))
        cosines.extend(found.descriptors[a] @ descriptors[b] for a, b in np.argwhere(same))
    assert len(ours) > 50
    return np.mean(ours), np.mean(theirs), np.array(cosines)


def assert_same(found, expected):
    for name in Keypoints.__slots__:
        assert_array_equal(getattr(found, name), getattr(expected, name), strict=True)


@pytest.mark.parametrize(
    ("options", "peer_options"),
    [
        ({}, {}),
        ({"upright": True},) * 2,
        ({"extended": True},) * 2,
        ({"upright": True, "extended": True},) * 2,
        ({"threshold": 0.004},) * 2,
        ({"conductivity": "g1"}, {"diffusivity": cv2.xfeatures2d.KAZE_DIFF_PM_G1}),
        ({"conductivity": "weickert"}, {"diffusivity": cv2.xfeatures2d.KAZE_DIFF_WEICKERT}),
        ({"octaves": 3, "sublevels": 3}, {"nOctaves": 3, "nOctaveLayers": 3}),
    ],
)
def test_agrees_with_opencv(build, options, peer_options):
    ours, theirs, cosines = agreement([IMAGE], options, peer_options)
    assert min(ours, theirs) > 0.99
    assert np.percentile(cosines, 5) > 0.9999


@pytest.mark.parametrize("folder", ["xray", "throat"])
def test_agrees_with_opencv_on_real_images(data, folder):
    images = [read_image(path, gray=True) for path in list(image_paths(data / folder))[::25]]
    ours, theirs, cosines = agreement(images, {}, {})
    assert min(ours, theirs) > 0.995
    assert np.percentile(cosines, 5) > 0.9999


@settings(max_examples=30)
@given(st.integers(1, 70), awkward.widths, awkward.seeds, awkward.layouts, awkward.workers, st.booleans())
def test_awkward_shapes(build, rows, cols, seed, layout, workers, upright):
    image = awkward.blobs((rows, cols), seed)
    found = kaze(layout(image), upright=upright, workers=workers)
    assert_same(found, kaze(image, upright=upright, workers=1))
    assert abs(len(found) - len(cv2.xfeatures2d.KAZE_create().detect(image) if min(rows, cols) > 2 else ())) <= 1
    corners = Keypoints([[-0.5, -0.5], [cols, rows], [0, rows - 1]], [0.1, 9, 1e5])
    lengths = np.linalg.norm(kaze(layout(image), points=corners, upright=upright).descriptors, axis=1)
    assert np.isin(lengths.round(4), [0, 1]).all()


@pytest.mark.parametrize("options", [{}, {"upright": True, "extended": True}])
def test_detecting_then_describing_is_the_same(build, options):
    together = kaze(IMAGE, **options)
    detected = kaze(IMAGE, describe=False, **options)
    assert detected.descriptors.shape == (len(together), 0)
    assert_same(kaze(IMAGE, points=detected, **options), together)
    assert_same(kaze(IMAGE, points=Keypoints.from_opencv(detected.to_opencv()), **options), together)
    assert_same(pickle.loads(pickle.dumps(together)), together)


def test_own_points_take_their_level_from_their_size():
    found = kaze(IMAGE)
    own = kaze(IMAGE, points=Keypoints(found.xy, found.size))
    same = own.level == found.level
    assert same.mean() > 0.5
    assert np.median((own.descriptors * found.descriptors).sum(axis=1)[~same]) > 0.98
    assert_array_equal(own.descriptors[same], found.descriptors[same])
    assert kaze(IMAGE, points=Keypoints([[9, 9]] * 4, [6.4, 1, 500, 3.2])).level.tolist() == [4, 0, 15, 0]


@pytest.mark.parametrize(
    ("field", "shape"),
    [
        ("descriptors", (2, 64)),
        ("descriptors", (4, 64)),
        ("descriptors", (3,)),
        ("size", (2,)),
        ("size", (1,)),
        ("angle", (4,)),
        ("response", (3, 1)),
        ("level", (0,)),
    ],
)
def test_every_field_is_for_the_same_points(field, shape):
    fields = {"size": 8, field: np.ones(shape)}
    with pytest.raises(ValueError, match=f"{field} must .* for each of the 3 points"):
        Keypoints(np.zeros((3, 2)), **fields)


def test_descriptors_stay_with_their_points():
    points = Keypoints([[1, 2], [3, 4]], size=[8, 9], descriptors=[[5, 6], [7, 8]])
    assert_array_equal(points[::-1].descriptors, np.float32([[7, 8], [5, 6]]), strict=True)
    assert [point.size.tolist() for point in points] == [[8], [9]]
    assert len(Keypoints.from_opencv([])) == 0


def test_a_dense_grid():
    grid = Keypoints.grid((4, 9), (2, 3), size=8)
    assert grid.xy.tolist() == [[x, y] for y in (0.5, 2.5) for x in (1, 4, 7)]
    first, second = kaze([IMAGE, 255 - IMAGE], points=Keypoints.grid(IMAGE.shape, 6, 8), upright=True)
    assert_allclose(
        first.descriptors.reshape(36, 16, 4) * [-1, -1, 1, 1],
        second.descriptors.reshape(36, 16, 4),
        atol=1e-3,
    )


@pytest.mark.parametrize("image", [np.full((40, 40), 77, np.uint8), np.full((40, 40), 0.3)])
def test_a_flat_image(image):
    nothing = kaze(image, max_keypoints=5, extended=True)
    assert (nothing.xy.shape, nothing.size.shape, nothing.descriptors.shape) == ((0, 2), (0,), (0, 128))
    assert kaze(image, points=Keypoints([[20, 20]], 8)).descriptors.tolist() == [[0] * 64]


def test_the_strongest_are_found_at_any_contrast():
    everything = kaze(IMAGE)
    assert (np.diff(everything.response) <= 0).all()
    for most in (1, 20, len(everything)):
        assert_same(kaze(IMAGE, max_keypoints=most), everything[:most])
    twelve_bits = IMAGE.astype(np.uint16) * 16
    assert len(kaze(twelve_bits, value_range=65535)) == 0
    assert_allclose(kaze(twelve_bits, max_keypoints=20, value_range=65535).xy, everything.xy[:20], atol=0.01)
    assert_allclose(kaze(twelve_bits, value_range=4080).xy, everything.xy, atol=0.01)


def test_one_rule_for_every_type():
    expected = kaze(IMAGE).xy
    for image in (
        IMAGE / 255,
        np.float32(IMAGE / 255),
        IMAGE.astype(np.uint16) * 257,
        np.dstack([IMAGE] * 3),
    ):
        assert_allclose(kaze(image).xy, expected, atol=0.01)
    with pytest.raises(ValueError, match="pass value_range"):
        kaze(np.float32(IMAGE))
    assert_allclose(kaze(np.float32(IMAGE), value_range=255).xy, expected, atol=0.01)


def test_a_mask_filters_before_the_strongest_are_chosen():
    everything, mask = kaze(IMAGE), np.zeros(IMAGE.shape, bool)
    mask[:, :100] = True
    inside = everything[everything.xy[:, 0] < 99.5]
    assert_same(kaze(IMAGE, mask=mask), inside)
    assert_same(kaze(IMAGE, mask=mask, max_keypoints=9), inside[:9])


def test_two_views_match_with_opencvs_matcher():
    first, second = kaze([IMAGE, np.rot90(IMAGE)])
    matches = cv2.BFMatcher(cv2.NORM_L2, crossCheck=True).match(first.descriptors, second.descriptors)
    x, y = first.xy[[match.queryIdx for match in matches]].T
    errors = np.linalg.norm(second.xy[[match.trainIdx for match in matches]] - np.c_[y, 209 - x], axis=1)
    assert (errors < 1).sum() > 0.8 * len(first)
