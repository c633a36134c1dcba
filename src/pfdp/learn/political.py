"""The political optimiser, as the tongue paper gives it.

Candidates are (party, seat, variable): the member in seat j of each party stands in constituency j.
A candidate's fitness is the function's value, so lower is better.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import OptimizeResult

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.learn.compiling import compiled

#: A million candidates, which is more than any budget of Python calls can move.
_MOST_PARTIES = 1000


def political_minimize(
    function: Callable[[NDArray[np.float64]], float],
    bounds: ArrayLike,
    *,
    evaluations: int = 30_000,
    parties: int = 8,
    seed: int | np.random.Generator | None = 0,
) -> OptimizeResult:
    """Minimise a function within bounds, without gradients, by the political optimiser.

    Each round has a campaign, party switching, an election and parliamentary affairs. The paper has no equation for
    the last: each winner tries ``other + (2r - 1) * abs(other - itself)`` for another random winner.

    Parameters
    ----------
    function : callable
        From a float64 vector to a number. NaN counts as the worst value.
    bounds : array_like
        A finite (low, high) pair for each variable.
    evaluations : int, default 30000
        The most calls of `function`, and at least ``parties**2``.
    parties : int, default 8
        The number of parties, and of the members of each, from 2 to 1000.
    seed : int, numpy.random.Generator or None, default 0
        The source of randomness. None gives another search each time.

    Returns
    -------
    scipy.optimize.OptimizeResult
        ``x`` and ``fun`` are the best point ever seen and its value, ``nfev`` counts the calls and ``nit`` the
        rounds, and ``success`` says whether that value is finite.

    Raises
    ------
    ValueError
        If `bounds` are not finite pairs with low <= high, or `evaluations` or `parties` is out of range.
    TypeError
        If `evaluations` or `parties` is not a whole number.

    References
    ----------
    .. [1] E. A. AlQaralleh, H. Nassif and B. A. Y. Alqaralleh, "Fusion Based Tongue Color Image Analysis Model for
       Biomedical Applications", Computers, Materials & Continua, 2022. doi:10.32604/cmc.2022.024364

    Examples
    --------
    >>> from pfdp.learn import political_minimize
    >>> best = political_minimize(lambda x: ((x - 3) ** 2).sum(), [(-10, 10)] * 2, evaluations=3000)
    >>> best.x.round(2).tolist()
    [3.0, 3.0]
    """
    low, high = _checked_bounds(bounds)
    parties = arguments.whole(parties, "parties", 2, _MOST_PARTIES)
    population = parties**2
    evaluations = arguments.whole(evaluations, "evaluations", population)
    # The first candidates take one call each. So does each election, and each seat in parliament takes another.
    rounds = (evaluations - population) // (population + parties)
    random = np.random.default_rng(seed)
    objective = _Objective(function, low)

    candidates = random.uniform(low, high, (parties, parties, len(low)))
    fitness = objective(candidates)
    previous = candidates.copy()
    previous_fitness = fitness.copy()
    indices = np.arange(parties)
    for done in range(rounds):
        leaders = candidates[indices, fitness.argmin(axis=1)]
        winners = candidates[fitness.argmin(axis=0), indices]
        improved = fitness <= previous_fitness
        moved = _campaign(candidates, previous, improved, leaders, winners, low, high, random)
        previous = candidates
        previous_fitness = fitness
        candidates = moved

        switching_rate = 1 - done / rounds
        _switch_parties(candidates, previous, previous_fitness, switching_rate, random)
        fitness = objective(candidates)  # the election
        _hold_parliament(candidates, fitness, objective, low, high, random)

    return OptimizeResult(
        x=objective.best_point,
        fun=objective.best_value,
        nfev=objective.calls,
        nit=rounds,
        success=bool(np.isfinite(objective.best_value)),
    )


def _checked_bounds(bounds: ArrayLike) -> tuple[Array, Array]:
    limits = np.array(bounds, float)
    are_pairs = limits.shape[1:] == (2,) and limits.size > 0
    if not (are_pairs and np.isfinite(limits).all() and (limits[:, 0] <= limits[:, 1]).all()):
        raise ValueError("bounds must hold a finite (low, high) pair for each variable, with low <= high")
    return limits[:, 0].copy(), limits[:, 1].copy()


class _Objective:
    """The function on many points at once. It counts the calls, and keeps the best point."""

    def __init__(self, function: Callable[[Array], float], fallback: Array) -> None:
        self.function = function
        self.calls = 0
        self.best_point = fallback
        self.best_value = np.inf

    def __call__(self, candidates: Array) -> Array:
        points = candidates.reshape(-1, candidates.shape[-1])
        values = np.array([float(self.function(point.copy())) for point in points])
        values[np.isnan(values)] = np.inf
        self.calls += len(values)
        best = values.argmin()
        if values[best] < self.best_value:
            self.best_point = points[best].copy()
            self.best_value = float(values[best])
        return values.reshape(candidates.shape[:-1])


def _hold_parliament(
    candidates: Array, fitness: Array, objective: _Objective, low: Array, high: Array, random: np.random.Generator
) -> None:
    """Parliamentary affairs: each constituency's winner tries a proposal, and keeps it if it is better."""
    seats = np.arange(len(candidates))
    winning_parties = fitness.argmin(axis=0)
    proposals = _proposals(candidates[winning_parties, seats], low, high, random)
    values = objective(proposals)
    better = values < fitness[winning_parties, seats]
    candidates[winning_parties[better], seats[better]] = proposals[better]
    fitness[winning_parties[better], seats[better]] = values[better]


