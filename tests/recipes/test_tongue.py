import cv2
import numpy as np

import pfdp
from pfdp.learn import evaluate
from pfdp.recipes import TongueClassifier
from tests import drawings


def tongue(label, seed):
    """A fissured tongue has the colours of a normal one, and a few thin dark lines."""
    image, _ = drawings.tongue("normal" if label == "fissured" else label, seed)
    if label == "fissured":
        for column in np.random.default_rng(seed).integers(105, 145, 2).tolist():
            cv2.line(image, (column, 70), (column + 5, 105), (175, 90, 100), 1)
    return image


def fitted(classes):
    labels = classes * 10
    return TongueClassifier().fit([tongue(label, seed) for seed, label in enumerate(labels)], labels, range(20)).model_


def test_texture_is_weighed_where_it_helps(tmp_path):
    fitted(["normal", "fissured"]).save(tmp_path / "model.json")
    model = pfdp.load_model(tmp_path / "model.json")
    assert "frangi" in model.about["features"]
    results = model.screen([tongue("fissured", 100), tongue("normal", 101)])
    assert [result.label for result in results] == ["fissured", "normal"]


def test_colours_alone_where_they_are_enough():
    assert fitted(["normal", "pallor"]).about["features"] == "colour"


def test_accuracy_on_real_fissures(data):
    assert evaluate(TongueClassifier(positive="severe"), data / "tongue_fissure", repeats=1).summary["auroc"] >= 0.88
