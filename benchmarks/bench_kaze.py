import cv2
import pytest

import pfdp
from benchmarks import inputs, memory, peers


@pytest.mark.parametrize("size", [*inputs.SIZES, inputs.BATCH])
@pytest.mark.contenders("pfdp", "two threads", "OpenCV KAZE", "AKAZE", "SIFT")
def test_kaze(race, contender, size):
    image = inputs.grey(size)
    finders = {
        "OpenCV KAZE": cv2.xfeatures2d.KAZE_create(),
        "AKAZE": cv2.xfeatures2d.AKAZE_create(),
        "SIFT": cv2.SIFT_create(),
    }
    notes = {}
    if contender == "pfdp" and size in ("1024x1024", "12 MP"):
        notes["memory"] = f"{memory.extra_bytes(pfdp.kaze, image, workers=1) / image.size:.0f} bytes a pixel"
    others = {name: lambda one, finder=finder: finder.detectAndCompute(one, None) for name, finder in finders.items()}
    race(f"`kaze`, {size}", peers.field(pfdp.kaze, others, image), **notes)


@pytest.mark.parametrize("size", ["1024x1024", inputs.BATCH])
@pytest.mark.contenders("pfdp", "two threads")
def test_diffusion(race, size):
    race(f"`diffuse`, time 10, {size}", peers.field(pfdp.diffuse, {}, inputs.grey(size), time=10))
