"""What the text of a clinical cell means: a number, yes or no, a category or a blank."""

import re
from collections import Counter
from collections.abc import Sequence

from pfdp.io.tables.labelled import MISSING
from pfdp.io.tables.table import key

#: In a column of "ticks", a blank is a no.
KINDS = ("number", "yes/no", "plus/minus", "ticks", "category")
_MARKS = {"plus/minus": {"+": "yes", "-": "no"}, "ticks": dict.fromkeys("+x\u2713\u2714", "yes")}
_FLAGS = {
    **dict.fromkeys(["yes", "y", "true", "1", "1.0", "1,0", "present", "positive"], "yes"),
    **dict.fromkeys(["no", "n", "false", "0", "0.0", "0,0", "absent", "negative"], "no"),
}
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


_WITH_UNIT = re.compile(r"[+-]?[\d.,]+ ?([^\d.,]+)")


def meaning(cell: str, kind: str = "") -> str | None:
    """A cell as it is compared, with one spelling for yes and one for no. None is a blank."""
    text = key(cell).replace("\u2212", "-").removesuffix(".")
    if mark := _MARKS.get(kind, {}).get(text):
        return mark
    return None if text in MISSING or text == "unknown" else _FLAGS.get(text, text)


def number(cell: str, decimal_marks: str = "") -> float | None:
    """`decimal_marks` are those that the cell's column uses. Raises `ValueError` if it is no number, or unclear."""
    if meaning(cell) is None:
        return None
    text = key(cell).replace("\u2212", "-")
    unclear = _EITHER_WAY.fullmatch(text)
    if unclear and (len(decimal_marks) > 1 or unclear[1] + decimal_marks == ","):
        raise ValueError(f"{cell!r} could have a decimal or a thousands mark; use no thousands marks, or add a last 0")
    if (grouped := _GROUPED.fullmatch(text)) and not (unclear and unclear[1] == (decimal_marks or ".")):
        text = text.replace(grouped[1], "")
    if not _PLAIN.fullmatch(text) or abs(value := float(text.replace(",", "."))) > 1e15:
        raise ValueError(f"{cell!r} is not a number" + "; put units in the header" * bool(_WITH_UNIT.fullmatch(text)))
    return value


def decimal_marks(cells: Sequence[str]) -> str:
    """The marks that are plainly decimal somewhere in a column."""
    clear = [cell for cell in set(cells) if _PLAIN.fullmatch(cell) and not _EITHER_WAY.fullmatch(cell)]
    return "".join(mark for mark in ".," if any(mark in cell for cell in clear))


def kind_of(cells: Sequence[str]) -> str:
    """A column that is mostly numbers is numbers: the odd cells are then errors."""
    filled = [key(cell) for cell in cells if meaning(cell) is not None]
    if {meaning(cell, "ticks") for cell in filled} == {"yes"} and "" in cells and "-" not in cells:
        return "ticks"
    for kind in ("yes/no", "plus/minus"):
        if all(meaning(cell, kind) in ("yes", "no") for cell in filled):
            return kind
    numbers = sum(bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell)) for cell in filled)
    units = Counter(found[1] for cell in filled if (found := _WITH_UNIT.fullmatch(cell)))
    return "number" if 2 * (numbers + max(units.values(), default=0)) > len(filled) + len(units) else "category"
