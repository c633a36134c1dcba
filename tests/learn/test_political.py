import numpy as np
import pytest

from pfdp.learn import political, political_minimize

SHIFT = np.linspace(-3, 4, 6)


def test_finds_a_shifted_minimum_within_its_budget_and_bounds():
    seen = []

    def bowl(x):
        seen.append(x)
        return np.nan if x[0] > 4 else ((x - SHIFT) ** 2).sum()

    found = political_minimize(bowl, [(-5, 5)] * 5 + [(-5, 3)], evaluations=12_000)
    assert found.x == pytest.approx([*SHIFT[:5], 3], abs=1e-3)
    assert 11_900 < found.nfev == len(seen) <= 12_000
    assert (np.min(seen), np.max(seen, axis=0)[5]) == (-5, 3)
    again, other = (political_minimize(bowl, [(-5, 5)] * 6, evaluations=300, seed=seed).fun for seed in (1, 2))
    assert again == political_minimize(bowl, [(-5, 5)] * 6, evaluations=300, seed=1).fun != other


@pytest.mark.parametrize(
    ("was", "now", "model", "after_a_gain", "after_a_loss"),
    [(0, 2, 6, 9, 8), (0, 6, 2, 4, 4.5), (2, 6, 0, 1, 1), (6, 2, 0, -1.5, 1)],
)
def test_equations_27_and_28_with_r_of_three_quarters(was, now, model, after_a_gain, after_a_loss):
    assert [political._step(now, was, model, gain, 0.75) for gain in (True, False)] == [after_a_gain, after_a_loss]


def test_switching_keeps_each_candidate_with_its_past():
    fitness = np.arange(9.0).reshape(3, 3)
    people, before = fitness[..., None] + 10, fitness[..., None] + 20
    political._switch_parties(people, before, fitness, 1.0, np.random.default_rng(0))
    assert sorted(fitness.flat) == list(range(9)) != list(fitness.flat)
    assert (people[..., 0] - 10 == fitness).all()
    assert (before[..., 0] - 20 == fitness).all()


@pytest.mark.parametrize("bounds", [[], [(1, 0)], [(0, np.inf)], [0, 1]])
def test_bad_bounds(bounds):
    with pytest.raises(ValueError, match="finite"):
        political_minimize(sum, bounds)
