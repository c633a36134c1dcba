import numpy as np
from scipy.optimize import differential_evolution, rosen

from benchmarks.pages import markdown, rewrite
from pfdp.learn import political_minimize

SIZE, BUDGET = 10, 30_000
FUNCTIONS = {
    "Sphere": (100, lambda x: x @ x),
    "Rosenbrock": (10, lambda x: rosen(x + 1)),
    "Rastrigin": (5.12, lambda x: (x * x + 10 - 10 * np.cos(2 * np.pi * x)).sum()),
    "Ackley": (
        32,
        lambda x: 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(x @ x / SIZE)) - np.exp(np.cos(2 * np.pi * x).mean()),
    ),
    "Griewank": (600, lambda x: 1 + x @ x / 4000 - np.cos(x / np.sqrt(np.arange(1, SIZE + 1))).prod()),
}


def both(reach, function, seed):
    shift, bounds = np.random.default_rng(seed).uniform(-0.6, 0.6, SIZE) * reach, [(-reach, reach)] * SIZE
    ours = political_minimize(lambda x: function(x - shift), bounds, evaluations=BUDGET, seed=seed + 100)
    options = {"maxiter": BUDGET // (15 * SIZE) - 1, "tol": 0, "polish": False, "seed": seed + 100}
    return ours.fun, differential_evolution(lambda x: function(x - shift), bounds, **options).fun


def main():
    rows = [
        [name, *(f"{best:.2g}" for best in np.median([both(*problem, seed) for seed in range(9)], axis=0))]
        for name, problem in FUNCTIONS.items()
    ]
    rewrite("docs/tongue.md", "optimiser", markdown(["Function", "Political", "Differential evolution"], rows))
