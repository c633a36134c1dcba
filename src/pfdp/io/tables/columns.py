"""Tells from a column's cells whether it can be clinical data."""

import re
from collections.abc import Collection, Sequence
from enum import Enum

import numpy as np

from pfdp.array_types import Array
from pfdp.io.tables import cells
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.table import Table, key

#: Each category is an input of the model, and more than this would each have too few patients to learn from.
MAX_CATEGORIES = 50
#: In a small table, this few different values say nothing about what a column is.
_FEW_VALUES = 5

# The shares and counts below were set by trial.
#: The share of patients who must have a value of their own, for a column to tell them apart.
_DISTINCT_SHARE = 0.9
#: The share of steps that must be 1, for numbers to be a count with gaps.
_COUNTING_SHARE = 0.8
#: The share of steps that must rise, and how many numbers that takes to be no accident.
_RISING_SHARE = 0.95
_LEAST_RISING_RUN = 40
#: Numbers from here on that all have one length are codes.
_LEAST_CODE = 10**6
#: Serial numbers repeat this many times less often than measurements would.
_REPEAT_SHORTFALL = 6

_NAME_OF_ID = re.compile(r".*[ _.-](id|uuid)|id|uuid|unnamed.*")
_NAME_OF_COUNTER = re.compile(r"(visit|case|record|row|sample|serial|index|number|no|nr|#)[ _.-]?(no|nr|number)?\.?")
#: Up to 18 digits fit an int64.
_WHOLE_NUMBER = re.compile(r"\d{1,18}")
_DATE = re.compile(
    r"""
      \d{1,4} ([-/.]) \d{1,2} \1 \d{1,4} \b.*  # 2024-03-01, perhaps with a time
    | \d{1,2} [- ] [a-z]{3,9} [- ] \d{2,4}     # 1-mar-24
    | [a-z]{3,9} [ ] \d{1,2} ,? [ ] \d{4}      # march 1, 2024
    """,
    re.VERBOSE,
)


class Exclusion(Enum):
    """Why a column is not clinical data. Each value is the wording for a person."""

    PER_FRAME = "it changes from frame to frame"
    CONSTANT = "it is the same for every patient"
    DATES = "it is dates"
    IDENTIFIER = "it identifies rows"
    FREE_TEXT = "it is free text"


def exclusion_of(table: Table, name: str, patients: Collection[list[int]]) -> Exclusion | None:
    """None for a column that can be clinical data. `patients` holds the rows of each."""
    texts = table.column(name)
    kind = cells.kind_of(texts)
    meanings = [cells.meaning(text, kind) for text in texts]
    filled_rows = [[row for row in rows if meanings[row] is not None] for rows in patients]
    if _changes_with_the_frame(meanings, filled_rows):
        return Exclusion.PER_FRAME

    first_rows = [rows[0] for rows in filled_rows if rows]
    values = [cells.plain_number(key(texts[row])) for row in first_rows]
    distinct = len({meanings[row] for row in first_rows})
    some_are_unticked = kind is ColumnKind.TICKS and len(values) < len(patients)
    if distinct < 2 and not some_are_unticked:
        return Exclusion.CONSTANT
    if sum(bool(_DATE.fullmatch(value)) for value in values) > len(values) / 2:
        return Exclusion.DATES

    tells_patients_apart = distinct >= max(_DISTINCT_SHARE * len(patients), _FEW_VALUES)
    if _NAME_OF_ID.fullmatch(name) or (tells_patients_apart and not _is_measurement(name, kind, values)):
        return Exclusion.IDENTIFIER

    most_categories = min(MAX_CATEGORIES, max(len(patients) / 2, _FEW_VALUES))
    if kind is ColumnKind.CATEGORY and distinct > most_categories:
        return Exclusion.FREE_TEXT
    return None


def _changes_with_the_frame(meanings: Sequence[str | None], filled_rows: Sequence[list[int]]) -> bool:
    """For most of the patients who have several values, and for more than one. Fewer are slips, to be reported."""
    with_several = [rows for rows in filled_rows if len(rows) > 1]
    changing = sum(len({meanings[row] for row in rows}) > 1 for rows in with_several)
    return changing > max(len(with_several) / 2, 1)


def _is_measurement(name: str, kind: ColumnKind, values: Sequence[str]) -> bool:
    """A fine measurement differs for nearly every patient, as a serial number does."""
    if kind is not ColumnKind.NUMBER or _NAME_OF_COUNTER.fullmatch(name):
        return False
    if not all(_WHOLE_NUMBER.fullmatch(value) for value in values):
        return True
    numbers = np.array(values, np.int64)
    return not (_count_up(numbers) or _are_long_codes(numbers) or _repeat_too_seldom(numbers))


def _count_up(numbers: Array) -> bool:
    steps = np.diff(numbers)
    if np.mean(steps == 1) > _COUNTING_SHARE:
        return True
    return len(numbers) >= _LEAST_RISING_RUN and bool(np.mean(steps > 0) > _RISING_SHARE)


def _are_long_codes(numbers: Array) -> bool:
    least, most = int(numbers.min()), int(numbers.max())
    return least >= _LEAST_CODE and len(str(least)) == len(str(most))


def _repeat_too_seldom(numbers: Array) -> bool:
    """As with birthdays, n measurements among m possible values repeat about n * n / (2 * m) times."""
    interquartile_range = np.percentile(numbers, 75) - np.percentile(numbers, 25)
    possible_values = 2 * interquartile_range + 1
    expected_repeats = len(numbers) ** 2 / (2 * possible_values)
    repeats = len(numbers) - len(set(numbers))
    return bool(expected_repeats > _REPEAT_SHORTFALL * (repeats + 1))
