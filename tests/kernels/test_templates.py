import pickle

import numpy as np
import pytest

from pfdp import Templates

RAMP = np.arange(100, 200, dtype=np.uint8).reshape(10, 10)


def test_patches_give_their_least_and_greatest_by_channel():
    patch = np.array([[[1, 20, 200], [3, 10, 255]]], np.uint8)
    assert Templates.from_patches([patch, patch[:, :1]]) == Templates(
        [[1, 10, 200], [1, 20, 200]], [[3, 20, 255], [1, 20, 200]]
    )
    assert Templates.from_patches(patch, margin=[2, 0, 5]) == Templates([0, 10, 195], [5, 20, 255])


def test_trim_comes_before_margin():
    assert Templates.from_patches(RAMP, trim=5, margin=1) == Templates([104], [195])


def test_boxes():
    assert Templates.from_boxes(RAMP, [(0, 0, 2, 2), (9, 9, 10, 10)]) == Templates([[100], [199]], [[111], [199]])


def test_a_circular_channel_takes_the_shortest_arc():
    hues = np.array([[175, 178, 2, 4]], np.uint8)
    opencv = {0: 180}
    assert Templates.from_patches(hues, circular=opencv) == Templates([175], [4], circular=opencv)
    assert Templates.from_patches(hues, circular=opencv, trim=25) == Templates([178], [2], circular=opencv)
    assert Templates([1], [5], circular=opencv, margin=3) == Templates([178], [8], circular=opencv)
    assert Templates([250], [5], circular=0, margin=200) == Templates([0], [255], circular=0)


def test_selection_and_pickling():
    templates = Templates([[1], [2], [3]], [[4], [5], [6]])
    assert templates[[2, 0]] == Templates([[3], [1]], [[6], [4]])
    assert list(templates)[1] == Templates([2], [5])
    assert pickle.loads(pickle.dumps(templates)) == templates


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Templates([9], [1]), r"circular=\[0\]"),
        (lambda: Templates([0], [256]), "0 to 255"),
        (lambda: Templates([0.5], [1]), "whole numbers"),
        (lambda: Templates([np.nan], [1]), "whole numbers"),
        (lambda: Templates([0, 0], [1]), "must both be"),
        (lambda: Templates([0], [1], circular=[1]), "circular channel"),
        (lambda: Templates([0, 0], [1, 1], circular=[True, False]), "not booleans"),
        (lambda: Templates([0], [200], circular={0: 180}), "under 180"),
        (lambda: Templates.from_patches([]), "no patches"),
        (lambda: Templates.from_patches(RAMP / 2), "uint8"),
        (lambda: Templates.from_patches([RAMP, np.dstack([RAMP] * 3)]), "differ in channels"),
        (lambda: Templates.from_patches(RAMP, trim=50), "percentage"),
        (lambda: Templates.from_boxes(RAMP, [(0, 0, 11, 2)]), "outside"),
    ],
)
def test_bad_templates(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
