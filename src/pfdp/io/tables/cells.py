"""What the text of a cell means: a blank, yes or no, or a name that may be spelled in several ways."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum

from pfdp import arguments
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
_BLANKS = MISSING | {"unknown"}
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


def normalised(cell: str) -> str:
    """The cell's `key`, with a typeset minus sign as a plain one."""
    return key(cell).replace("\N{MINUS SIGN}", "-")


def meaning(cell: str, kind: ColumnKind = ColumnKind.CATEGORY) -> str | None:
    """A cell as it is compared, with one spelling for yes and one for no. None is a blank."""
    text = normalised(cell).removesuffix(".")
    if kind in _MARKS and text in _MARKS[kind]:
        return _MARKS[kind][text]
    if text in _BLANKS:
        return None
    return _FLAGS.get(text, text)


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
