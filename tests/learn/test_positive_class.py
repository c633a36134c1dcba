import numpy as np
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

from pfdp.recipes import ThroatClassifier
from tests.learn.spots import BrightnessClassifier, cases

#: "ill" sorts before "normal", so scikit-learn recodes it as 0.
IMAGES, LABELS = cases(16)
IS_ILL = np.array(LABELS) == "ill"


def probabilities(recipe, labels):
    return cross_val_predict(recipe, IMAGES, labels, cv=2, method="predict_proba")


def test_a_recipe_that_treats_both_classes_alike_answers_rightly():
    assert roc_auc_score(IS_ILL, probabilities(BrightnessClassifier(), LABELS)[:, 0]) > 0.95


@pytest.mark.parametrize(
    "recipe",
    [
        ThroatClassifier(paper=True),
        ThroatClassifier(decision="rules"),
        BrightnessClassifier(sensitivity=0.9),
        BrightnessClassifier(positive="ill"),
    ],
    ids=repr,
)
def test_recoded_labels_are_refused_where_the_positive_class_matters(recipe):
    with pytest.raises(ValueError, match=r"recodes labels.*positive=True"):
        probabilities(recipe, LABELS)
    with pytest.raises(ValueError, match="recodes labels"):
        VotingClassifier([("only", recipe)]).fit(IMAGES, LABELS)


def test_the_advice_of_the_refusal_works():
    assert (
        roc_auc_score(IS_ILL, probabilities(BrightnessClassifier(sensitivity=0.9, positive=True), IS_ILL)[:, 1]) > 0.95
    )


def test_labels_that_are_not_recoded_need_no_option():
    recipe = BrightnessClassifier(sensitivity=0.9)
    assert (cross_val_predict(recipe, IMAGES, LABELS, cv=2)[IS_ILL] == "ill").mean() > 0.7
    assert recipe.fit(IMAGES, IS_ILL.astype(int)).model_.classes == ("0", "1")


def test_a_positive_class_of_1_beside_2_is_not_taken_for_the_recoded_1():
    with pytest.raises(ValueError, match="recodes labels"):
        probabilities(BrightnessClassifier(sensitivity=0.9, positive=1), np.where(IS_ILL, 1, 2))
