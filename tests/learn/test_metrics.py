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


def from_counts(*counts):
    truth, chosen = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], counts, axis=1)
    return truth, chosen, np.eye(2)[chosen]


def spans(truth, chosen, probabilities, groups):
    return metrics.intervals(truth, chosen[None], probabilities[None], groups)


def test_the_influenza_papers_table_2():
    case = from_counts(149, 55, 47, 408)
    rates, ends = metrics.measure(*case), spans(*case, np.arange(659))
    printed = {"sensitivity": [76, 70, 82], "specificity": [88, 85, 91], "ppv": [73, 67, 79], "npv": [90, 87, 92]}
    assert {name: [round(100 * one) for one in (*rates[name], *ends[name])] for name in printed} == printed
    assert (rates["fpr"][0], rates["fnr"][0]) == pytest.approx((55 / 463, 47 / 196))


def test_copies_within_groups_do_not_narrow_an_interval():
    case = from_counts(20, 10, 10, 20)
    copied = [np.repeat(one, 9, axis=0) for one in (*case, np.arange(60))]
    assert spans(*copied)["accuracy"] == spans(*case, np.arange(60))["accuracy"]


def test_no_errors_is_not_certainty():
    assert spans(*from_counts(10, 0, 0, 30), np.arange(40))["sensitivity"] == [0.7, 1]


def test_thresholds():
    truth, scores = np.repeat([0, 1], 9), np.r_[1:10, 5:14].astype(float)
    assert metrics.threshold_for(truth, scores, sensitivity=0.8) == 5.5
    assert metrics.threshold_for(truth, scores, specificity=0.9) == 9.5
