"""Each way in, beside the work that it cannot avoid."""

import subprocess
import sys

import numpy as np
import onnxruntime
import pillow_heif
import pytest
import torch
from PIL import Image

import pfdp
from benchmarks import inputs, memory
from pfdp import learn, recipes
from pfdp.io.images.folders import image_paths
from pfdp.learn.backbone import Backbone, to_onnx
from pfdp.runtime import pool
from tests import drawings
from tests.cohorts import simulate

MODEL = pfdp.load_model("throat")
pillow_heif.register_heif_opener()


def python(*words, folder=None):
    done = subprocess.run([sys.executable, *map(str, words)], cwd=folder, capture_output=True, env=inputs.PLAIN)
    assert done.returncode in (0, 1)
    assert b"Traceback" not in done.stderr


def saved(folder, images, ending, **options):
    for number, image in enumerate(images):
        Image.fromarray(image).save(folder / f"{number}.{ending}", **options)
    return sorted(folder.glob(f"*.{ending}"))


def phone_photo():
    """One throat at 12 megapixels, with a sensor's grain."""
    large = np.asarray(Image.fromarray(inputs.photos()[0]).resize((4000, 3000)))
    return np.uint8((large + np.random.default_rng(0).normal(0, 3, (3000, 4000, 1))).clip(0, 255))


@pytest.mark.contenders("pfdp", "MobileNetV2 on ONNX Runtime")
def test_verdict(race):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    graph = to_onnx(Backbone("mobilenetv2_100", blank=True), (torch.zeros(1, 224, 224, 3),))
    session, image = onnxruntime.InferenceSession(graph, options), inputs.photos()[0]
    feed = {session.get_inputs()[0].name: np.float32(image[None, :224, :224])}
    contenders = {
        "pfdp": lambda: MODEL.screen(image, workers=1),
        "MobileNetV2 on ONNX Runtime": lambda: session.run(None, feed),
    }
    race("`throat`: a 256x256 array to a verdict", contenders)


FILES = {
    "100 JPEGs of 400x300": lambda: (
        [np.asarray(Image.fromarray(one).resize((400, 300))) for one in inputs.photos()[:100]],
        "jpg",
    ),
    "100 JPEGs of 256x256": lambda: (inputs.photos()[:100], "jpg"),
    "100 PNGs of 256x256": lambda: (inputs.photos()[:100], "png"),
    "a 12 MP JPEG": lambda: ([phone_photo()], "jpg"),
    "a 3 MP HEIC": lambda: ([phone_photo()[::2, ::2]], "heic"),
}


@pytest.mark.parametrize("case", [*FILES, *["the 271 real photos"] * bool(inputs.DATA)])
@pytest.mark.contenders("pfdp", "two threads", "`read_image` alone")
def test_files(race, tmp_path, case):
    paths = saved(tmp_path, *FILES[case](), quality=90) if case in FILES else list(image_paths(inputs.DATA / "throat"))
    contenders = {
        "pfdp": lambda: MODEL.screen(paths, workers=1),
        "two threads": lambda: MODEL.screen(paths, workers=2),
        "`read_image` alone": lambda: [pfdp.read_image(path, 256).shape for path in paths],
    }
    race(f"`throat`: {case}", contenders)


@pytest.mark.parametrize("name", ["KazeTransformer", "LbpTransformer"])
@pytest.mark.contenders("pfdp", "two threads", "its kernel alone")
def test_transformer(race, name):
    images, points = list(inputs.greys()), pfdp.Keypoints.grid((224, 224), 12, 4)
    kernel, options = (pfdp.kaze, {"points": points, "upright": True}) if "Kaze" in name else (pfdp.lbp_histogram, {})
    contenders = {
        "pfdp": lambda: getattr(learn, name)(workers=1).transform(images),
        "two threads": lambda: getattr(learn, name)(workers=2).transform(images),
        "its kernel alone": lambda: kernel(images, workers=1, **options),
    }
    race(f"`{name}`, {inputs.BATCH}", contenders)


