"""Which numbers lie too far from the rest of their column to be measurements of the same thing."""

import re

import numpy as np

from pfdp.array_types import Array

# The counts and factors below were set by trial.
#: What data managers write for "not known": 99, -9, -999, 999.9, 888, -77 and so on.
_CODE = re.compile(r"-?(9{2,}|9{3,}\d|8{2,}|7{2,})(\.9+)?|-[1-9]")
#: In a column of 0 and 1, these mean "not known" too.
_CODES_AMONG_FLAGS = (8, 9)
#: A column with up to this many different values is a scale with steps, and one with more is a measurement.
_MOST_STEPS = 5
#: With this many of -1 to -9 in a column, they are values.
_LEAST_SMALL_NEGATIVES = 4

#: A column with a long tail, such as days of illness, may reach this multiple of its largest known value.
_LONGEST_TAIL = 3
#: A column stays clear of 0 if its least value is this many of its finest steps, and this share of its range.
_STEPS_FROM_ZERO = 10
_SHARE_FROM_ZERO = 0.05

#: A gap sets values apart when it is this many times as wide as the bulk of the column, and they are at least twice
#: or at most half as large. Fahrenheit beside Celsius is both; a fever among normal temperatures is not.
_GAP_IN_WIDTHS = 4
_LEAST_FACTOR = 2
#: Fewer different values than this have no width to speak of.
_LEAST_VALUES = 4
#: The width of the bulk is taken without this share at its far end, which may have extremes of its own.
_FAR_END = 0.1


def plausible_range(numbers: Array) -> tuple[float, float]:
    """The range of some measurements, widened each way by its own width. It is not below 0 unless they are."""
    distinct = np.unique(numbers)
    least, most = float(distinct[0]), float(distinct[-1])
    width = most - least
    low, high = least - width, most + width
    if least < 0:
        return low, high
    if len(distinct) > _MOST_STEPS:
        median = float(np.median(numbers))
        tail = most / median if most < _LONGEST_TAIL * median else _LONGEST_TAIL
        high = max(high, most * tail)
        if least >= max(_STEPS_FROM_ZERO * np.diff(distinct).min(), _SHARE_FROM_ZERO * width):
            low = max(low, least / _LONGEST_TAIL)  # or 7.4 thousand cells would pass among counts from 4,000
    return max(low, 0), high


def codes_among(numbers: Array) -> list[float]:
    """Those that stand for "not known". One that looks so must also be no measurement: 99 may be a saturation."""
    distinct = np.unique(numbers)
    suspects = [float(number) for number in distinct if _CODE.fullmatch(f"{number:.15g}")]
    small_negatives = [number for number in suspects if -9 <= number < 0]
    if len(small_negatives) >= _LEAST_SMALL_NEGATIVES:
        suspects = [number for number in suspects if number not in small_negatives]
    others = np.setdiff1d(distinct, suspects)
    if set(others) - set(_CODES_AMONG_FLAGS) == {0, 1}:
        suspects += [float(number) for number in others[2:]]
        others = others[:2]
    if len(others) < 2:
        return []
    width = others[-1] - others[0]
    low, high = others[0] - width, others[-1] + width
    if len(others) > _MOST_STEPS and others[0] >= 0:
        low = max(low, 0)
    return sorted(number for number in suspects if not low <= number <= high)


def lie_apart(numbers: Array) -> Array:
    """For each number, whether it seems a slip of the keys or in another unit."""
    ascending = np.sort(numbers)
    above = numbers >= _first_beyond_a_gap(ascending)
    below = -numbers >= _first_beyond_a_gap(-ascending[::-1])
    return np.asarray(above | below)


def _first_beyond_a_gap(ascending: Array) -> float:
    """The least of the numbers that a wide gap parts from the greater half of them, or infinity."""
    values_so_far = np.cumsum(np.diff(ascending, prepend=-np.inf) > 0)
    for place in range(max((len(ascending) + 1) // 2, 1), len(ascending)):
        far_end = int(_FAR_END * place)
        last, following = float(ascending[place - 1]), float(ascending[place])
        if following - last <= _GAP_IN_WIDTHS * (last - ascending[far_end]):
            continue
        has_width = values_so_far[place - 1] - values_so_far[far_end] + 1 >= _LEAST_VALUES
        if has_width and _differ_in_scale(last, following) and not _is_tail(ascending[:place], ascending[place:]):
            return following
    return np.inf


def _differ_in_scale(first: float, second: float) -> bool:
    smaller, larger = sorted([abs(first), abs(second)])
    return first * second <= 0 or larger >= _LEAST_FACTOR * smaller


def _is_tail(bulk: Array, rest: Array) -> bool:
    """Laboratory values spread by factors, where slips are few and values in a second unit lie close together."""
    if bulk[0] < 0:
        return False
    lower_quartile, upper_quartile = np.quantile(rest, [0.25, 0.75])
    if len(rest) > _LEAST_VALUES and upper_quartile > _LEAST_FACTOR * lower_quartile:
        return True
    # If the bulk reaches 10 times its median, 100 times further is no slip.
    return bool(rest[0] * np.median(bulk) ** 2 <= bulk[-1] ** 3)
