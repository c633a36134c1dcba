import numpy as np
import pytest
from PIL import Image
from sklearn.model_selection import GridSearchCV

import pfdp
from pfdp.cli.synthetic import SPOT, draw_throat
from pfdp.learn import evaluate
from pfdp.recipes import ThroatClassifier

NEW = [draw_throat(seed % 2, seed) for seed in range(100, 106)]


@pytest.mark.parametrize("options", [{}, {"decision": "rules", "at_least": 3}, {"decision": "any"}, {"paper": True}])
def test_fits_saves_and_explains(throats, options, tmp_path):
    fitted = ThroatClassifier(**options).fit(*throats, groups=range(24))
    fitted.save(tmp_path / "m.json")
    results = pfdp.load_model(tmp_path / "m.json").screen(NEW)
    assert results == fitted.model_.screen(NEW)
    assert [result.label for result in results][1::2] == ["pharyngitis"] * 3
    assert "paper" in options or [result.label for result in results][::2] == ["normal"] * 3
    assert results[1].reasons[0].endswith("(needs 1)" if "paper" in options else "the usual area")
    assert (results[1].box is None) == ("paper" in options)
    assert len(results[1].counts) <= 32


def test_the_same_file_on_any_number_of_threads(throats, tmp_path):
    for workers in (1, 3):
        ThroatClassifier(workers=workers).fit(*throats).save(tmp_path / str(workers))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_in_scikit_learn(throats):
    labels = ["normal", "bad"] * 12  # the positive class sorts first
    search = GridSearchCV(ThroatClassifier(copies=1), {"templates": [2, 4]}, cv=2, scoring="roc_auc")
    search.fit(throats[0], labels)
    assert search.best_score_ == 1
    assert search.predict(NEW).tolist() == labels[:6]
    assert search.predict_proba(NEW)[1, 0] == search.best_estimator_.model_.screen(NEW[1])[0].score


def test_patches_seed_the_search(throats, tmp_path):
    Image.fromarray(throats[0][1][SPOT[0] : SPOT[2], SPOT[1] : SPOT[3]]).save(tmp_path / "spot.png")
    seeded = ThroatClassifier(patches=tmp_path).fit(*throats, groups=range(24)).model_.features.probes
    [like, *_] = [probe for probe in seeded if "like patch spot" in probe.name]
    assert like.low[0] > 128 > like.high[1]  # lighter and less red than its surroundings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"templates": 33}, "from 1 to 32"),
        ({"at_least": 2}, "goes with"),
        ({"paper": True, "sensitivity": 1}, "without paper"),
    ],
)
def test_bad_options(throats, options, message):
    with pytest.raises(ValueError, match=message):
        ThroatClassifier(**options).fit(*throats, groups=range(24))


def test_accuracy_on_real_photos(data):
    summary = evaluate(ThroatClassifier(finder=False), data / "throat", repeats=1).summary
    assert summary["groups"] <= 208
    assert summary["balanced_accuracy"] >= 0.86
    assert summary["auroc"] >= 0.93


@pytest.mark.parametrize("decision", ["score", "rules"])
def test_a_wanted_sensitivity_holds_on_new_photos(data, decision):
    recipe = ThroatClassifier(decision=decision, sensitivity=0.95, copies=2, finder=False)
    summary = evaluate(recipe, data / "throat", repeats=1).summary
    assert summary["sensitivity"] >= 0.9
    assert summary["specificity"] >= 0.35


def test_the_bundled_model_is_what_a_refit_gives(data):
    """Scores, since another release of a decoder may change a pixel and so swap two like templates."""
    recipe = ThroatClassifier()
    recipe.fit_data(data / "throat/labels.csv")
    ours, bundled = (
        [r.score or 0 for r in m.screen(data / "throat")] for m in (recipe.model_, pfdp.load_model("throat"))
    )
    assert np.abs(np.subtract(ours, bundled)).mean() < 0.03


@pytest.mark.parametrize(
    ("images", "labels", "options", "message"),
    [
        (NEW[0], range(256), {}, "put a single one in a list"),
        ("a.jpg", "01010", {}, "put a single one in a list"),
        (NEW, [0, 1, 0, 1, 0, np.nan], {}, "missing"),
        (NEW, ["ill", "Ill", "normal"] * 2, {}, "differ only in case"),
        (NEW, ["ill", "sound"] * 3, {"sensitivity": 0.9}, "which of 'ill' and 'sound' is the positive"),
    ],
)
def test_unclear_data(images, labels, options, message):
    with pytest.raises(ValueError, match=message):
        ThroatClassifier(**options).fit(images, labels)
