import numpy as np

from pfdp.recipes.throat import search


def test_ridge_selection_equals_trying_every_column():
    random = np.random.default_rng(0)
    columns, target, chosen = random.normal(size=(30, 40)).astype(np.float32), random.normal(size=40), []

    def error(rows):
        kept = columns[rows].astype(float)
        return -target @ kept.T @ np.linalg.solve(kept @ kept.T + 5 * np.eye(len(rows)), kept @ target)

    for _ in range(8):
        chosen.append(min(set(range(30)) - set(chosen), key=lambda one: error([*chosen, one])))
    assert search.select_by_ridge(columns, target, 8, 5.0).tolist() == chosen


def test_the_best_threshold():
    levels, gains = np.uint8([[3, 3, 3, 3], [1, 2, 4, 5], [0, 1, 0, 1]]), np.array([-1.0, -1, 1, 2])
    assert search.best_threshold(levels, gains, np.array([False, False, False])) == (1, 4)
    assert search.best_threshold(levels, gains, np.array([False, True, False])) == (0, 3)
