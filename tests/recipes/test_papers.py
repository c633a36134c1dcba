import subprocess
import sys

import numpy as np
import pytest
import skimage.data
from PIL import Image

import pfdp
from pfdp import recipes
from pfdp.learn import evaluate
from pfdp.models.image.decisions import Hierarchy, Linear
from tests import drawings

THREE = ["normal", "other", "pallor"]
CASES = {
    "xray": (recipes.XrayClassifier(), drawings.chest, THREE),
    "xray, logistic": (recipes.XrayClassifier(paper=True), drawings.chest, THREE[:2]),
    "xray, svm": (recipes.XrayClassifier(paper=True, classifier="svm"), drawings.chest, THREE[:2]),
    "tongue": (recipes.TongueClassifier(), drawings.tongue, THREE),
    "eye": (recipes.EyePallorClassifier(sensitivity=0.9), drawings.eye, THREE[::2]),
    "eye, M1": (recipes.EyePallorClassifier(paper=True), drawings.eye, THREE[::2]),
    "tongue, M2": (recipes.TonguePallorClassifier(paper=True), drawings.tongue, THREE),
    "tongue, M1": (recipes.TonguePallorClassifier(paper=True, variant="M1", first="pallor"), drawings.tongue, THREE),
}


def screened_elsewhere(model, images, folder):
    """Labels from a new process, in which nothing that fits can be imported."""
    model.save(folder / "model.pfdp")
    for number, image in enumerate(images):
        Image.fromarray(image).save(folder / f"{number}.png")
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['sklearn', 'scipy', 'numba', 'torch', 'onnx']));"
        "from pfdp.cli.main import main; main('screen . --model model.pfdp --format csv --report r.html'.split())"
    )
    rows = subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True).splitlines()
    return [row.split(",")[1] for row in rows[1:]]


@pytest.mark.parametrize("case", CASES)
def test_fits_saves_and_screens_in_a_new_process(case, tmp_path):
    recipe, draw, classes = CASES[case]
    labels = classes * 10
    model = recipe.fit([draw(label, seed)[0] for seed, label in enumerate(labels)], labels, range(len(labels))).model_
    new = [draw(label, 100)[0] for label in classes]
    assert screened_elsewhere(model, new, tmp_path) == classes
    assert pfdp.load_model(tmp_path / "model.pfdp").screen(new) == model.screen(new)
    assert ('class="marks"' in (tmp_path / "r.html").read_text()) == (draw is not drawings.chest)
    assert "retake" in model.screen(skimage.data.chelsea())[0].problem
    if len(classes) == 3:
        [result] = model.screen(new[1])
        assert result.score == result.probabilities["other"]
        assert sum(result.probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_a_hierarchy_takes_its_steps_in_order():
    steps = [Linear([[0]], [0], [np.log(0.45 / 0.55)]), Linear([[0]], [0], [np.log(0.6 / 0.4)])]
    hierarchy = Hierarchy(1, steps)
    assert hierarchy(np.zeros(1)) == pytest.approx([0.22, 0.45, 0.33])
    assert hierarchy.choose(hierarchy(np.zeros(1))) == 2


@pytest.mark.parametrize(
    ("recipe", "folder", "least"),
    [
        ("XrayClassifier", "xray", 0.82),
        ("TongueClassifier", "tongue_coating", 0.84),
        ("TongueClassifier", "tongue_colour", 0.83),
    ],
)
def test_accuracy_on_real_images(data, recipe, folder, least):
    summary = evaluate(getattr(recipes, recipe)(), data / folder, repeats=1).summary
    assert summary["balanced_accuracy"] >= least
    assert summary["refused"] <= 0.03 * summary["cases"]
