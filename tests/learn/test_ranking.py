import numpy as np
import pytest

from pfdp.learn import ranking


def test_rankings():
    random = np.random.default_rng(0)
    truth = np.arange(64) % 2
    values = np.column_stack([np.zeros(64), truth + random.random(64) / 9, np.arange(64)])
    assert ranking.by_entropy(values)[[0, 2]] == pytest.approx([0, np.log(16)])
    assert ranking.by_three_tests(values, truth).argmax() == 1
