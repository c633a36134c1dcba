"""Tells from a column's cells whether it can be clinical data."""

import re
from collections.abc import Collection, Sequence
from enum import Enum

import numpy as np

from pfdp.array_types import Array
from pfdp.io.tables import cells, privacy
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.dates import are_dates
from pfdp.io.tables.identifiers import is_repeating_identifier
from pfdp.io.tables.table import key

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
#: The middle half of serial numbers fills half of their range, and that of measurements less than this.
_MOST_MIDDLE_SHARE = 0.38
#: Numbers of one length may be codes from the first of these on, as red cells in a microlitre are not.
#: From the second on they are codes, unless all are round.
_LEAST_CODE = 10**6
_LEAST_SURE_CODE = 10**8
_ROUND = 100
#: Serial numbers repeat this many times less often than measurements would.
_REPEAT_SHORTFALL = 6

_TITLE_OF_ID = re.compile(r"(.*[ _./-])?(id|uuid)|unnamed.*")
_TITLE_OF_NAME = re.compile(r"(.*/)?(first|last|full|family|given|sur|fore|patient)?[ _.-]?name")
_TITLE_OF_COUNTER = re.compile(r"_?(visit|case|record|row|sample|serial|index|number|no|nr|#)[ _.-]?(no|nr|number)?\.?")
#: Up to 18 digits fit an int64.
_WHOLE_NUMBER = re.compile(r"\d{1,18}")


class Exclusion(Enum):
    """Why a column is not clinical data. Each value is the wording for a person."""

    PER_FRAME = "it changes from frame to frame"
    PER_ROW = "it differs between a patient's rows; if those are visits, --visit names the column that tells them apart"
    CONSTANT = "it is the same for every patient"
    DATES = "it is dates"
    IDENTIFIER = "it identifies rows"
    FREE_TEXT = "it is free text"
    NAMES = "its values may name people; if they are categories, list it in --columns"
    FEW_BEARERS = "it may hold one person's note on several rows; if its values are categories, list it in --columns"
    PRIVATE = privacy.FEW_SHARE_ITS_VALUES
    #: The user has to settle this one.
    UNCLEAR = "may be a measurement or an identifier"


def exclusion_of(name: str, texts: Sequence[str], cases: Collection[list[int]]) -> Exclusion | None:
    """None for a column that can be clinical data. `cases` holds the rows of each patient, or of each visit."""
    kind = cells.kind_of(texts)
    meanings = [cells.meaning(text, kind) for text in texts]
    filled_rows = [[row for row in rows if meanings[row] is not None] for rows in cases]
    if _changes_with_the_frame(meanings, filled_rows):
        return Exclusion.IDENTIFIER if is_title_of_identifier(name) else Exclusion.PER_FRAME

    first_rows = [rows[0] for rows in filled_rows if rows]
    values = [cells.plain_number(key(texts[row])) for row in first_rows]
    distinct = len({meanings[row] for row in first_rows})
    some_are_unticked = kind is ColumnKind.TICKS and len(values) < len(cases)
    if distinct < 2 and not some_are_unticked:
        return Exclusion.CONSTANT
    if are_dates(name, values):
        return Exclusion.DATES
    if is_title_of_identifier(name):
        return Exclusion.IDENTIFIER

    if distinct >= max(_DISTINCT_SHARE * len(cases), _FEW_VALUES):
        return _exclusion_of_numbers(name, values) if kind is ColumnKind.NUMBER else Exclusion.IDENTIFIER
    most_categories = min(MAX_CATEGORIES, max(len(cases) / 2, _FEW_VALUES))
    if kind is ColumnKind.CATEGORY and distinct > most_categories:
        return Exclusion.FREE_TEXT
    if len(cases) == len(texts) and may_name_people(texts):  # no column says which rows are one person's
        return Exclusion.NAMES
    return None


def is_title_of_identifier(name: str) -> bool:
    return bool(_TITLE_OF_ID.fullmatch(name) or _TITLE_OF_NAME.fullmatch(name))


def may_name_people(texts: Sequence[str]) -> bool:
    """Whether it is many different words, in a few rows each. A name is private however many rows its bearer has."""
    return cells.kind_of(texts) is ColumnKind.CATEGORY and is_repeating_identifier(texts, None, named_so=False)


def _changes_with_the_frame(meanings: Sequence[str | None], filled_rows: Sequence[list[int]]) -> bool:
    """For most of the patients who have several values, and for more than one. Fewer are slips, to be reported."""
    with_several = [rows for rows in filled_rows if len(rows) > 1]
    changing = sum(len({meanings[row] for row in rows}) > 1 for rows in with_several)
    return changing > max(len(with_several) / 2, 1)


def _exclusion_of_numbers(name: str, values: Sequence[str]) -> Exclusion | None:
    """For numbers that differ for nearly every patient, as both a fine measurement and a serial number do."""
    if not all(_WHOLE_NUMBER.fullmatch(value) for value in values):
        return None
    numbers = np.array(values, np.int64)
    steps = np.diff(numbers)
    is_padded = any(len(value) > 1 and value.startswith("0") for value in values)
    if is_padded or _TITLE_OF_COUNTER.fullmatch(name) or np.mean(abs(steps) == 1) > _COUNTING_SHARE:
        return Exclusion.IDENTIFIER
    if np.gcd.reduce(numbers) % _ROUND == 0:
        return None
    if _repeat_too_seldom(numbers):
        return Exclusion.IDENTIFIER
    if len(numbers) >= _LEAST_RISING_RUN and np.mean(steps > 0) > _RISING_SHARE:
        # The table is sorted by them, as it may be by a measurement.
        is_bunched = _middle_half(numbers) < _MOST_MIDDLE_SHARE * np.ptp(numbers)
        return Exclusion.UNCLEAR if is_bunched else Exclusion.IDENTIFIER

    least, most = int(numbers.min()), int(numbers.max())
    if least < _LEAST_CODE or len(str(least)) != len(str(most)):
        return None
    return Exclusion.IDENTIFIER if least >= _LEAST_SURE_CODE else Exclusion.UNCLEAR


def _middle_half(numbers: Array) -> float:
    return float(np.percentile(numbers, 75) - np.percentile(numbers, 25))


def _repeat_too_seldom(numbers: Array) -> bool:
    """As with birthdays, n measurements among m possible values repeat about n * n / (2 * m) times."""
    possible_values = 2 * _middle_half(numbers) + 1
    expected_repeats = len(numbers) ** 2 / (2 * possible_values)
    repeats = len(numbers) - len(set(numbers))
    return bool(expected_repeats > _REPEAT_SHORTFALL * (repeats + 1))
