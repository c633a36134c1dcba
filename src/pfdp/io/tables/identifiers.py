"""Tells from its values whether a column is an identifier that repeats, as a patient's is over several rows."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

from pfdp.io.images.folders import natural_order
from pfdp.io.tables.cells import MISSING, plain_number
from pfdp.io.tables.table import key

#: Fewer different words than this are categories, such as views or wards.
MANY_WORDS = 10
#: Codes and numbers are seldom categories, so half as many suffice.
MANY_CODES = 5
#: In a table too small for that, an identifier's values have up to this many rows each.
FEW_ROWS_EACH = 3
#: Few categories have as few rows each as this, on average.
_USUAL_ROWS_EACH = 6
#: A value that fills more of a column is a category or a default. No patient is so much of a study.
_MOST_ROWS_OF_ONE_VALUE = 0.4
#: The share of repeats that must follow their like at once, for rows to be listed patient by patient.
_ADJACENT_SHARE = 0.8
#: A column with a greater share of decimals or dates among its values is no identifier.
_MOST_QUANTITIES = 0.2
#: How many times more often than by chance a thing must happen, and at least how often, to be no accident.
_BEYOND_CHANCE = 3
#: Ages, scores and vital signs lie below this, so numbers from here on may be serial numbers.
_LEAST_SERIAL_NUMBER = 100
#: Numbers from here on may be codes.
_LEAST_CODE = 1000
#: A gapless range is no accident if measurements would leave this many gaps in it.
_EXPECTED_GAPS = 2
#: Something with a lower probability than this is no accident.
_UNLIKELY = 0.002

_WHOLE_NUMBER = re.compile(r"\d{1,18}")
#: A number with decimals, a sign or a bound, and perhaps a unit; a date or a time.
_QUANTITY = re.compile(
    r"""
      [<>=~+-]* \s? \d+ ([.,]\d+)+ (\s?[^\d\s]{1,7})? | [<>=~+-]+ \s? \d+ (\s?[^\d\s]{1,7})?
    | \d{1,4} (?P<mark>[-/.]) \d{1,2} (?P=mark) \d{1,4} (\D.*)?
    | \d{1,2} [- ] [a-z]{3,9} [- ] \d{2,4} | [a-z]{3,9} [ ] \d{1,2} ,? [ ] \d{4}
    | \d{1,2} : \d{2} .*
    """,
    re.VERBOSE,
)
#: "12a" may be a code or have a unit, and "2-29" may be a code or a range.
_QUANTITY_OR_CODE = re.compile(r"\d+(\s?[^\d\s]{1,7})?|[1-9]?\d{1,2}\s?[-/]\s?[1-9]\d{0,2}")
#: "10.0.0.1" and DICOM's UIDs would otherwise pass for numbers with separators.
_DOTTED_CODE = re.compile(r"\d+(\.\d+){3,}")


def is_repeating_identifier(cells: Sequence[str], labels: Sequence[str | None] | None, *, named_so: bool) -> bool:
    """`named_so` says that the column's name is that of an identifier, which spares it most of the tests."""
    plain = {cell: plain_number(key(cell)) for cell in set(cells)}
    rows = [row for row, cell in enumerate(cells) if plain[cell] not in MISSING]
    values = [plain[cells[row]] for row in rows]
    counts = Counter(values)
    if not 1 < len(counts) < len(values):
        return False
    given_labels = [labels[row] for row in rows] if labels else None
    if named_so:
        return has_many_values(values) and not (given_labels and mirrors(values, given_labels))

    if len(values) <= len(cells) / 2 or max(counts.values()) > _MOST_ROWS_OF_ONE_VALUE * len(values):
        return False
    if given_labels and mirrors(values, given_labels):
        return False
    quantities = sum(bool(_QUANTITY.fullmatch(value)) and not _DOTTED_CODE.fullmatch(value) for value in counts)
    if quantities > len(counts) * _MOST_QUANTITIES:
        return False
    if _are_plainly_patients(values, counts):
        return True
    if given_labels and not _labels_go_together(values, given_labels):
        return False
    are_many = len(counts) >= MANY_CODES and _grow_with_the_table(counts)
    if are_many and (_come_in_runs(values, counts) or (given_labels and _neighbours_differ(values, given_labels))):
        return True
    return _has_values_of_an_identifier(values, counts)


def has_many_values(values: Sequence[str]) -> bool:
    """Whether there are enough different ones to be patients."""
    distinct = len(set(values))
    return distinct >= MANY_CODES or distinct >= max(len(values) / FEW_ROWS_EACH, 2)


def are_codes(names: Iterable[str]) -> bool:
    return all(any(character.isdigit() for character in name) for name in names)


def mirrors(values: Sequence[str], labels: Sequence[str | None]) -> bool:
    """Whether the values are the classes under other names. Two or three rows may be so by accident."""
    pairs = set(zip(values, labels, strict=True))
    return len(values) > FEW_ROWS_EACH and len(pairs) == len(set(values)) == len(set(labels))


