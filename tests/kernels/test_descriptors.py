import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pfdp
from tests.awkward import blobs, layouts, seeds, workers
from tests.twins import descriptors as twin

counts = st.one_of(st.integers(0, 9), st.sampled_from([15, 16, 17, 31, 32, 33, 70]))
lengths = st.one_of(st.integers(1, 10), st.sampled_from([15, 16, 17, 61, 64, 128, 257]))
ratios = st.sampled_from([None, 0.5, 0.8, 1])
TESTS = [(None, False), (None, True), (0.9, False), (0.9, True)]


def test_a_case_worked_on_paper():
    # 0 and 1 are both nearest to 2, which prefers 1. 6 is as far from 2 as from 10. 19 is 1 from 20 and 9 from 10.
    first, second = np.array([[0], [1], [6], [19]]), np.array([[2], [10], [20]])
    for match in twin.match_descriptors, lambda *given: pfdp.match_descriptors(*given).tolist():
        assert match(first, second, None, False) == [[0, 0], [1, 0], [2, 0], [3, 2]]
        assert match(first, second, 1, False) == [[0, 0], [1, 0], [3, 2]]
        assert match(first, second, 0.15, False) == [[1, 0], [3, 2]]
        assert match(first, second, None, True) == [[1, 0], [3, 2]]


def with_outlier(random, shape):
    values = random.normal(size=shape)
    values[random.integers(len(values) + 1) :][:1] *= 1e12
    return np.float32(values)


KINDS = {
    "normal": lambda random, shape: np.float32(random.normal(size=shape)),
    "tied bits": lambda random, shape: random.random(shape) < 0.5,
    "tied and signed": lambda random, shape: random.integers(-2, 2, shape, np.int8),
    "bytes": lambda random, shape: random.integers(0, 256, shape, np.uint8),
    "16 bits": lambda random, shape: random.integers(0, 2**16, shape, np.uint16),
    "big-endian": lambda random, shape: random.normal(size=shape).astype(">f4"),
    "half": lambda random, shape: random.integers(0, 64, shape).astype(np.float16),
    "all equal": lambda random, shape: np.full(shape, 0.3),
    "far from zero": lambda random, shape: 1e9 + random.normal(size=shape),
    "huge": lambda random, shape: np.float32(1e29 * random.random(shape)),
    "tiny": lambda random, shape: np.float32(1e-40 * random.random(shape)),
    "an outlier": with_outlier,
    "tight clusters": lambda random, shape: random.integers(0, 2, (shape[0], 1)) + 1e-6 * random.normal(size=shape),
}


@settings(max_examples=300)
@given(counts, counts, lengths, st.sampled_from(list(KINDS)), ratios, st.booleans(), layouts, layouts, workers, seeds)
def test_against_the_twin(build, firsts, seconds, length, kind, ratio, mutual, layout, other_layout, workers, seed):
    random = np.random.default_rng(seed)
    first, second = KINDS[kind](random, (firsts, length)), KINDS[kind](random, (seconds, length))
    if firsts and seconds:
        second[random.integers(seconds, size=3)] = first[random.integers(firsts, size=3)]
    found = pfdp.match_descriptors(layout(first), other_layout(second), ratio, mutual, workers=workers)
    assert (found.dtype, found.shape[1]) == (np.intp, 2)
    assert found.tolist() == twin.match_descriptors(first, second, ratio, mutual)


@pytest.mark.parametrize(("firsts", "seconds"), [(1023, 255), (1024, 256), (1025, 257), (2049, 3), (3, 1030)])
@pytest.mark.parametrize("kind", ["normal", "tied and signed"])
def test_at_the_edges_of_blocks(build, firsts, seconds, kind):
    first, second = np.split(KINDS[kind](np.random.default_rng(0), (firsts + seconds, 6)), [firsts])
    first[-1] = second[-1] = 7
    for ratio, mutual in TESTS:
        found = pfdp.match_descriptors(first, second, ratio, mutual, workers=3).tolist()
        assert found == twin.match_descriptors(first, second, ratio, mutual)
        assert found[-1] == [firsts - 1, seconds - 1]


def test_the_longest_descriptors_at_the_greatest_distance(build):
    signs = np.random.default_rng(0).choice(np.float32([-1, 1]), (3, 2**16))
    first, second = np.concatenate([signs, -signs]), np.concatenate([-signs, signs[:2]])
    for ratio, mutual in TESTS:
        found = pfdp.match_descriptors(first, second, ratio, mutual)
        assert found.tolist() == twin.match_descriptors(first, second, ratio, mutual)


def test_keypoints_give_opencvs_cross_checked_matches():
    scene = blobs((200, 260))
    first, second = pfdp.kaze(scene[:, :200]), pfdp.kaze(np.rot90(scene[20:]))
    matches = cv2.BFMatcher(crossCheck=True).match(first.descriptors, second.descriptors)
    assert len(matches) > 50
    assert pfdp.match_descriptors(first, second, None).tolist() == sorted([m.queryIdx, m.trainIdx] for m in matches)


def test_batches_and_mixed_types(build):
    random = np.random.default_rng(0)
    sets = [random.integers(0, 99, (count, 5)).astype(kind) for count, kind in [(40, "u1"), (0, "f4"), (7, "f8")]]
    one = np.float32(random.integers(0, 99, (20, 5)))
    for first, second, pairs in [
        (sets, one, [(each, one) for each in sets]),
        (one, tuple(sets), [(one, each) for each in sets]),
        (sets, sets[::-1], zip(sets, sets[::-1], strict=True)),
        ([], one, []),
    ]:
        found = pfdp.match_descriptors(first, second, workers=2)
        assert [each.tolist() for each in found] == [twin.match_descriptors(*pair) for pair in pairs]


@pytest.mark.parametrize(
    ("second", "ratio", "error", "message"),
    [
        (np.zeros((3, 5)), 0.8, ValueError, "4 values in first, but 5 in second"),
        (np.zeros(4), 0.8, ValueError, r"\(N, D\)"),
        (np.zeros((3, 0)), 0.8, ValueError, "D from 1"),
        (np.full((3, 4), np.nan), 0.8, ValueError, "NaN"),
        (np.full((3, 4), np.inf, np.float32), 0.8, ValueError, "infinity"),
        (np.zeros((3, 4), complex), 0.8, TypeError, "real numbers"),
        (None, 0.8, TypeError, "not NoneType"),
        (np.zeros((3, 4)), 0, ValueError, "ratio"),
        (np.zeros((3, 4)), 1.1, ValueError, "ratio"),
    ],
)
def test_bad_input(second, ratio, error, message):
    with pytest.raises(error, match=message):
        pfdp.match_descriptors(np.zeros((3, 4)), second, ratio)
