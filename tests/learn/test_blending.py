from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from pfdp.learn.blending import blend
from pfdp.learn.folds import group_folds
from pfdp.learn.linear import ridge_scorer


def blended(values, truth, required=()):
    """Each family is named for its key in `values`."""
    training = SimpleNamespace(
        truth=truth,
        classes=tuple(np.unique(truth)),
        folds=group_folds(truth, np.arange(len(truth)), 5, 0),
        values=values.get,
    )
    return blend(training, {name: ridge_scorer(training, name) for name in values}, required)


def three_families(seed):
    """Three classes. One family tells the first from the rest, one the last, and a wide one nothing."""
    random, truth = np.random.default_rng(seed), np.arange(120) % 3
    values = {name: random.normal(size=(120, width)) for name, width in [("idle", 300), ("last", 3), ("first", 3)]}
    values["first"] += 3 * (truth == 0)[:, None]
    values["last"] = 100 * (values["last"] + 3 * (truth == 2)[:, None]) + 1000
    return values, truth


def test_only_the_families_that_help_are_kept():
    result = blended(*three_families(0))
    assert result.names == ["last", "first"]
    new, truth = three_families(1)
    answers = [result.decision(row).argmax() for row in np.hstack([new["last"], new["first"]])]
    assert np.mean(answers == truth) > 0.95


def test_a_required_family_is_kept_and_counts():
    result = blended(*three_families(0), required=["idle"])
    assert result.names == ["idle", "last", "first"]
    assert result.decision.weights[:, :300].all()


def test_choosing_among_families_does_not_flatter_random_labels():
    random, truth = np.random.default_rng(0), np.arange(40) % 2
    figures = []
    for _ in range(8):
        values = {name: random.normal(size=(40, 5)) for name in "abcde"}
        figures.append(roc_auc_score(truth, blended(values, truth).probabilities[:, 1]))
    assert np.mean(figures) == pytest.approx(0.5, abs=0.07)


def test_without_folds_nothing_is_chosen():
    values = {name: np.random.default_rng(0).normal(size=(3, 4)) for name in "ab"}
    assert blended(values, np.array([0, 1, 1])).names == ["a", "b"]
    assert blended(values, np.array([0, 1, 1]), required=["b"]).names == ["b"]