@compiled()
def _step(now: float, previous: float, guide: float, improved: bool, draw: float) -> float:
    """Equations 27 (after a gain) and 28 (after a loss), by where `guide` lies from the last two positions.

    `draw` is the paper's r, uniform from 0 to 1.
    """
    either_way = 2 * draw - 1
    guide_is_ahead = previous <= now <= guide or previous >= now >= guide
    if guide_is_ahead:
        if improved:
            return guide + draw * (guide - now)
        return guide + either_way * abs(guide - now)
    guide_was_passed = previous <= guide <= now or previous >= guide >= now
    if guide_was_passed:
        if improved:
            return guide + either_way * abs(guide - now)
        return previous + draw * (now - previous)
    return guide + either_way * abs(guide - previous)


@compiled()
def _campaign(
    candidates: Array,
    previous: Array,
    improved: Array,
    leaders: Array,
    winners: Array,
    low: Array,
    high: Array,
    random: np.random.Generator,
) -> Array:
    """Each candidate moves by its party's leader, and then by its constituency's winner."""
    moved = np.empty_like(candidates)
    for party, seat in np.ndindex(improved.shape):
        gained = bool(improved[party, seat])
        for variable in range(len(low)):
            before = previous[party, seat, variable]
            value = candidates[party, seat, variable]
            value = _step(value, before, leaders[party, variable], gained, random.random())
            value = _step(value, before, winners[seat, variable], gained, random.random())
            moved[party, seat, variable] = min(max(value, low[variable]), high[variable])
    return moved


@compiled()
def _switch_parties(
    candidates: Array, previous: Array, fitness: Array, rate: float, random: np.random.Generator
) -> None:
    """With a probability of `rate`, a candidate swaps with the weakest of another party. Each keeps its own past."""
    parties = len(candidates)
    for party, seat in np.ndindex(fitness.shape):
        if random.random() < rate:
            other = (party + random.integers(1, parties)) % parties
            weakest = fitness[other].argmax()
            fitness[party, seat], fitness[other, weakest] = fitness[other, weakest], fitness[party, seat]
            _swap(candidates[party, seat], candidates[other, weakest])
            _swap(previous[party, seat], previous[other, weakest])


@compiled()
def _swap(first: Array, second: Array) -> None:
    for index in range(len(first)):
        first[index], second[index] = second[index], first[index]


@compiled()
def _proposals(winners: Array, low: Array, high: Array, random: np.random.Generator) -> Array:
    """For each winner, a position around another winner's."""
    proposals = np.empty_like(winners)
    seats = len(winners)
    for seat in range(seats):
        other = winners[(seat + random.integers(1, seats)) % seats]
        for variable in range(len(low)):
            distance = abs(other[variable] - winners[seat, variable])
            value = other[variable] + (2 * random.random() - 1) * distance
            proposals[seat, variable] = min(max(value, low[variable]), high[variable])
    return proposals
