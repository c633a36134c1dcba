"""What a fit says of its own figures, and what it refuses."""

import numpy as np
import pytest

import pfdp
from pfdp.learn import evaluate
from tests.learn.spots import BrightnessClassifier, cases, encoded


def write(folder, images, labels):
    for row, (image, label) in enumerate(zip(images, labels, strict=True)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        (folder / label / f"{row}.jpg").write_bytes(image if isinstance(image, bytes) else encoded(image))
    return folder


def test_three_images_a_class_get_a_wide_interval_and_a_caution():
    model = BrightnessClassifier().fit(*cases(6, centre=90)).model_
    assert model.about["measured"]["auroc"] == 1
    assert model.about["measured"]["intervals"]["auroc"][0] < 0.5
    assert "has only 3 groups" in model.cautions[0]


def test_an_operating_point_needs_folds():
    images, labels = cases(6)
    recipe = BrightnessClassifier(sensitivity=0.9)
    with pytest.raises(ValueError, match="too few groups"):
        recipe.fit(images, labels, groups=list("axbxcx"))
    assert not hasattr(recipe, "model_")


def test_a_data_set_that_cannot_be_validated_is_refused_with_the_cause(tmp_path):
    images, labels = cases(12)
    with pytest.raises(ValueError, match=r"too few to cross-validate.*refused: 9 of 12, 9 of them as unreadable"):
        BrightnessClassifier().fit_data(write(tmp_path, images[:3] + [b"junk"] * 9, labels))


def test_copies_are_joined_whatever_groups_are_given():
    images, labels = cases(10)
    about = BrightnessClassifier().fit(images * 2, labels * 2, groups=range(20)).model_.about
    assert about["groups"] == "the patients were given; near-copies join these 20 into 10"
    assert about["measured"]["intervals"]["sensitivity"][0] < 0.5  # as for five, not ten


def test_copies_whose_labels_conflict_are_listed_but_not_stored(tmp_path):
    images, labels = cases(12)
    write(tmp_path, [*images, images[0], images[2]], [*labels, "ill", "normal"])
    recipe = BrightnessClassifier()
    recipe.fit_data(tmp_path)
    copies = [
        {"path": str(tmp_path / label / f"{row}.jpg"), "label": label} for row, label in [(12, "ill"), (0, "normal")]
    ]
    [note] = recipe.notes_
    assert all(copy["path"] in note for copy in copies)
    assert ".jpg" not in str(recipe.model_.about)
    assert evaluate(recipe, tmp_path, repeats=1).summary["conflicts"] == [copies]


def test_one_patients_differing_labels_are_no_conflict():
    assert BrightnessClassifier().fit(*cases(12), groups=np.arange(12) // 2).notes_ == []


@pytest.fixture
def splits(tmp_path):
    """The test's labels are the wrong way round, and one of its pictures is in the training part too."""
    test_images, test_labels = cases(8, first_seed=100)
    images, labels = cases(20)
    write(tmp_path / "train", [*images, test_images[0]], [*labels, "ill"])
    write(tmp_path / "test", [*test_images, b"junk"], [*test_labels[::-1], "ill"])
    return tmp_path


def test_a_kept_test_split_is_tested_and_never_fitted_on(splits):
    summary = evaluate(BrightnessClassifier(), splits, splits="keep").summary
    assert (summary["cases"], summary["refused"], summary["auroc"]) == (9, 1, 0)
    assert summary["method"] == "the kept test split, fitted on 20 other cases"
    assert any("share a patient or a picture with the test" in note for note in summary["notes"])

    recipe = BrightnessClassifier()
    recipe.fit_data(splits, splits="keep")
    about = recipe.model_.about
    assert about["fitted on"] == {"normal": 10, "ill": 10}
    assert (about["tested"]["cases"], about["tested"]["auroc"]) == (9, 0)
    assert evaluate(recipe.model_, splits, splits="keep").summary["confusion"] == summary["confusion"]
    assert evaluate(recipe.model_, splits).summary["cases"] == 30


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"site": "clinic"}, "already read"),
        ({"sight": "clinic"}, "no option 'sight'"),
        ({"positive": "ill"}, "pipeline"),
    ],
)
def test_an_option_that_would_do_nothing(options, message):
    with pytest.raises(TypeError, match=message):
        evaluate(BrightnessClassifier(), pfdp.Labelled(*cases(4)), **options)
