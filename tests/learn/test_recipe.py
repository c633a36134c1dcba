import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from threadpoolctl import threadpool_info

import pfdp
from pfdp.features.texture import LbpCells
from pfdp.learn import evaluate
from pfdp.recipes import ThroatClassifier, XrayClassifier
from tests import drawings

LABELS = ["normal", "other"] * 4
FILMS = [drawings.chest(label, seed)[0] for seed, label in enumerate(LABELS)]


@pytest.mark.parametrize("fitted_before", [False, True])
def test_a_failed_fit_leaves_no_model(fitted_before, tmp_path):
    recipe = XrayClassifier()
    if fitted_before:
        recipe.fit(FILMS, LABELS, range(8))
    with pytest.raises(pfdp.ImageError):
        recipe.fit([b"junk"] * 8, LABELS)
    for use in (
        lambda: recipe.predict(FILMS),
        lambda: recipe.predict_proba(FILMS),
        lambda: recipe.save(tmp_path / "m"),
    ):
        with pytest.raises(NotFittedError):
            use()


def test_evaluate_keeps_every_pool_within_its_workers():
    seen = []

    class Watched(XrayClassifier):
        def _learn(self, training):
            seen.append({training.threads, *(pool["num_threads"] for pool in threadpool_info())})
            return super()._learn(training)

    evaluate(Watched(), pfdp.Labelled(FILMS, LABELS), folds=2, repeats=1, workers=1)
    assert seen == [{1}, {1}]


def test_evaluate_measures_each_photo_once(monkeypatch):
    calls, measure = [], LbpCells.__call__
    monkeypatch.setattr(LbpCells, "__call__", lambda step, photo: calls.append(photo) or measure(step, photo))
    evaluate(XrayClassifier(), pfdp.Labelled(FILMS, LABELS), folds=4, repeats=1)
    assert len(calls) == 2 * len(FILMS)  # once for all the fits, and once when it is screened


def test_the_same_model_on_any_number_of_threads():
    one, other = (XrayClassifier(workers=workers).fit(FILMS, LABELS).predict_proba(FILMS) for workers in (1, 2))
    assert np.array_equal(one, other)


@pytest.mark.parametrize(
    ("subject", "data", "message"),
    [
        (ThroatClassifier, "folder", "expected a recipe"),
        ("throat", "folder", "expected a recipe"),
        (ThroatClassifier(), pfdp.Cohort([pfdp.Patient()], ["no"]), "not a cohort"),
    ],
)
def test_evaluating_the_wrong_thing(subject, data, message):
    with pytest.raises(TypeError, match=message):
        evaluate(subject, data)
