import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from pfdp.learn.comparison import compare, delong


def test_delong_equals_its_definition_on_all_pairs():
    random = np.random.default_rng(0)
    truth = np.arange(90) % 3 // 2
    old = np.round(truth + random.normal(size=90), 1)
    new = np.round(old + 0.5 * truth + random.normal(0, 0.6, 90), 1)
    wins = [np.sign(one[truth == 1, None] - one[truth == 0]) / 2 for one in (old, new)]
    spread = np.cov([one.mean(1) for one in wins]) / 30 + np.cov([one.mean(0) for one in wins]) / 60
    gain = roc_auc_score(truth, new) - roc_auc_score(truth, old)
    assert delong(truth, old, new) == pytest.approx(
        (gain, 2 * norm.sf(abs(gain) / np.sqrt([1, -1] @ spread @ [1, -1])))
    )
    assert delong(truth, old, old) == (0, 1)


def test_reclassification_on_paper():
    truth, old = np.array([1, 1, 1, 1, 0, 0]), np.full(6, 0.5)
    found = compare(truth, np.array([0.9, 0.7, 0.6, 0.3, 0.2, 0.5]), {"old": old})
    assert found["old"]["nri"] == (3 - 1) / 4 + (1 - 0) / 2
    assert found["old"]["idi"] == 0.275
    assert (found["ensemble"]["auroc"], found["old"]["auroc"]) == (0.875, 0.5)


def test_each_class_has_its_nri_and_no_interval_closes_on_a_perfect_sample():
    truth = np.repeat([1, 0], 5)
    found = compare(truth, 0.1 + 0.8 * truth, {"old": np.r_[np.full(9, 0.5), 0]})
    assert (found["old"]["nri_positives"], found["old"]["nri_negatives"], found["old"]["nri"]) == (1, 0.6, 1.6)
    assert found["old"]["nri_positives_interval"][0] < 0.5
    assert found["ensemble"]["auroc_interval"][0] < 0.6 < found["ensemble"]["auroc"] == 1
    assert compare(truth, 0.1 + 0.8 * truth, {"old": np.full(10, 0.5)})["old"]["nri_interval"][0] < 1.5
