"""What the text of a cell means: a blank, yes or no, a number, or a name that may be spelled in several ways."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum

from pfdp import arguments
from pfdp.io.tables import numerals
from pfdp.io.tables.table import key

YES = "yes"
NO = "no"
#: What people and programs write where they have no value.
MISSING = frozenset(["", "na", "n/a", "nan", "null", "#n/a", "<na>", "-", "?"])


class ColumnKind(StrEnum):
    """How a clinical column is read. Model files hold these values."""

    NUMBER = "number"
    YES_NO = "yes/no"
    #: As `YES_NO`, but "-" is a no rather than a blank.
    PLUS_MINUS = "plus/minus"
    #: A mark is a yes, and a blank is a no.
    TICKS = "ticks"
    CATEGORY = "category"

    @classmethod
    def named(cls, name: str) -> ColumnKind:
        """For a name that comes from a user or a file."""
        arguments.choice(name, "a column's kind", list(cls))
        return cls(name)


#: A class may be named "unknown", but a clinical value is then not known.
_BLANKS = MISSING.union(
    ["unknown", "unk", "unkn", "nk", "n/k", "n.k", "n.a", "n/d", "n.d", "missing", "--", "---", "??", "\N{EM DASH}"],
    ["not known", "not done", "not recorded", "not measured", "not available", "not applicable", "not asked"],
    ["\N{EN DASH}", "no data", "don't know", "asku", "nask", "navu"],  # the last three are HL7's, which REDCap offers
)
_FLAGS = {
    **dict.fromkeys(["yes", "y", "true", "1", "1.0", "1,0", "present", "positive"], YES),
    **dict.fromkeys(["no", "n", "false", "0", "0.0", "0,0", "absent", "negative"], NO),
}
#: Marks that mean yes or no only in a column of their own kind.
_MARKS = {
    ColumnKind.PLUS_MINUS: {"+": YES, "-": NO},
    ColumnKind.TICKS: dict.fromkeys(["+", "x", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}"], YES),
}
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"^(\d+)[.,]0$")


def spelling(cell: str) -> str:
    """A cell without the differences of case, spacing and a last full stop."""
    return numerals.normalised(cell).removesuffix(".")


def meaning(cell: str, kind: ColumnKind = ColumnKind.CATEGORY) -> str | None:
    """A cell as it is compared, with one spelling for yes and one for no. None is a blank."""
    text = spelling(cell)
    if kind in _MARKS and text in _MARKS[kind]:
        return _MARKS[kind][text]
    if text in _BLANKS:
        return None
    return _FLAGS.get(text, text)


def number(cell: str, decimal_marks: str = "") -> float | None:
    """None for a blank, and otherwise as `numerals.parse_number`."""
    if meaning(cell) is None:
        return None
    return numerals.parse_number(cell, decimal_marks)


def kind_of(column: Sequence[str]) -> ColumnKind:
    """A column that is mostly numbers is numbers: the odd cells are then errors."""
    filled = [key(cell) for cell in column if meaning(cell) is not None]
    only_ticks = {meaning(cell, ColumnKind.TICKS) for cell in filled} == {YES}
    if only_ticks and "" in column and "-" not in column:
        return ColumnKind.TICKS
    for kind in (ColumnKind.YES_NO, ColumnKind.PLUS_MINUS):
        if all(meaning(cell, kind) in (YES, NO) for cell in filled):
            return kind

    numbers = sum(numerals.looks_like_number(cell) for cell in filled)
    units = Counter(unit for cell in filled if (unit := numerals.unit_of(cell)))
    with_commonest_unit = max(units.values(), default=0)
    # Each different unit raises the bar, since "1a", "2b" and "3c" are categories.
    if numbers + with_commonest_unit > (len(filled) + len(units)) / 2:
        return ColumnKind.NUMBER
    return ColumnKind.CATEGORY


def plain_number(cell: str) -> str:
    """7 for 7.0, as data frames write whole numbers in a column that has blanks. Other text stays."""
    return _WHOLE_NUMBER_AS_FLOAT.sub(r"\1", cell)


def spelled_alike(names: Iterable[str]) -> list[str]:
    """Names that differ only in case or spacing take their commonest spelling."""
    names = list(names)
    commonest: dict[str, str] = {}
    spelling = {}
    for name, _ in Counter(names).most_common():
        spelling[name] = commonest.setdefault(key(name), name)
    return [spelling[name] for name in names]