@pytest.mark.parametrize("paper", [False, True])
@pytest.mark.parametrize("site", ["eye", "tongue"])
@pytest.mark.contenders("pfdp")
def test_pallor(race, site, paper):
    labels = ["normal", "pallor"] * 8
    images = [getattr(drawings, site)(label, seed)[0] for seed, label in enumerate(labels)]
    model = getattr(recipes, f"{site.title()}PallorClassifier")(paper=paper).fit(images, labels, range(16)).model_
    [result] = race(
        f"`pallor-{site}{' --paper' * paper}`: a synthetic array to a verdict",
        {"pfdp": lambda: model.screen(images[0], workers=1)},
    )
    assert result.label


@pytest.mark.contenders("pfdp", "`read_image` alone")
def test_burst(race, contender, tmp_path):
    (frames := tmp_path / "frames").mkdir()
    large = Image.fromarray(inputs.photos()[0]).resize((1920, 1080))
    grain = np.random.default_rng(0).normal(0, 3, (1080, 1950, 1))
    paths = saved(
        frames, [np.uint8((large + grain[:, n : n + 1920]).clip(0, 255)) for n in range(30)], "jpg", quality=90
    )
    if contender == "pfdp":
        recipe = recipes.InfluenzaClassifier(epochs=1)
        recipe.fit_data(simulate(tmp_path, 20, frames=1), "flu")
        recipe.save(tmp_path / "m.pfdp")
        model = pfdp.load_model(tmp_path / "m.pfdp")
    patient = pfdp.Patient(paths, {"temperature": 38, "cough": True, "ward": None})
    contenders = {
        "pfdp": lambda: model.screen(patient, workers=2),
        "`read_image` alone": lambda: list(pool.stream(lambda path: pfdp.read_image(path, 256), paths, 2)),
    }
    found = race("`influenza`: 30 JPEG frames of 1080p to a verdict, on two threads", contenders)
    assert contender != "pfdp" or len(found[0].frames) == 5


@pytest.mark.skipif(inputs.DATA is None, reason="needs the real data")
@pytest.mark.parametrize(("recipe", "size"), [("throat", "271 photos"), ("xray", "1,000 X-rays")])
@pytest.mark.contenders("pfdp")
def test_fit(race, tmp_path, recipe, size):
    words = ["-m", "pfdp", "fit", recipe, inputs.DATA / recipe, "--out", tmp_path / "m.json"]
    race(f"`pfdp fit {recipe}`, {size}, on all cores", {"pfdp": lambda: python(*words)})


@pytest.mark.contenders("pfdp", "`import numpy`")
def test_import(race):
    race(
        "`import pfdp`, whole process",
        {"pfdp": lambda: python("-c", "import pfdp"), "`import numpy`": lambda: python("-c", "import numpy")},
    )


@pytest.mark.contenders("pfdp")
def test_cold_start(race, tmp_path):
    words = ["screen", *saved(tmp_path, [phone_photo()], "jpg", quality=90)]
    race("`pfdp screen`, one 12 MP JPEG", {"pfdp": lambda: python("-m", "pfdp", *words)}, memory=memory.peak_of(words))


@pytest.mark.parametrize("count", [10_000, 100_000])
@pytest.mark.contenders("pfdp")
def test_many_files(benchmark, contender, tmp_path, count):
    paths = saved(tmp_path, inputs.photos()[:200], "jpg", quality=90)
    for number in range(200, count):
        (tmp_path / f"{number}.jpg").hardlink_to(paths[number % 200])
    benchmark.group = f"`pfdp screen --out`, {count:,} JPEGs of 256x256 in one folder, on all cores"
    peak = benchmark.pedantic(memory.peak_of, [["screen", tmp_path, "--out", tmp_path / "r.csv"]])
    benchmark.extra_info.update(contender=contender, memory=peak)


@pytest.mark.parametrize(
    "words",
    [
        "screen --report r.html --out r.csv",
        "features lbp --out r.csv",
        "features kaze --out r.npz",
        "features kaze --out r.csv",
    ],
)
@pytest.mark.contenders("pfdp", "reading alone")
def test_commands(race, tmp_path, words):
    saved(tmp_path, inputs.photos()[np.arange(1000) % 271], "jpg", quality=90)
    read = "import glob, pfdp; [pfdp.read_image(path).shape for path in glob.glob('*.jpg')]"
    contenders = {
        "pfdp": lambda: python("-m", "pfdp", *words.split(), ".", "--workers=1", folder=tmp_path),
        "reading alone": lambda: python("-c", read, folder=tmp_path),
    }
    race(f"`pfdp {words}`, 1,000 JPEGs of 256x256", contenders)
