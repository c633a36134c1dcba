import numpy as np
import pytest

import pfdp
from pfdp.features.counts import MatchCounts, Probe
from tests.twins import contrast as twin

RANDOM = np.random.default_rng(0)
NOISE = RANDOM.integers(0, 256, (97, 263, 3), np.uint8)
SPARKS = np.uint8(RANDOM.random((64, 64, 3)) < 0.01).repeat(2, 0).repeat(2, 1) * np.uint8(255)
IMAGES = [NOISE, NOISE[:20, :21], NOISE[::-2, ::3, ::-1], np.asfortranarray(NOISE), NOISE // 32, SPARKS, ~SPARKS]


@pytest.mark.parametrize("workers", [1, 3])
def test_equals_the_twin(build, workers):
    for found, image in zip(pfdp.local_contrast(IMAGES, workers=workers), IMAGES, strict=True):
        np.testing.assert_array_equal(found, twin.local_contrast(image))


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("shape", [(227, 2501), (100, 2700), (1031, 263), (13200, 21)])
def test_bands_leave_no_seam(build, workers, shape):
    image = np.uint8(RANDOM.integers(0, 256, (*shape, 3)) * np.linspace(0.1, 1, shape[0])[:, None, None])
    np.testing.assert_array_equal(pfdp.local_contrast(image, workers=workers), twin.local_contrast(image))


def test_a_case_on_paper():
    image = np.full((256, 256, 3), 100, np.uint8)
    assert (pfdp.local_contrast(image) == 128).all()
    image[128:130, 128:130] = 120  # its surroundings hold 1/64 of it, so 300 * 0.2 * 63/64 = 59 levels
    assert pfdp.local_contrast(image)[64, 64].tolist() == [128 + 59, 128, 128]


def test_mirrors_exactly():
    image = NOISE[:, :262]
    np.testing.assert_array_equal(pfdp.local_contrast(image[:, ::-1]), pfdp.local_contrast(image)[:, ::-1])


@pytest.mark.parametrize("image", [NOISE[:19], NOISE[..., 0], NOISE / 2])
def test_other_images_are_refused(image):
    with pytest.raises(ValueError, match="expected uint8 RGB"):
        pfdp.local_contrast(image)


def test_zones_add_up(build):
    low = RANDOM.integers(0, 90, (19, 3))
    zones = [[(0, 0, 97, 263)], [(3, 5, 40, 70), (50, 1, 96, 200)]]
    probes = [Probe(str(n), low[n], low[n] + 160, (1 + n % 3, 2), zones[n % 2]) for n in range(19)]
    expected = [
        sum(pfdp.count_matches(NOISE, pfdp.Templates(p.low, p.high), window=p.window, roi=z)[0] for z in p.zones)
        for p in probes
    ]
    assert MatchCounts(probes, (97, 263)).count([NOISE] * 3, 2).tolist() == [expected] * 3
