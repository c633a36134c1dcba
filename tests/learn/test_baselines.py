import numpy as np
import pytest

import pfdp
from pfdp.learn import evaluate
from pfdp.learn.baselines import Baseline, shortcut_cautions
from tests.learn.spots import BrightnessClassifier, cases, encoded, picture

IMAGES, LABELS = cases(30)
#: How each class is saved. The third kind of file gives one class both extremes.
SHORTCUTS = {
    "quality": lambda image, row: encoded(image, quality=[70, 95][row % 2]),
    "format": lambda image, row: encoded(image, ["PNG", "BMP"][row % 2]),
    "size": lambda image, row: pfdp.resize(image, [96, 80, 96, 112][row % 4]),
    "shape": lambda image, row: pfdp.resize(image, [(96, 120), (120, 96)][row % 2]),
}


def summary_of(images, labels=LABELS):
    return evaluate(BrightnessClassifier(), pfdp.Labelled(images, labels), repeats=1).summary


def test_a_finding_in_the_picture_earns_no_caution():
    images = [encoded(image) for image in IMAGES]
    summary = summary_of(images)
    assert (summary["auroc"] > 0.95, summary["cautions"]) == (True, [])
    assert "cautions" not in BrightnessClassifier().fit(images, LABELS).model_.about


@pytest.mark.parametrize("save", SHORTCUTS.values(), ids=SHORTCUTS)
def test_files_that_give_the_class_away(save):
    images = [save(image, row) for row, image in enumerate(IMAGES)]
    summary = summary_of(images)
    assert summary["baselines"]["files"]["auroc"] > 0.95
    for [caution] in (summary["cautions"], BrightnessClassifier().fit(images, LABELS).model_.cautions):
        assert caution.startswith("The figures will not carry over to other sources: the files'")


def test_one_class_from_another_source_is_enough_and_the_model_repeats_it():
    labels = ["mild", "normal", "severe", "covid"] * 10
    images = [picture(seed, centre=25 * (seed % 4), frame=40 * (label == "covid")) for seed, label in enumerate(labels)]
    summary = summary_of(images, labels)
    assert summary["baselines"]["border"]["auroc"] < 0.8
    assert summary["auroc_by_class"]["border"][summary["classes"].index("covid")] == 1
    model = BrightnessClassifier().fit(images, labels).model_
    for [caution] in (summary["cautions"], model.cautions):
        assert "borders alone tell 'covid' from the other classes" in caution
    assert evaluate(model, pfdp.Labelled(images[:1], labels[:1])).summary["cautions"] == [
        f"From the model's fit: {model.cautions[0]}"
    ]


@pytest.mark.parametrize(
    ("count", "auroc", "model_auroc", "expected"),
    [(200, 0.9, 0.95, 1), (200, 0.75, 0.95, 0), (200, 0.75, 0.6, 1), (200, 0.65, 0.6, 0), (10, 0.8, 0.8, 0)],
)
def test_a_baseline_must_be_near_and_beyond_luck(count, auroc, model_auroc, expected):
    truth = np.repeat([0, 1], count)
    scores = np.r_[np.full(count, 0.5), np.arange(count) < auroc * count]
    baseline = Baseline(truth, np.column_stack([1 - scores, scores]), np.arange(2 * count))
    assert len(shortcut_cautions({"files": baseline}, np.full(2, model_auroc), ["no", "yes"])) == expected
