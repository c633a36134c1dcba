"""No mask and no photo may raise anything but `Unusable`, which a job reports as that one case's problem."""

import cv2
import numpy as np
import pytest

import pfdp
from pfdp.features.prepare import Preparation
from pfdp.features.segmentation.erythema import Erythema
from pfdp.features.segmentation.regions import PlaneStatistics, RegionStatistics, ZoneColours
from tests import drawings

SHAPES = [(125, 125), (125, 125), (250, 250), (224, 224), (90, 300), (7, 9), (1, 1), (2, 400)]
REGIONAL = [step(site) for step in (ZoneColours, RegionStatistics, PlaneStatistics) for site in ("eye", "tongue")]


def odd_photo(random, shape):
    coarse = random.integers(0, 256, (random.integers(1, 40), random.integers(1, 40), 3), np.uint8)
    photos = [coarse, coarse // 128 * 255, coarse * 0, drawings.eye("normal", 0)[0], drawings.tongue("normal", 0)[0]]
    return pfdp.resize(photos[random.integers(len(photos))], shape)


def odd_mask(random, shape):
    """Lines, boxes and discs anywhere, also across the edge; or scattered dots; or what is left of those."""
    mask = np.zeros(shape, np.uint8)
    first, second = random.integers(-10, np.add(shape[::-1], 10), (2, 2)).tolist()
    thickness = int(random.choice([1, 1, 2, 9]))
    match random.integers(5):
        case 0:
            cv2.line(mask, first, second, 1, thickness)
        case 1:
            cv2.rectangle(mask, first, second, 1, int(random.choice([thickness, cv2.FILLED])))
        case 2:
            cv2.circle(mask, first, int(random.integers(100)), 1, int(random.choice([thickness, cv2.FILLED])))
        case 3:
            mask[:] = random.random(shape) < random.random() ** 3
        case 4:
            mask[: random.integers(shape[0] + 1)] = 1
    return mask == (random.random() > 0.15)


def measured(step, source, size):
    values = step(Preparation(size=size, takes_cut_outs=step.takes_cut_outs)(source))
    assert values.shape == (len(step.names),)
    assert np.isfinite(values).all()


@pytest.mark.parametrize("seed", range(4))
def test_any_photo_and_mask_is_measured_or_refused(seed):
    random = np.random.default_rng(seed)
    outcomes = set()
    for _ in range(12):
        shape = SHAPES[random.integers(len(SHAPES))]
        photo, mask = odd_photo(random, shape), odd_mask(random, shape)
        size = [(125, 125), (224, 224)][random.integers(2)]
        for source in (pfdp.Masked(photo, mask), photo * mask[..., np.newaxis]):
            calls = [(measured, step, source, size) for step in (*REGIONAL, Erythema())]
            for function, *arguments in [*calls, (pfdp.segment_eye, source), (pfdp.segment_tongue, source)]:
                try:
                    function(*arguments)
                    outcomes.add("measured")
                except pfdp.Unusable as problem:
                    outcomes.add(problem.code)
    assert {"measured", "no_subject"} <= outcomes <= {"measured", "no_subject", "bad_mask", "too_small"}


@pytest.mark.parametrize("seed", [99, 154])
def test_a_dam_in_a_corner_gets_no_negative_label(seed):
    """In these photos two basins meet at (1, 1), and OpenCV counts the image's edge as a dam too."""
    noise = np.random.default_rng(seed).integers(0, 256, (125, 125, 3), np.uint8)
    mask = np.zeros((125, 125), bool)
    mask[:10, 2:60] = True
    assert np.array_equal(pfdp.segment_eye(pfdp.Masked(noise, mask))["conjunctiva"], mask)


def test_a_line_has_no_outer_tongue():
    line = np.zeros((125, 125), bool)
    line[60, 20:100] = True
    photo = Preparation(size=(125, 125))(pfdp.Masked(np.full((125, 125, 3), 150, np.uint8), line))
    with pytest.raises(pfdp.Unusable, match="too thin to have an outer tongue"):
        RegionStatistics("tongue")(photo)


def test_a_mask_that_resizing_wipes_out_is_refused():
    dots = np.zeros((224, 224), bool)
    dots[10::20, 10::20] = True
    photo = Preparation(size=(224, 224))(pfdp.Masked(np.full((224, 224, 3), 150, np.uint8), dots))
    with pytest.raises(pfdp.Unusable, match="mask is empty"):
        ZoneColours("tongue")(photo)
