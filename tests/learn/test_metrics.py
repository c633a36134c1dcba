import numpy as np
import pytest
from sklearn import metrics as peer

from pfdp.learn import metrics


@pytest.mark.parametrize("classes", [2, 4])
def test_equal_to_scikit_learn(classes):
    random = np.random.default_rng(classes)
    truth, weights = random.integers(classes, size=200), random.integers(3, size=(2, 200)).astype(float)
    probabilities = random.integers(1, 5, (200, classes)) + 2 * np.eye(classes)[truth]
    probabilities /= probabilities.sum(1, keepdims=True)
    chosen, weighted = probabilities.argmax(1), {"sample_weight": weights[1]}
    mean = {"average": "binary" if classes == 2 else "macro", **weighted}
    expected = {
        "accuracy": peer.accuracy_score(truth, chosen, **weighted),
        "balanced_accuracy": peer.balanced_accuracy_score(truth, chosen, **weighted),
        "sensitivity": peer.recall_score(truth, chosen, **mean),
        "ppv": peer.precision_score(truth, chosen, **mean),
        "f1": peer.f1_score(truth, chosen, **mean),
        "kappa": peer.cohen_kappa_score(truth, chosen, **weighted),
        "auroc": peer.roc_auc_score(
            truth, probabilities[:, 1] if classes == 2 else probabilities, multi_class="ovr", **weighted
        ),
    }
    found = metrics.measure(truth, chosen, probabilities, weights)
    assert {name: found[name][1] for name in expected} == pytest.approx(expected)


def test_each_class_against_the_rest():
    truth, probabilities = np.array([0, 0, 1, 1]), np.array([[6, 3, 1], [2, 5, 3], [3, 4, 3], [1, 8, 1]]) / 10
    assert metrics.class_aurocs(truth, probabilities).tolist() == pytest.approx([0.75, 0.75, np.nan], nan_ok=True)


def test_thresholds():
    truth, scores = np.repeat([0, 1], 9), np.r_[1:10, 5:14].astype(float)
    assert metrics.threshold_for(truth, scores, sensitivity=0.8) == 5.5
    assert metrics.threshold_for(truth, scores, specificity=0.9) == 9.5
