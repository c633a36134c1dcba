"""Tells whether a column holds dates, as people write them or as programs count them."""

import re
from collections.abc import Sequence

_WRITTEN = re.compile(
    r"""
      \d{1,4} ([-/.]) \d{1,2} \1 \d{1,4} (\D.*)?  # 2024-03-01, perhaps with a time
    | \d{1,2} [- ] [a-z]{3,9} [- ] \d{2,4}        # 1-mar-24
    | [a-z]{3,9} [ ] \d{1,2} ,? [ ] \d{4}         # march 1, 2024
    """,
    re.VERBOSE,
)
#: 20240301, perhaps with a time.
_RUN_TOGETHER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")
_COUNT = re.compile(r"\d{4,13}([.,]\d+)?")
_TITLE = re.compile(r"(^|[\W_])(date|dob|timestamp)($|[\W_])|(birth|visit|test|start|end)date")
#: The years 2000 to 2040 in a spreadsheet's days since 1900, and in seconds and milliseconds since 1970.
_RECENT_YEARS = [(36_526, 51_136), (946e6, 2209e6), (946e9, 2209e9)]
#: The share of numbers that must be dates. The rest may be codes for "not known".
_NEARLY_ALL = 0.9


def are_dates(name: str, values: Sequence[str]) -> bool:
    """`name` is the column's, and `values` are its filled cells, both in lower case."""
    if sum(bool(_WRITTEN.fullmatch(value)) for value in values) > len(values) / 2:
        return True
    enough = _NEARLY_ALL * len(values)
    if sum(bool(_RUN_TOGETHER.fullmatch(value)) for value in values) > enough:
        return True
    counts = [float(value.replace(",", ".")) for value in values if _COUNT.fullmatch(value)]
    if len(counts) <= enough:
        return False
    if _TITLE.search(name):  # birth dates, and other programs' days, may be any number
        return True
    return any(sum(first <= count <= last for count in counts) > enough for first, last in _RECENT_YEARS)
