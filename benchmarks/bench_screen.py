import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

import pfdp
from benchmarks import inputs, memory, peers
from tests.cameras import arrays_of

FRAMES = {"480p": (480, 640), "1080p": (1080, 1920), "12 MP": (3000, 4000)}


@pytest.mark.parametrize("throat", [True, False])
@pytest.mark.parametrize("size", FRAMES)
@pytest.mark.contenders("pfdp", "OpenCV's resize alone")
def test_frame(race, contender, size, throat):
    frame, model = inputs.mouth(*FRAMES[size], throat), pfdp.load_model("throat")
    assert (model.screen(frame)[0].code is None) == throat
    contenders = {
        "pfdp": lambda: model.screen(frame, workers=1),
        "OpenCV's resize alone": lambda: cv2.resize(frame, (256, 256), interpolation=cv2.INTER_AREA),
    }
    notes = {"memory": f"{memory.extra_bytes(model.screen, frame) / 1e6:.1f} MB"} if contender == "pfdp" else {}
    race(f"`throat`: a {size} frame {'of a mouth' if throat else 'with no throat'}", contenders, **notes)


@pytest.mark.contenders("pfdp", "as an RGB array", "converted by OpenCV first")
def test_nv21_frame(race, contender):
    rgb, model = inputs.mouth(*FRAMES["1080p"], True), pfdp.load_model("throat")
    nv21 = np.vstack(arrays_of(rgb, "nv21", full_range=False))
    frame = pfdp.Frame(nv21, 1920, 1080, "nv21", full_range=False)
    assert model.screen(frame)[0].label == model.screen(rgb)[0].label is not None
    contenders = {
        "pfdp": lambda: model.screen(pfdp.Frame(nv21, 1920, 1080, "nv21", full_range=False), workers=1),
        "as an RGB array": lambda: model.screen(rgb, workers=1),
        "converted by OpenCV first": lambda: model.screen(cv2.cvtColor(nv21, cv2.COLOR_YUV2RGB_NV21), workers=1),
    }
    notes = {"memory": f"{memory.extra_bytes(model.screen, frame) / 1e6:.1f} MB"} if contender == "pfdp" else {}
    race("`throat`: a 1080p NV21 frame of a mouth", contenders, **notes)


@pytest.mark.parametrize("quality", [75, 90])
@pytest.mark.contenders("pfdp", "OpenCV", "OpenCV, decoding alone at 1/8")
def test_large_jpeg(race, tmp_path, quality):
    path, model = tmp_path / "photo.jpg", pfdp.paper_rule(inputs.patches())
    Image.fromarray(inputs.mosaic(inputs.photos(), 3000, 4000)).save(path, quality=quality)

    def opencv():
        image = cv2.resize(cv2.imread(path, cv2.IMREAD_COLOR_RGB), (256, 256), interpolation=cv2.INTER_AREA)
        return any(peers.opencv_counts(image[20:160, 20:160], model.features.templates, 2))

    contenders = {
        "pfdp": lambda: model.screen(path, workers=1),
        "OpenCV": opencv,
        "OpenCV, decoding alone at 1/8": lambda: cv2.imread(path, cv2.IMREAD_REDUCED_COLOR_8),
    }
    race(
        f"12 MP JPEG (quality {quality}, {path.stat().st_size / 1e6:.1f} MB) to the paper's verdict",
        contenders,
    )


@pytest.mark.contenders("pfdp", "two threads")
def test_the_papers_job(race, tmp_path):
    for name, images in [
        ("photos", inputs.photos()[[n % 271 for n in range(800)]]),
        ("patches", inputs.patches()),
    ]:
        (tmp_path / name).mkdir()
        for number, image in enumerate(images):
            Image.fromarray(image).save(tmp_path / name / f"{number}.jpg", quality=95)

    def command(workers):
        words = f"-m pfdp screen photos --patches patches --out out.csv --workers {workers}".split()
        subprocess.run([sys.executable, *words], cwd=tmp_path, check=True, capture_output=True, env=inputs.PLAIN)

    race(
        "The paper's job: 800 JPEGs of 256x256, whole process",
        {"pfdp": lambda: command(1), "two threads": lambda: command(2)},
    )
