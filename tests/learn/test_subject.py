import numpy as np
import pytest
import skimage.data

import pfdp
from pfdp import recipes
from pfdp.cli.synthetic import draw_throat
from pfdp.io.images.folders import image_paths
from tests import drawings
from tests.lesions import lesion

LABELS = ["normal", "other"] * 12
FILMS = [drawings.upright_chest(label, seed) for seed, label in enumerate(LABELS)]
NEW = drawings.upright_chest("other", 99)


def fit(recipe, images, labels=LABELS):
    return recipe.fit(images, labels, groups=range(len(images)))


def custom():
    return recipes.CustomClassifier(features="lbp")


@pytest.fixture(scope="module")
def fitted():
    return fit(recipes.XrayClassifier(), FILMS)


@pytest.mark.parametrize("turn", range(4))
def test_a_turned_film_gets_the_upright_ones_answer(fitted, turn):
    upright, result = fitted.model_.screen([NEW, np.rot90(NEW, -turn)])
    assert (result.label, result.turn, result.box) == ("other", turn, None)
    assert result.probabilities == upright.probabilities
    assert fitted.predict_proba([np.rot90(NEW, -turn)])[0, 1] == upright.score


def test_a_report_shows_the_film_as_it_was_judged(fitted):
    sideways = np.rot90(pfdp.resize(NEW, (300, 240)))
    [view] = fitted.model_.views(sideways, *fitted.model_.screen(sideways))
    assert view.aspect == 240 / 300
    assert abs(view.pixels[..., 0] - pfdp.resize(NEW, 256).astype(int)).mean() < 2


def test_other_things_are_refused_also_by_the_saved_model(fitted, tmp_path):
    fitted.save(tmp_path / "m.json")
    images = [~NEW, skimage.data.camera(), drawings.eye("normal", 0)[0][..., 0], np.rot90(NEW)]
    results = pfdp.load_model(tmp_path / "m.json").screen(images)
    assert [result.code for result in results] == ["no_subject"] * 3 + [None]
    assert "a chest X-ray as the training images show it" in results[0].problem
    assert results == fitted.model_.screen(images)


def test_a_fit_turns_the_few_films_that_lie_on_their_side(fitted):
    films = [np.rot90(FILMS[0]), np.rot90(FILMS[1], 2), *FILMS[2:]]
    again = fit(recipes.XrayClassifier(), films)
    assert again.problems_ == []
    assert again.model_.screen(NEW) == fitted.model_.screen(NEW)


def test_a_subject_with_no_way_up_is_neither_turned_nor_refused():
    labels = ["normal", "rough"] * 12
    model = fit(custom(), [lesion(label, seed)[0] for seed, label in enumerate(labels)], labels).model_
    results = model.screen([np.rot90(lesion("rough", 99)[0], turn) for turn in range(4)])
    assert [(result.label, result.turn) for result in results] == [("rough", 0)] * 4
    assert model.screen(drawings.eye("normal", 0)[0])[0].code == "no_subject"


@pytest.mark.parametrize("turned_count", [3, 12])
def test_a_class_that_is_another_on_its_side_stays_a_class(turned_count):
    labels = ["turned"] * turned_count + ["normal"] * (24 - turned_count)
    films = [np.rot90(film, int(label == "turned")) for film, label in zip(FILMS, labels, strict=True)]
    model = fit(custom(), films, labels).model_
    assert [result.label for result in model.screen([NEW, np.rot90(NEW)])] == ["normal", "turned"]


def test_a_rare_class_that_looks_different_is_judged():
    labels = ["normal"] * 60 + ["other"] * 3
    films = [drawings.upright_chest("normal", seed) for seed in range(60)] + [~film for film in FILMS[:3]]
    fitted = fit(custom(), films, labels)
    assert fitted.problems_ == []
    assert fitted.model_.screen(~NEW)[0].label == "other"


def test_a_masked_film_is_known_and_turned_by_its_region_alone():
    mask = np.zeros((224, 224), bool)
    mask[8:205, 20:204] = True
    model = fit(recipes.XrayClassifier(), [pfdp.Masked(film, mask) for film in FILMS]).model_
    elsewhere = np.where(mask, NEW, pfdp.resize(skimage.data.camera(), 224))
    plain, moved = model.screen([pfdp.Masked(NEW, mask), pfdp.Masked(np.rot90(elsewhere), np.rot90(mask))])
    assert (plain.label, moved.turn, moved.score) == ("other", 3, plain.score)


def test_too_few_patients_teach_no_appearance():
    model = recipes.XrayClassifier().fit(FILMS, LABELS, groups=np.arange(24) % 8).model_
    assert model.checks.appearance is None


def test_any_recipe_knows_throats_by_the_finder(tmp_path):
    labels = ["normal", "sore"] * 12
    photos = [draw_throat(label == "sore", seed) for seed, label in enumerate(labels)]
    tongue = drawings.tongue("normal", 0)[0]
    fitted = fit(custom(), [*photos, tongue], [*labels, "normal"])
    assert [result.code for result in fitted.problems_] == ["no_subject"]
    fitted.save(tmp_path / "m.json")
    model = pfdp.load_model(tmp_path / "m.json")
    assert model.checks.appearance.finder
    new = draw_throat(True, 99)
    upright, inverted, other = model.screen([new, np.rot90(new, 2), tongue])
    assert (inverted.turn, inverted.score, other.code) == (2, upright.score, "no_subject")


@pytest.mark.parametrize("finder", [True, False])
def test_a_throat_model_stays_one_call_into_the_core(finder):
    labels = ["normal", "sore"] * 6
    photos = [draw_throat(label == "sore", seed) for seed, label in enumerate(labels)]
    assert fit(recipes.ThroatClassifier(finder=finder, copies=1, templates=2), photos, labels).model_._one_call


@pytest.mark.parametrize(
    ("recipe", "folder", "every", "other"),
    [(recipes.XrayClassifier(), "xray", 5, "pairs"), (recipes.TonguePallorClassifier(), "tongue_colour", 2, "throat")],
)
def test_real_images(data, recipe, folder, every, other):
    found = pfdp.read_labelled(data / folder / "labels.csv")
    model = recipe.fit(found.images[::every], found.labels[::every], found.groups[::every]).model_
    seen = set(found.groups[::every])
    new = [image for image, group in zip(found.images, found.groups, strict=True) if group not in seen]
    new = [pfdp.read_image(image) for image in new[:: 1 + len(new) // 130]]
    upright = model.screen(new)
    turned = model.screen([np.rot90(image, 1 + row % 3) for row, image in enumerate(new)])
    assert np.mean([result.label is None for result in upright]) <= 0.03
    assert np.mean([one.label not in (None, other.label) for one, other in zip(turned, upright, strict=True)]) <= 0.03
    assert np.mean([result.label is not None for result in model.screen(list(image_paths(data / other))[:110])]) <= 0.03
