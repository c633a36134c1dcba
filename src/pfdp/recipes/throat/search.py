"""The greedy searches that choose a few templates among thousands, in Numba."""

import math

import numpy as np

from pfdp.array_types import Array
from pfdp.learn.compiling import compiled

_compiled = compiled(fastmath={"reassoc"})


@_compiled
def _products(columns: Array, vector: Array) -> Array:
    out = np.empty(len(columns))
    for index in range(len(columns)):
        total = 0.0
        for row in range(len(vector)):
            total += columns[index, row] * vector[row]
        out[index] = total
    return out


@_compiled
def select_by_ridge(columns: Array, target: Array, count: int, penalty: float) -> Array:
    """The indices of `count` columns, each the one that lowers the ridge error most, given those before it.

    `columns` is (candidates, rows). One Cholesky row is added a step, so a step reads the data once.
    """
    agreement = _products(columns, target)
    length = np.full(len(columns), penalty)
    for index in range(len(columns)):
        length[index] += _products(columns[index : index + 1], columns[index].astype(np.float64))[0]
    factors = np.empty((count, len(columns)))
    chosen = np.empty(count, np.int64)
    for step in range(count):
        gain = agreement**2 / length
        gain[chosen[:step]] = -1
        best = gain.argmax()
        chosen[step] = best
        overlap = _products(columns, columns[best].astype(np.float64))
        for earlier in range(step):
            overlap -= factors[earlier] * factors[earlier, best]
        root = math.sqrt(length[best])
        factors[step] = overlap / root
        agreement -= factors[step] * (agreement[best] / root)
        length = np.maximum(length - factors[step] ** 2, penalty)
    return chosen


@_compiled
def best_threshold(levels: Array, gains: Array, taken: Array) -> tuple[int, int]:
    """The candidate not yet `taken`, and the least level, whose rows have the highest total gain."""
    best, answer = -np.inf, (0, 1)
    totals = np.empty(int(levels.max()) + 1)
    for index in range(len(levels)):
        if taken[index]:
            continue
        totals[:] = 0
        for row in range(len(gains)):
            totals[levels[index, row]] += gains[row]
        total = 0.0
        for level in range(len(totals) - 1, 0, -1):
            total += totals[level]
            if total > best + 1e-12:
                best, answer = total, (index, level)
    return answer
