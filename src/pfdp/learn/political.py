"""The political optimiser (Askari et al. 2020), as the tongue paper gives it."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult

from pfdp import arguments
from pfdp.array_types import Array

_compiled = numba.njit(cache=True, nogil=True)


def political_minimize(
    function: Callable[[Array], float],
    bounds: ArrayLike,
    *,
    evaluations: int = 30_000,
    parties: int = 8,
    seed: int | np.random.Generator | None = 0,
) -> Any:
    """Minimise `function` within `bounds`, a (low, high) pair for each variable, in at most `evaluations` calls.

    There are `parties` squared candidates. NaN counts as the worst value. Gives SciPy's `OptimizeResult`,
    with the best `x` and `fun` ever seen, `nfev` and `nit`.
    """
    limits = np.array(bounds, float)
    if limits.shape[1:] != (2,) or not limits.size or not np.isfinite(limits).all() or (np.diff(limits) < 0).any():
        raise ValueError("bounds must hold a finite (low, high) pair for each variable, with low <= high")
    low, high = np.ascontiguousarray(limits.T)
    n = arguments.whole(parties, "parties", 2, 1000)
    rounds = (arguments.whole(evaluations, "evaluations", n * n) - n * n) // (n * n + n)
    random, best = np.random.default_rng(seed), OptimizeResult(x=low, fun=np.inf, nfev=0, nit=rounds)

    def poll(candidates: Array) -> Array:
        values = np.array([float(function(one.copy())) for one in candidates.reshape(-1, len(low))])
        values[np.isnan(values)] = np.inf
        best.nfev += len(values)
        if values.min() < best.fun:
            best.update(x=candidates.reshape(-1, len(low))[values.argmin()].copy(), fun=float(values.min()))
        return values.reshape(candidates.shape[:-1])

    # Party formation: member j of party i stands in constituency j.
    people = random.uniform(low, high, (n, n, len(low)))
    fitness, seats = poll(people), np.arange(n)
    before, fitness_before = people.copy(), fitness.copy()
    for done in range(rounds):
        leaders, winners = people[seats, fitness.argmin(axis=1)], people[fitness.argmin(axis=0), seats]
        moved = _campaign(people, before, fitness <= fitness_before, leaders, winners, low, high, random)
        before, fitness_before, people = people, fitness, moved
        _switch_parties(people, before, fitness_before, 1 - done / rounds, random)
        fitness = poll(people)  # the election
        elected = fitness.argmin(axis=0), seats
        proposals = _debate(people[elected], low, high, random)
        values = poll(proposals)
        better = values < fitness[elected]
        people[elected[0][better], seats[better]] = proposals[better]
        fitness[elected[0][better], seats[better]] = values[better]
    best.success = bool(np.isfinite(best.fun))
    return best


@_compiled
def _step(now: float, was: float, model: float, improved: bool, chance: float) -> float:
    """Equations 27 (after a gain) and 28 (after a loss), by where `model` lies from the last two positions."""
    if was <= now <= model or was >= now >= model:
        return model + (chance * (model - now) if improved else (2 * chance - 1) * abs(model - now))
    if was <= model <= now or was >= model >= now:
        return model + (2 * chance - 1) * abs(model - now) if improved else was + chance * (now - was)
    return model + (2 * chance - 1) * abs(model - was)


@_compiled
def _campaign(
    people: Array,
    before: Array,
    improved: Array,
    leaders: Array,
    winners: Array,
    low: Array,
    high: Array,
    random: np.random.Generator,
) -> Array:
    """Each candidate moves by its party's leader, and then by its constituency's winner."""
    moved = np.empty_like(people)
    for party, seat in np.ndindex(improved.shape):
        for at in range(len(low)):
            was, gained = before[party, seat, at], bool(improved[party, seat])
            value = _step(people[party, seat, at], was, leaders[party, at], gained, random.random())
            value = _step(value, was, winners[seat, at], gained, random.random())
            moved[party, seat, at] = min(max(value, low[at]), high[at])
    return moved


@_compiled
def _switch_parties(people: Array, before: Array, fitness: Array, rate: float, random: np.random.Generator) -> None:
    """With a chance of `rate`, a candidate swaps with the weakest of another party. Each keeps its own past."""
    n = len(people)
    for party, seat in np.ndindex(fitness.shape):
        if random.random() < rate:
            other = (party + random.integers(1, n)) % n
            weakest = fitness[other].argmax()
            fitness[party, seat], fitness[other, weakest] = fitness[other, weakest], fitness[party, seat]
            for table in (people, before):
                for at in range(table.shape[2]):
                    table[party, seat, at], table[other, weakest, at] = (
                        table[other, weakest, at],
                        table[party, seat, at],
                    )


@_compiled
def _debate(winners: Array, low: Array, high: Array, random: np.random.Generator) -> Array:
    """Parliamentary affairs: each winner tries a position around another winner's."""
    proposals = np.empty_like(winners)
    for seat in range(len(winners)):
        other = winners[(seat + random.integers(1, len(winners))) % len(winners)]
        for at in range(len(low)):
            value = other[at] + (2 * random.random() - 1) * abs(other[at] - winners[seat, at])
            proposals[seat, at] = min(max(value, low[at]), high[at])
    return proposals
