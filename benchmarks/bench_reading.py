import cv2
import numpy as np
import pytest
from PIL import Image

import pfdp
from benchmarks import inputs
from pfdp.io.images.folders import image_paths

SIDEWAYS = Image.Exif()
SIDEWAYS[0x0112] = 6
LARGE = {
    "a colour JPEG": ("RGB", "jpg", False, {"quality": 90}),
    "a colour JPEG as grey": ("RGB", "jpg", True, {"quality": 90}),
    "a grey JPEG": ("L", "jpg", True, {"quality": 90}),
    "a JPEG that lies on its side": ("RGB", "jpg", False, {"quality": 90, "exif": SIDEWAYS}),
    "a colour PNG": ("RGB", "png", False, {"compress_level": 3}),
    "a grey PNG": ("L", "png", True, {"compress_level": 3}),
}


def real(name):
    if inputs.DATA is None:
        pytest.skip("it needs the real photos")
    return list(image_paths(inputs.DATA / name))


def opencv_small(paths):
    return [cv2.resize(cv2.imread(path), (256, 256), interpolation=cv2.INTER_AREA).shape for path in paths]


@pytest.mark.contenders("pfdp", "OpenCV")
def test_small(race):
    paths = real("throat")
    contenders = {
        "pfdp": lambda: [pfdp.read_image(path, 256).shape for path in paths],
        "OpenCV": lambda: opencv_small(paths),
    }
    race(f"`read_image` to 256x256: the {len(paths)} throats", contenders)


@pytest.mark.parametrize("kind", LARGE)
@pytest.mark.contenders("pfdp", "OpenCV")
def test_full_size(race, tmp_path, kind):
    mode, extension, gray, options = LARGE[kind]
    path = tmp_path / f"photo.{extension}"
    Image.fromarray(inputs.mosaic(inputs.photos(), 3000, 4000)).convert(mode).save(path, **options)
    contenders = {
        "pfdp": lambda: pfdp.read_image(path, gray=gray),
        "OpenCV": lambda: cv2.imread(path, cv2.IMREAD_GRAYSCALE if gray else cv2.IMREAD_COLOR),
    }
    race(f"`read_image` at 12 MP: {kind}", contenders)


@pytest.mark.parametrize("name", ["throat", "mouths"])
@pytest.mark.contenders("pfdp", "OpenCV's reading and resizing alone")
def test_verdicts(race, name):
    paths, model = real(name), pfdp.load_model("throat")
    contenders = {
        "pfdp": lambda: model.screen(paths, workers=1),
        "OpenCV's reading and resizing alone": lambda: opencv_small(paths),
    }
    race(f"File to verdict: the {len(paths)} photos of `{name}`", contenders)


@pytest.mark.contenders("pfdp", "two threads")
def test_threads(race, contender, tmp_path):
    paths, model = [], pfdp.load_model("throat")
    for number, photo in enumerate(np.concatenate([inputs.photos()] * 2)[:500]):
        paths.append(str(tmp_path / f"{number}.jpg"))
        Image.fromarray(photo).save(paths[-1], quality=90)
    contenders = {"pfdp": lambda: model.screen(paths, workers=1), "two threads": lambda: model.screen(paths, workers=2)}
    race(f"File to verdict: {len(paths)} JPEGs of 256x256", contenders)
