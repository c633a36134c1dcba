import io

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import pfdp
from pfdp.learn import LbpTransformer, evaluate
from tests.learn.spots import cases, encoded

IMAGES, LABELS = cases(20, centre=60)


def middles(images):
    return np.array([[pfdp.read_image(image)[32:-32, 32:-32].mean()] for image in images])


def on_middles(classifier):
    return make_pipeline(FunctionTransformer(middles), classifier)


@pytest.mark.parametrize("classifier", [LogisticRegression(), SVC()], ids=repr)
def test_the_positive_class_is_pfdps_though_it_sorts_first(classifier):
    evaluation = evaluate(on_middles(classifier), pfdp.Labelled(IMAGES, LABELS), repeats=1)
    assert (evaluation.classes, evaluation.summary["auroc"]) == (("normal", "ill"), 1)
    assert [result.score > 0.5 for result in evaluation.runs[0]] == [label == "ill" for label in LABELS]


@pytest.mark.parametrize(("positive", "classes"), [(None, ("a", "b")), ("a", ("b", "a"))])
def test_labels_that_do_not_tell_the_positive_class(positive, classes):
    data = pfdp.Labelled(IMAGES, ["a", "b"] * 10)
    assert evaluate(on_middles(SVC()), data, positive=positive, repeats=1).classes == classes


def test_copies_cannot_be_looked_up():
    labels = np.random.default_rng(0).permutation(["a", "b", "c"] * 8).tolist()
    images, _ = cases(24, centre=0)
    nearest = make_pipeline(LbpTransformer(size=64), KNeighborsClassifier(1))
    summary = evaluate(nearest, pfdp.Labelled(images * 2, labels * 2), folds=3, repeats=1).summary
    assert (summary["groups"], summary["accuracy"] < 0.6) == (24, True)


@pytest.mark.parametrize("splitter", [GroupKFold(2), 2])
def test_a_search_is_given_the_groups_if_it_splits_by_them(splitter):
    search = GridSearchCV(on_middles(SVC()), {"svc__C": [1, 10]}, cv=splitter)
    assert evaluate(search, pfdp.Labelled(IMAGES, LABELS), folds=2, repeats=1).summary["auroc"] == 1


def test_open_files_serve_every_fold_and_a_bad_one_is_counted():
    files = [io.BytesIO(content) for content in [*map(encoded, IMAGES), b"junk"]]
    summary = evaluate(on_middles(SVC()), pfdp.Labelled(files, [*LABELS, "ill"]), repeats=1).summary
    assert (summary["auroc"], [problem["code"] for problem in summary["problems"]]) == (1, ["unreadable"])


def test_a_test_image_that_cannot_be_measured_costs_only_its_own_verdict():
    def strict_middles(images):
        if any(image.max() == 0 for image in images):
            raise pfdp.Unusable("it is black", "too_dark")
        return middles(images)

    data = pfdp.Labelled([*IMAGES, IMAGES[0] * 0], [*LABELS, "ill"], held_out=np.arange(21) >= 14)
    summary = evaluate(make_pipeline(FunctionTransformer(strict_middles), SVC()), data).summary
    assert (summary["confusion"], summary["refused"]) == ([[3, 0], [0, 3]], 1)


def test_a_pipeline_must_end_in_a_classifier():
    with pytest.raises(TypeError, match="ends in a classifier"):
        evaluate(make_pipeline(LbpTransformer()), pfdp.Labelled(IMAGES, LABELS))
