import numpy as np
import pytest
from sklearn.linear_model import PoissonRegressor
from sklearn.preprocessing import scale

from pfdp.recipes.pallor import families

TRUTH = np.arange(120) % 2
VALUES = np.float32(np.random.default_rng(0).normal(size=(120, 4)) + np.outer(TRUTH, [0, 5, 0, 0]) + 9)


@pytest.mark.parametrize("family", families._families(0, 99))
def test_every_family_learns_and_exports(family, monkeypatch):
    members = families._families(0, 99)[family][-1:]
    monkeypatch.setattr(families, "_families", lambda *_: {family: members})
    step = families.search_step(VALUES[:60], TRUTH[:60], np.arange(60), lambda *_: [[0, 2], [1, 3]], 0)
    assert np.mean([step.decision(row).argmax() for row in VALUES[60:]] == TRUTH[60:]) > 0.9


def test_the_exported_poisson_rule_is_positive_where_the_mean_passes_a_half():
    decision = families._final_fit(families._Poisson(alpha=1), [1, 3], VALUES, TRUTH, [])
    standardised = scale(VALUES[:, [1, 3]].astype(float))
    means = PoissonRegressor(alpha=1 / 120).fit(standardised, TRUTH).predict(standardised)
    assert [decision(row)[1] for row in VALUES] == pytest.approx(means / (means + 0.5), abs=1e-3)
