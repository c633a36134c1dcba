"""Moving the threshold, and scores at a local prevalence."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import logit

import pfdp
from pfdp.learn.metrics import operating_point
from pfdp.learn.uncertainty import operating_points
from pfdp.models.flat.limits import limits_of
from pfdp.models.image.decisions import Linear
from pfdp.models.operating_point import POINTS, in_words
from pfdp.recipes import XrayClassifier

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture(scope="module")
def model():
    return pfdp.load_model("throat")


def by_bayes(score, prevalence):
    return score * prevalence / (score * prevalence + (1 - score) * (1 - prevalence))


@pytest.mark.parametrize("prevalence", [0.001, 0.05, 0.9])
def test_a_prevalence_moves_the_scores_and_nothing_else(model, throats, prevalence):
    cases = [*throats[0][:6], pfdp.Patient(throats[0][:3])]
    for usual, local in zip(model.screen(cases), model.screen(cases, prevalence=prevalence), strict=True):
        assert local.score == pytest.approx(by_bayes(usual.score, prevalence))
        assert replace(local, score=usual.score, probabilities=usual.probabilities) == usual


def test_a_model_of_patients_takes_a_prevalence(throats, tmp_path):
    model = pfdp.load_model(FIXTURES / "v1-influenza.pfdp")
    patient = pfdp.Patient(throats[0][1], dict.fromkeys(model.kinds))
    model.adjusted(prevalence=0.1).save(tmp_path / "local.pfdp")
    [usual], [local] = model.screen(patient), pfdp.load_model(tmp_path / "local.pfdp").screen(patient)
    assert (local.label, local.score) == (usual.label, pytest.approx(by_bayes(usual.score, 0.1)))
    assert model.screen(patient, threshold=usual.score * 0.99)[0].label == model.classes[1]
    assert model.screen(patient, threshold=usual.score * 1.01)[0].label == model.classes[0]


def test_a_second_prevalence_replaces_the_first(model, throats, tmp_path):
    model.adjusted(prevalence=0.02).save(tmp_path / "local.json")
    again, direct = pfdp.load_model(tmp_path / "local.json").adjusted(prevalence=0.2), model.adjusted(prevalence=0.2)
    assert again.threshold == pytest.approx(direct.threshold) == 0.2
    assert again.screen(throats[0][0])[0].score == pytest.approx(direct.screen(throats[0][0])[0].score)


def test_the_threshold_is_on_the_scale_of_the_scores(model, throats):
    photo = throats[0][1]
    [local] = model.screen(photo, prevalence=0.001)
    [below], [above] = (model.screen(photo, prevalence=0.001, threshold=local.score * near) for near in (0.99, 1.01))
    assert (below.label, above.label) == ("pharyngitis", "normal")
    assert (below.uncertain, above.uncertain) == (True, True)


def test_the_band_keeps_its_width(model):
    band = model.adjusted(threshold=0.1).uncertain
    assert logit([band.low, band.high]) - logit(0.1) == pytest.approx(
        logit([model.uncertain.low, model.uncertain.high])
    )


def test_a_rate_gives_the_threshold_of_a_fit_for_it(model):
    truth = np.arange(400) % 2
    scores = 1 / (1 + np.exp(-np.random.default_rng(0).normal(2 * truth - 1, 1.4)))
    fitted = replace(model, about={POINTS: operating_points(truth, np.column_stack([1 - scores, scores]))})
    for wanted, recorded in [(0.5, 0.5), (0.72, 0.75), (0.95, 0.95), (0.955, 0.96), (1, 1)]:
        threshold = fitted.adjusted(sensitivity=wanted).threshold
        assert threshold == pytest.approx(operating_point(truth, scores, recorded), rel=1e-5)
        assert (scores[truth == 1] >= threshold).mean() >= wanted
        assert (scores[truth == 0] < fitted.adjusted(specificity=wanted).threshold).mean() >= wanted
        assert fitted.adjusted(sensitivity=wanted, prevalence=0.1).threshold == pytest.approx(by_bayes(threshold, 0.1))


def test_a_fit_records_its_operating_points(throats):
    photos, labels = throats
    usual, sensitive = (XrayClassifier(sensitivity=rate).fit(photos, labels).model_ for rate in (None, 0.9))
    assert usual.adjusted(sensitivity=0.9).threshold == pytest.approx(sensitive.threshold, rel=1e-5)


def test_no_figure_outlives_its_threshold(model):
    sensitive = model.adjusted(sensitivity=0.95, prevalence=0.05)
    measured = sensitive.about["measured"]
    assert measured["sensitivity"] >= 0.95 > model.about["measured"]["sensitivity"]
    assert "balanced_accuracy" not in measured
    limits = " ".join(limits_of(sensitive))
    assert f"a sensitivity of {measured['sensitivity']:.0%}" in limits
    assert "pharyngitis in 5% of those screened" in limits
    right, wrong = 0.05 * measured["sensitivity"], 0.95 * (1 - measured["specificity"])
    assert f"{right / (right + wrong):.0%} of those flagged" in in_words(sensitive)
    assert "not measured" in in_words(model.adjusted(threshold=0.3))
    assert "not measured" in limits_of(model.adjusted(threshold=0.3))[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prevalence": 5}, "a share and not a percentage"),
        ({"prevalence": 0}, "prevalence"),
        ({"threshold": float("nan")}, "threshold must be from"),
        ({"sensitivity": 95}, "sensitivity must be from 0.5 to 1"),
        ({"sensitivity": 0.9, "threshold": 0.4}, "only one of"),
    ],
)
def test_bad_options(model, options, message):
    with pytest.raises(ValueError, match=message):
        model.iter_screen([], **options)


def test_models_that_cannot_be_moved(model, throats):
    three = replace(
        model,
        classes=("a", "b", "c"),
        decision=Linear(np.ones((3, 1)) * model.decision.weights, model.decision.usual, [0] * 3),
    )
    with pytest.raises(ValueError, match="two classes, not 3"):
        three.adjusted(prevalence=0.1)
    with pytest.raises(ValueError, match="decides by rules"):
        pfdp.paper_rule([throats[0][1][116:124, 66:74]]).adjusted(threshold=0.3)
    for about in ({}, {POINTS: 3}, {POINTS: {"sensitivity": [[0.9, "x", 1, 1]]}}):
        with pytest.raises(ValueError, match=r"does not record.*give a threshold"):
            replace(model, about=about).adjusted(sensitivity=0.9)
