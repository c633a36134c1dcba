"""Numbers as people write them, with a decimal point or comma and perhaps with thousands marks."""

import re
from collections.abc import Sequence

from pfdp.io.tables.table import key

#: No measurement is larger, and the sums of squares that are made in fitting stay far from overflow.
_LARGEST = 1e15
#: 37, 37.5, 37,5, .5 or 1e3.
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
#: 1 234, 1'234'567 or 1.234,5.
_GROUPED = re.compile(
    r"""
    [+-]? [1-9]\d{0,2}
    (?P<mark>[ ',.]) \d{3}
    (?: (?P=mark) \d{3} )*
    (?: (?!(?P=mark)) [.,] \d+ )?  # the decimals come after the other mark
    """,
    re.VERBOSE,
)
#: 1,234 or 1.234, which is both plain and grouped.
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")
#: 38 C or 95%.
_WITH_UNIT = re.compile(r"[+-]?[\d.,]+ ?(?P<unit>[^\d.,]+)")


class AmbiguousNumberError(ValueError):
    """A number whose mark could be a decimal or a thousands mark."""


def normalised(cell: str) -> str:
    """The cell's `key`, with a typeset minus sign as a plain one."""
    return key(cell).replace("\N{MINUS SIGN}", "-")


def parse_number(cell: str, decimal_marks: str = "") -> float:
    """`decimal_marks` are those that the cell's column may use.

    Raises `AmbiguousNumberError` if the cell can be read in two ways, and `ValueError` if it is no number.
    """
    text = normalised(cell)
    if either_way := _EITHER_WAY.fullmatch(text):
        mark = either_way["mark"]
        if mark != _decimal_mark(cell, mark, decimal_marks):
            text = text.replace(mark, "")
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["mark"], "")

    if _PLAIN.fullmatch(text):
        value = float(text.replace(",", "."))
        if abs(value) <= _LARGEST:
            return value
    if unit_of(text):
        raise ValueError(f"{cell!r} is not a number; put units in the header")
    raise ValueError(f"{cell!r} is not a number")


def _decimal_mark(cell: str, mark: str, decimal_marks: str) -> str:
    """For a cell that does not show it. Where the column does not either, a point is decimal and a comma unclear."""
    if len(decimal_marks) == 1:
        return decimal_marks
    if not decimal_marks and mark == ".":
        return mark
    raise AmbiguousNumberError(
        f"{cell!r} could have a decimal or a thousands mark; use no thousands marks, or add a last 0"
    )


def decimal_marks_in(column: Sequence[str]) -> str:
    """The marks that are plainly decimal somewhere in a column."""
    clear = [cell for cell in set(column) if _PLAIN.fullmatch(cell) and not _EITHER_WAY.fullmatch(cell)]
    return "".join(mark for mark in ".," if any(mark in cell for cell in clear))


def reads_either_way(cell: str) -> bool:
    return bool(_EITHER_WAY.fullmatch(normalised(cell)))


def looks_like_number(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text))


def unit_of(text: str) -> str | None:
    """What follows the number, in text that is a number and a unit."""
    found = _WITH_UNIT.fullmatch(text)
    return found["unit"] if found else None
