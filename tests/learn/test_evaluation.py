import io
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from sklearn.model_selection import KFold, cross_val_score

import pfdp
from pfdp.io.images.reading import read_photo
from pfdp.io.tables.labelled import Labelled
from pfdp.learn import evaluate, near_copy_groups
from pfdp.recipes import ThroatClassifier


def flesh(seed):
    """A pink texture of its own for each seed."""
    noise = np.random.default_rng(seed).normal(size=(256, 256, 3))
    pattern = pfdp.gaussian(noise, 2) * 60 + pfdp.gaussian(noise, 7) * 400
    return np.uint8(np.clip([180, 90, 90] + pattern * [0.6, 0.6, 0.3] + pattern[..., :1], 0, 255))


def with_copies(image):
    Image.fromarray(image[:, ::-1]).save(file := io.BytesIO(), "JPEG", quality=60)
    return [image, file.getvalue(), image[12:, :236], image[:240, 20:][:, ::-1]]


def test_near_copies_never_lie_on_both_sides_of_a_fold():
    images = [copy for seed in range(40) for copy in with_copies(flesh(seed))]
    labels = np.random.default_rng(0).permutation(["normal", "ill"] * 20).repeat(4).tolist()
    original_of = {read_photo(image, 256).pixels.tobytes(): index // 4 for index, image in enumerate(images)}
    fitted_on = []

    class Watched(ThroatClassifier):
        def _learn(self, training):
            fitted_on.append(Counter(original_of[photo.pixels.tobytes()] for photo in training.photos))
            return super()._learn(training)

    summary = evaluate(Watched(copies=2, finder=False), Labelled(images, labels), folds=3, repeats=1).summary
    assert summary["groups"] == 40
    assert [set(copies.values()) for copies in fitted_on] == [{4}] * 3
    assert sum(fitted_on, Counter()) == dict.fromkeys(range(40), 8)  # each is left out of just one fold
    split = KFold(3, shuffle=True, random_state=0)
    leaky = cross_val_score(ThroatClassifier(copies=2, finder=False), images, labels, cv=split, scoring="roc_auc")
    assert leaky.mean() > max(summary["auroc"] + 0.1, 0.8)  # on labels that are random


def test_groups_and_copies_are_joined():
    blank = np.zeros((99, 99, 3), np.uint8)
    images = [flesh(0), flesh(1), flesh(1)[60:, 50:], flesh(2), blank, blank]
    assert near_copy_groups(images, list("aabcde")).tolist() == [0, 0, 0, 1, 2, 2]


def test_real_copies_are_found_and_strangers_kept_apart(data):
    found = pfdp.read_labelled(data / "throat/labels.csv")
    ours = near_copy_groups(found.images)
    assert len(set(ours)) <= 224
    assert len(set(zip(ours, found.groups, strict=True))) <= len(set(ours)) + 1
    assert len(set(near_copy_groups(sorted((data / "xray/normal").iterdir())[:120]))) >= 119


def test_a_model_is_tested_as_it_is(throats):
    images, labels = throats[0][:6], ["NORMAL", "pharyngitis", "normal", "pharyngitis", "normal", "normal"]
    data = Labelled([*images, b"junk", images[0] // 9], [*labels, "normal", "normal"])
    evaluation = evaluate(pfdp.load_model("throat"), data)
    summary = evaluation.summary
    assert (summary["confusion"], summary["refused"], evaluation.mistakes()) == ([[3, 1], [0, 2]], 2, [5])
    assert summary["balanced_accuracy"] == 0.875
    with pytest.raises(ValueError, match="'strep' is not one of the model's classes"):
        evaluate(pfdp.load_model("throat"), Labelled(images[:1], ["strep"]))


def test_too_few_groups():
    data = Labelled([flesh(seed) for seed in range(4)], ["normal", "normal", "ill", "ill"], list("abcc"))
    with pytest.raises(ValueError, match="'ill' has usable cases in only 1 group,"):
        evaluate(ThroatClassifier(finder=False), data)


def test_a_class_that_is_lost_among_refusals_says_so():
    data = Labelled([flesh(0), flesh(1), b"junk", b"more junk", b"junk again"], ["normal"] * 2 + ["ill"] * 3)
    with pytest.raises(ValueError, match=r"no image of class 'ill'.*Most cases were refused: 3 of 5"):
        evaluate(ThroatClassifier(finder=False), data)
