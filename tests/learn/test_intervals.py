import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.accuracy.coverage import Setting, coverage
from pfdp.learn import metrics
from pfdp.learn.intervals import RESAMPLES, intervals, resamples


def from_counts(true_positives, false_positives, false_negatives, true_negatives):
    counts = [true_positives, false_positives, false_negatives, true_negatives]
    truth, chosen = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], counts, axis=1)
    return truth, chosen, np.eye(2)[chosen]


def spans(truth, chosen, probabilities, groups=None):
    return intervals(truth, chosen[None], probabilities[None], np.arange(len(truth)) if groups is None else groups)


def exact(hits, trials):
    return pytest.approx(list(binomtest(hits, trials).proportion_ci()), abs=1e-4)


@pytest.mark.parametrize("counts", [(2, 0, 98, 100), (10, 0, 0, 30), (149, 55, 47, 408), (0, 3, 7, 1), (1, 1, 1, 1)])
def test_a_rate_of_independent_cases_gets_the_exact_interval_of_its_own_count(counts):
    true_positives, false_positives, false_negatives, true_negatives = counts
    found = spans(*from_counts(*counts))
    assert found["ppv"] == exact(true_positives, true_positives + false_positives)
    assert found["npv"] == exact(true_negatives, true_negatives + false_negatives)
    assert found["sensitivity"] == exact(true_positives, true_positives + false_negatives)
    assert found["fpr"] == exact(false_positives, false_positives + true_negatives)
    assert found["accuracy"] == exact(true_positives + true_negatives, sum(counts))


def test_the_influenza_papers_table_2():
    case = from_counts(149, 55, 47, 408)
    rates, ends = metrics.measure(*case), spans(*case)
    printed = {"sensitivity": [76, 70, 82], "specificity": [88, 85, 91], "ppv": [73, 67, 79], "npv": [90, 87, 92]}
    for name, per_cents in printed.items():
        assert [100 * one for one in (*rates[name], *ends[name])] == pytest.approx(per_cents, abs=0.7)


def test_no_errors_is_not_certainty():
    few, many = spans(*from_counts(3, 0, 0, 3)), spans(*from_counts(100, 0, 0, 100))
    for name in ("auroc", "balanced_accuracy", "kappa", "f1"):
        assert few[name][0] < 0.65 < 0.95 < many[name][0] < many[name][1] == 1


def test_copies_within_groups_do_not_narrow_an_interval():
    case = from_counts(20, 10, 10, 20)
    copied = spans(*(np.repeat(one, 9, axis=0) for one in (*case, np.arange(60))))
    for name, interval in spans(*case).items():
        assert copied[name] == pytest.approx(interval, abs=2e-4)


def test_an_undefined_figure_has_no_interval():
    found = spans(*from_counts(0, 0, 0, 12))
    assert (found["auroc"], found["ppv"], found["specificity"]) == ([None, None], [None, None], exact(12, 12))


@pytest.mark.parametrize("cases", [10, 3001])
def test_a_large_set_gets_all_its_resamples(cases):
    assert sum(len(batch) for batch in resamples(np.arange(cases))) == RESAMPLES


def test_cross_validation_widens_the_intervals_of_a_weak_model_and_not_of_a_perfect_one():
    def width(counts, **options):
        truth, chosen, probabilities = from_counts(*counts)
        found = intervals(truth, chosen[None], probabilities[None], np.arange(len(truth)), **options)
        return np.diff([found["sensitivity"], found["auroc"]]).ravel()

    assert width([100] * 4, out_of_fold=True) / width([100] * 4) == pytest.approx([2**0.5] * 2, abs=0.1)
    assert width([9, 0, 0, 9], out_of_fold=True).tolist() == width([9, 0, 0, 9]).tolist()


@pytest.mark.parametrize("setting", [Setting((10, 10), 2), Setting((10, 10), 3.3, most_images=6)])
def test_coverage_at_ten_patients_a_class(setting):
    assert min(coverage(setting, trials=100).values()) >= 0.93
