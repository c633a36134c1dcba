import math

import numpy as np
import pytest

import pfdp
from pfdp.matching.placement import placement_of

SEEN_AT = (100, 50)


def match_with(matrix, shapes=((100, 200), (100, 200))):
    return pfdp.Match(matrix=np.array(matrix, float), points=np.full((1, 2, 2), SEEN_AT), score=1, shapes=shapes)


def moved(matrix, points):
    scaled = np.c_[points, np.ones(len(points))] @ np.transpose(matrix)
    return scaled[:, :2] / scaled[:, 2:]


def test_a_crop():
    found = placement_of(match_with([[1, 0, -50], [0, 1, -20], [0, 0, 1]], ((100, 200), (40, 100))))
    assert (found.turn, found.scale, found.stretch, *found.scale_range) == pytest.approx((0, 1, 1, 1, 1))
    assert (*found.centre, *found.shift, *found.overlap) == pytest.approx((99.5, 39.5, -50, -20, 0.2, 1))


def test_clockwise_is_as_on_a_screen():
    """The top left corner goes to the top right."""
    found = placement_of(match_with([[0, -2, 198.5], [2, 0, 0.5], [0, 0, 1]], ((100, 200), (400, 200))))
    assert (found.turn, found.scale, *found.overlap) == pytest.approx((90, 2, 1, 1))


def test_a_stretch():
    found = placement_of(match_with([[0.25, 0, 0], [0, 1, 0], [0, 0, 1]]))
    assert (found.turn, found.scale, found.stretch) == pytest.approx((0, 0.5, 4))


@pytest.mark.parametrize(
    "matrix",
    [
        [[0.9, -0.4, 40], [0.3, 0.8, -30], [-0.001, 0.002, 1]],
        [[-2, 0, 130], [-0.6, -0.9, 80], [-0.02, 0, 1]],  # the horizon lies between the origin and the overlap
    ],
)
def test_perspective_against_sampling(matrix):
    found = placement_of(match_with(matrix))
    pixels = np.mgrid[-0.375:199.5:0.25, -0.375:99.5:0.25].reshape(2, -1).T
    is_inside = (abs(moved(matrix, pixels) - (99.5, 49.5)) < (100, 50)).all(axis=1)
    depths = np.c_[pixels, np.ones(len(pixels))] @ matrix[2]
    is_inside &= depths * np.dot(matrix[2], (*SEEN_AT, 1)) > 0  # what lies behind the camera is not seen
    assert found.overlap[0] == pytest.approx(is_inside.mean(), abs=0.002)
    assert found.centre == pytest.approx(pixels[is_inside].mean(axis=0), abs=0.1)
    assert found.outlines[1] == pytest.approx(moved(matrix, found.outlines[0]))

    def derivative(point):
        here, *beside = moved(matrix, np.add(point, [[0, 0], [1e-5, 0], [0, 1e-5]]))
        return (beside - here).T / 1e-5

    left, (most, least), right = np.linalg.svd(derivative(found.centre))
    cosine, sine = (left @ right)[:, 0]
    expected = math.degrees(math.atan2(sine, cosine)), math.sqrt(most * least), most / least
    assert (found.turn, found.scale, found.stretch) == pytest.approx(expected, rel=1e-4)
    scales = [math.sqrt(np.linalg.det(derivative(corner))) for corner in found.outlines[0]]
    assert found.scale_range == pytest.approx((min(scales), max(scales)), rel=1e-4)