def _are_plainly_patients(values: Sequence[str], counts: Counter[str]) -> bool:
    """Many codes, names or serial numbers with few rows each. Their labels may then differ, as two eyes' do."""
    if len(counts) < max(MANY_WORDS, len(values) / _USUAL_ROWS_EACH):
        return False
    if all(_WHOLE_NUMBER.fullmatch(value) for value in counts):
        return _come_in_runs(values, counts) and _are_serial_numbers([int(value) for value in values])
    if any(_QUANTITY_OR_CODE.fullmatch(value) for value in counts):
        return False
    return are_codes(counts) or _come_in_runs(values, counts)


def _has_values_of_an_identifier(values: Sequence[str], counts: Counter[str]) -> bool:
    if all(_WHOLE_NUMBER.fullmatch(value) for value in counts):
        if len(counts) < MANY_CODES:
            return False
        numbers = [int(value) for value in values]
        is_padded = any(len(value) > 1 and value.startswith("0") for value in counts)
        many_in_runs = len(counts) >= MANY_WORDS and _come_in_runs(values, counts)
        return is_padded or many_in_runs or _are_serial_numbers(numbers) or _repeat_too_often(numbers)

    if sum(bool(_QUANTITY_OR_CODE.fullmatch(value)) for value in counts) > len(counts) / 2:
        return len(counts) >= MANY_WORDS and _come_in_runs(values, counts)
    if not (has_many_values(values) if are_codes(counts) else len(counts) >= MANY_WORDS):
        return False
    return _grow_with_the_table(counts) or _come_in_runs(values, counts)


def _grow_with_the_table(counts: Counter[str]) -> bool:
    """A table's categories stay few as it grows, and its patients do not."""
    return len(counts) >= math.sqrt(counts.total())


def _neighbours_differ(values: Sequence[str], labels: Sequence[str | None]) -> bool:
    """Whether equal values always share a label, where values that are next in order often do not.

    Of a measurement, 61 says nearly as much as 60 does. Patient 61 has nothing to do with patient 60.
    """
    labelled = [(value, label) for value, label in zip(values, labels, strict=True) if label]
    label_of = dict(labelled)
    if len(set(labelled)) > len(label_of):
        return False
    in_order = [label_of[value] for value in sorted(label_of, key=natural_order)]
    agreeing = sum(first == second for first, second in pairwise(in_order))
    # One agreement more than was seen, since a short column may have none.
    chance_of_agreeing = (agreeing + 1) / max(len(in_order), 1)
    return bool(chance_of_agreeing ** (len(labelled) - len(label_of)) < _UNLIKELY)


def _labels_go_together(values: Sequence[str], labels: Sequence[str | None]) -> bool:
    """Whether rows that share a value share a label, nearer always than by chance.

    If they do not, a model gains nothing by knowing such a row again. Blank labels agree with any.
    """
    labelled = [(value, label) for value, label in zip(values, labels, strict=True) if label]
    sharing_a_value = _pairs_alike(value for value, _ in labelled)
    if not sharing_a_value:
        return True
    by_chance = _pairs_alike(label for _, label in labelled) / math.comb(len(labelled), 2)
    return _pairs_alike(labelled) / sharing_a_value >= (1 + by_chance) / 2


def _pairs_alike(things: Iterable[Hashable]) -> int:
    return sum(math.comb(count, 2) for count in Counter(things).values())


def _come_in_runs(values: Sequence[str], counts: Counter[str]) -> bool:
    adjacent = sum(first == second for first, second in pairwise(values))
    by_chance = sum(count * (count - 1) for count in counts.values()) / len(values)
    repeats = len(values) - len(counts)
    return adjacent >= max(_ADJACENT_SHARE * repeats, _BEYOND_CHANCE * by_chance, _BEYOND_CHANCE)


def _are_serial_numbers(numbers: Sequence[int]) -> bool:
    """They count on without a gap, from 0, 1 or a high start, where as many measurements would leave gaps."""
    least, distinct = min(numbers), len(set(numbers))
    if max(numbers) - least + 1 != distinct or 1 < least < _LEAST_SERIAL_NUMBER:
        return False
    sizes = set(Counter(numbers).values())
    all_as_often = len(sizes) == 1 and distinct >= MANY_WORDS
    is_long_count = distinct > _LEAST_SERIAL_NUMBER or (
        least >= _LEAST_CODE and distinct >= MANY_WORDS and _grow_with_the_table(Counter(map(str, numbers)))
    )
    return all_as_often or is_long_count or distinct * math.exp(-len(numbers) / distinct) >= _EXPECTED_GAPS


def _repeat_too_often(numbers: Sequence[int]) -> bool:
    """As with birthdays, n measurements among m possible values repeat about n * n / (2 * m) times."""
    distinct = sorted(set(numbers))
    if distinct[-1] < _LEAST_CODE:
        return False
    middle_half = distinct[len(distinct) * 3 // 4] - distinct[len(distinct) // 4]
    possible_values = 2 * middle_half / math.gcd(*distinct) + 1  # counts are often given in hundreds
    expected_repeats = len(numbers) ** 2 / (2 * possible_values)
    return len(numbers) - len(distinct) >= _BEYOND_CHANCE * (expected_repeats + 1)
