import csv

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import pfdp
from pfdp.features.segmentation.erythema import Erythema
from pfdp.recipes import EyePallorClassifier
from tests import drawings

TWO = ["normal", "pallor"]


def photo(label, seed):
    return drawings.eye(label, seed)[0]


def cut_out(label, seed, ground=0):
    pixels, outline = drawings.eye(label, seed)
    return np.where(outline[..., np.newaxis], pixels, np.uint8(ground))


def fitted(*draws, classes=TWO):
    cases = [(draw, label) for draw in draws for label in classes] * 6
    images = [draw(label, seed) for seed, (draw, label) in enumerate(cases)]
    return EyePallorClassifier().fit(images, [label for _, label in cases], range(len(cases))).model_


@pytest.fixture(scope="module")
def of_cut_outs():
    return fitted(cut_out)


def test_a_saved_model_of_cut_outs_judges_them_on_any_ground(of_cut_outs, tmp_path):
    of_cut_outs.save(tmp_path / "model.json")
    model = pfdp.load_model(tmp_path / "model.json")
    for label in TWO:
        results = model.screen([cut_out(label, 50, ground) for ground in (0, 255, (0, 120, 255))])
        assert [result.label for result in results] == [label] * 3
        assert [result.score for result in results] == pytest.approx([results[0].score] * 3, abs=0.01)
        assert results[0].reasons == (f"redness of the conjunctiva points to {label}",)


def test_the_form_that_a_model_has_not_seen_is_named(of_cut_outs):
    [whole] = of_cut_outs.screen(photo("normal", 50))
    [cut] = fitted(photo).screen(cut_out("normal", 50))
    assert (whole.code, cut.code) == ("no_subject", "no_subject")
    assert "fit a model on whole photos" in whole.problem
    assert "fit a model on cut-outs" in cut.problem


def test_a_model_of_both_forms_judges_both():
    results = fitted(photo, cut_out).screen([draw(label, 50) for draw in (photo, cut_out) for label in TWO])
    assert [result.label for result in results] == TWO * 2


def test_exposure_hardly_moves_the_score(of_cut_outs):
    image = cut_out("pallor", 50)
    usual, darker = (
        of_cut_outs.decision(of_cut_outs.features(of_cut_outs.prepare(one))) for one in (image, image // 2)
    )
    assert darker == pytest.approx(usual, abs=0.02)


def test_a_cut_outs_light_is_judged_by_its_own_pixels(of_cut_outs):
    image = cut_out("normal", 50)
    far = np.pad(image, [(250, 250), (250, 250), (0, 0)])
    blown_out = np.uint8(np.minimum(image * 1.6, 255))
    problems = [of_cut_outs.checks.problem(of_cut_outs.prepare(one)) for one in (far, image // 5, blown_out)]
    assert [problem and problem.code for problem in problems] == [None, "too_dark", "too_bright"]


def test_a_third_class_may_have_the_same_index():
    assert np.log(160 / 90) == pytest.approx(np.log(205 / 110), abs=0.05)  # "other" and "normal" in the drawings
    classes = ["normal", "other", "pallor"]
    results = fitted(cut_out, classes=classes).screen([cut_out(label, 50) for label in classes])
    assert [result.label for result in results] == classes


@pytest.mark.parametrize("forms", [[], ["drawing"]])
def test_a_model_file_names_known_forms(forms):
    with pytest.raises(ValueError, match="form of image"):
        Erythema(forms)


@pytest.mark.parametrize(("site", "least"), [("India", 0.7), ("Italy", 0.85)])
def test_real_cut_outs_at_a_site_that_it_was_not_fitted_on(data, site, least):
    folder = data / "eye_cutouts"
    rows = list(csv.DictReader((folder / "labels.csv").read_text().splitlines()))
    train, test = [row for row in rows if row["site"] != site], [row for row in rows if row["site"] == site]
    recipe = EyePallorClassifier().fit([folder / row["path"] for row in train], [row["label"] for row in train])
    probabilities = recipe.predict_proba([folder / row["path"] for row in test])
    scores = probabilities[:, list(recipe.classes_).index("anaemic")]
    assert roc_auc_score([row["label"] == "anaemic" for row in test], scores) >= least
