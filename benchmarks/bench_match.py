import numpy as np
import pytest

import pfdp
from benchmarks import inputs, memory, peers

ROI = (20, 20, 160, 160)


@pytest.fixture(scope="module")
def templates():
    return pfdp.Templates.from_patches(inputs.patches())


def compare(race, work, image, templates, window, roi=None, **notes):
    def ours(workers=1):
        return pfdp.count_matches(image, templates, window=window, roi=roi, workers=workers)

    def peer(function, image):
        if isinstance(image, list) or image.ndim == 4:
            return [peer(function, one) for one in image]
        return function(image[20:160, 20:160] if roi else image, templates, window)

    contenders = {
        "pfdp": ours,
        "two threads": lambda: ours(2),
        "OpenCV": lambda: peer(peers.opencv_counts, image),
        "the paper's loop": lambda: peer(peers.printed_loop, image),
    }
    assert np.array_equal(race(f"{work}, window {window}", contenders, **notes), ours())


@pytest.mark.contenders("pfdp", "OpenCV", "the paper's loop")
def test_one_photo(race, templates):
    compare(race, "One photo's region", inputs.photos()[0], templates, 2, ROI)


@pytest.mark.parametrize("window", [2, 10])
@pytest.mark.contenders("pfdp", "two threads", "OpenCV")
def test_batch(race, templates, window):
    compare(race, "271 photos' regions", inputs.photos(), templates, window, ROI)


@pytest.mark.parametrize("window", [2, 10])
@pytest.mark.parametrize("size", ["1024x1024", "12 MP"])
@pytest.mark.contenders("pfdp", "two threads", "OpenCV")
def test_large(race, templates, size, window):
    image = inputs.mosaic(inputs.photos(), *inputs.SIZES[size])
    extra = memory.extra_bytes(pfdp.count_matches, image, templates, window=window, workers=1)
    compare(race, size, image, templates, window, memory=f"{extra / 1e6:.1f} MB")


AWKWARD = {
    "271 regions as a list": lambda image: (list(inputs.photos()), 5, 2, ROI),
    "1001x777 crop": lambda image: (image[3:1004, 5:782], 5, 3),
    "1024x1024, BGR view": lambda image: (image[..., ::-1], 5, 2),
    "1024x1024, every other pixel": lambda image: (image[::2, ::2], 5, 2),
    "1024x1024, Fortran order": lambda image: (np.asfortranarray(image), 5, 2),
    "1024x1024, 1 template": lambda image: (image, 1, 2),
    "256x256, 1,000 templates": lambda image: (image[:256, :256].copy(), 1000, 2),
    "1024x1024": lambda image: (image, 5, 101),
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.contenders("pfdp", "OpenCV")
def test_awkward(race, templates, case):
    image, count, *rest = AWKWARD[case](inputs.mosaic(inputs.photos(), 1024, 1024))
    compare(race, case, image, templates[np.arange(count) % 5], *rest)
