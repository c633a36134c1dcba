"""Fits how a model takes its clinical columns, and keeps nothing that only a few patients share."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pfdp.io.tables import cells, privacy
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.extremes import codes_among, lie_apart, plausible_range
from pfdp.io.tables.patients import Patient
from pfdp.io.tables.table import key
from pfdp.models.patient.clinical import LEAST_SPREAD, Column, as_text, number_in, paired, values_of

#: The standard deviation of an even mix of 0 and 1. A rare category's own would magnify it many times.
_SPREAD_OF_FLAGS = 0.5
#: A patient with less than this share of the values that most have is no case to judge.
_LEAST_SHARE_FILLED = 1 / 3
#: Up to this share of a column, values that lie apart are slips. More are a second unit, or else are real.
_MOST_SLIPS = 0.2


class FittedColumns(NamedTuple):
    columns: list[Column]
    #: Why each of the others cannot be kept.
    left_out: dict[str, str]


def extreme_patients(kinds: Mapping[str, str], patients: Sequence[Patient], trusted: Collection[str]) -> dict[int, str]:
    """By their places, those with a code or a slip for a number, and why. It would stretch a model's limits.

    Raises `ValueError` for a column with too many. The `trusted` columns are passed over.
    """
    names = [name for name, kind in kinds.items() if kind == ColumnKind.NUMBER and key(name) not in trusted]
    rows = [values_of(patient.clinical, names) for patient in patients]
    problems: dict[int, str] = {}
    for place, name in enumerate(names):
        numbers = np.array([number_in(name, row[place]) for row in rows], float)
        is_known = ~np.isnan(numbers)
        is_code = np.isin(numbers, codes_among(numbers[is_known]))
        measured = np.flatnonzero(is_known & ~is_code)
        slips = measured[lie_apart(numbers[measured])]
        if len(slips) > max(_MOST_SLIPS * len(measured), 1):
            raise ValueError(
                f"in column {name!r}, many values lie far from the others, as if in another unit; "
                f"use one unit, or add --keep-extremes {name!r} if they are right"
            )
        for index in [*np.flatnonzero(is_code), *slips]:
            problems[int(index)] = (
                f"in column {name!r}, {numbers[index]:.10g} is far from the other values; check the unit, "
                f"leave the cell blank if it is not known, or add --keep-extremes {name!r} if it is right"
            )
    return problems


def fitted_columns(
    kinds: Mapping[str, str],
    patients: Sequence[Patient],
    owners: Sequence[Hashable],
    unseen: Sequence[Patient] = (),
) -> FittedColumns:
    """From `patients`, whose `owners` are equal where they are visits of one person.

    `unseen` are those of a test fold. They only show whether there are further categories, which are not kept.
    """
    names = list(kinds)
    rows = [values_of(patient.clinical, names) for patient in patients]
    unseen_rows = [values_of(patient.clinical, names) for patient in unseen]
    fitted = FittedColumns([], {})
    for place, name in enumerate(names):
        kind = ColumnKind.named(kinds[name])
        values = [row[place] for row in rows]
        if kind is ColumnKind.NUMBER:
            column = _numbers(name, values, owners)
        elif kind is ColumnKind.CATEGORY:
            column = _categories(name, values, owners, [row[place] for row in unseen_rows])
        else:
            column = _flags(name, kind, values, owners)

        if column:
            fitted.columns.append(column)
        else:
            is_text = kind is ColumnKind.CATEGORY
            fitted.left_out[name] = privacy.FEW_SHARE_ITS_VALUES if is_text else privacy.FEW_HAVE_A_VALUE
    return fitted


def least_filled(columns: Sequence[Column], patients: Sequence[Patient]) -> int:
    """How many values a patient needs. Ticks do not raise it, since there a blank is an answer."""
    asked = [column for column in columns if column.kind is not ColumnKind.TICKS]
    counts = [sum(column.is_filled(value) for column, value in paired(asked, one.clinical)) for one in patients]
    return math.ceil(_LEAST_SHARE_FILLED * np.median(counts))


def _numbers(name: str, values: Sequence[object], owners: Sequence[Hashable]) -> Column | None:
    numbers = [number_in(name, value) for value in values]
    if not privacy.can_be_averaged(numbers, owners):
        return None
    known = np.array([number for number in numbers if number is not None])
    spread = float(known.std())
    if spread <= LEAST_SPREAD:
        return None
    # All is rounded, or the limits would give away the least and the greatest value, each of which is one patient's.
    digits = _place_of_first_digit(spread)
    low, high = plausible_range(known)
    high_digits = _place_of_first_digit(float(np.ptp(known)))
    low_digits = max(high_digits, _place_of_first_digit(low)) if low > 0 else high_digits
    return Column(
        name=name,
        kind=ColumnKind.NUMBER,
        categories=[],
        usual=[round(float(known.mean()), digits + 1)],
        spread=round(spread, digits + 1),
        limits=[_rounded_down(low, low_digits), -_rounded_down(-high, high_digits)],
    )


def _place_of_first_digit(number: float) -> int:
    """As `round` counts them: 1 for 0.3, and -2 for 300."""
    return -math.floor(math.log10(number))


def _rounded_down(number: float, digits: int) -> float:
    step = 10.0**-digits
    return round(math.floor(number / step) * step, digits)


def _categories(
    name: str, values: Sequence[object], owners: Sequence[Hashable], unseen: Sequence[object]
) -> Column | None:
    meanings = [cells.meaning(as_text(value)) for value in values]
    categories = sorted(privacy.shared_values(meanings, owners))
    if not categories:
        return None
    filled = [meaning for meaning in meanings if meaning is not None]
    all_meanings = {*filled, *(cells.meaning(as_text(value)) for value in unseen)}
    return Column(
        name=name,
        kind=ColumnKind.CATEGORY,
        categories=categories,
        usual=[filled.count(category) / len(filled) for category in categories],
        spread=_SPREAD_OF_FLAGS,
        shared_by=privacy.LEAST_PATIENTS,
        has_others=bool(all_meanings - {None, *categories}),
    )


def _flags(name: str, kind: ColumnKind, values: Sequence[object], owners: Sequence[Hashable]) -> Column | None:
    unscaled = Column(name=name, kind=kind, categories=[], usual=[0.0], spread=1)
    known = [(inputs[0], owner) for value, owner in zip(values, owners, strict=True) if (inputs := unscaled.raw(value))]
    if len({owner for _, owner in known}) < privacy.LEAST_PATIENTS:
        return None
    share = float(np.mean([flag for flag, _ in known]))
    return Column(name=name, kind=kind, categories=[], usual=[share], spread=_SPREAD_OF_FLAGS)
