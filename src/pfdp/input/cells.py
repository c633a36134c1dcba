"""What the text of a clinical cell means: a number, yes or no, a category or a blank."""

import re
from collections.abc import Sequence

from pfdp.input.labelled import MISSING
from pfdp.input.tables import key

KINDS = ("number", "yes/no", "category")
_FLAGS = {
    **dict.fromkeys(["yes", "y", "true", "1", "1.0", "1,0", "present", "positive"], "yes"),
    **dict.fromkeys(["no", "n", "false", "0", "0.0", "0,0", "absent", "negative"], "no"),
}
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ',.])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


def meaning(cell: str) -> str | None:
    """A cell as it is compared, with one spelling for yes and one for no. None is a blank."""
    text = key(cell).replace("\u2212", "-").removesuffix(".")
    return None if text in MISSING or text == "unknown" else _FLAGS.get(text, text)


def number(cell: str, decimal_marks: str = "") -> float | None:
    """`decimal_marks` are those that the cell's column uses. Raises `ValueError` if it is no number, or unclear."""
    if meaning(cell) is None:
        return None
    text = key(cell).replace("\u2212", "-")
    if unclear := _EITHER_WAY.fullmatch(text):
        if unclear[1] != (decimal_marks or "."):
            raise ValueError(f"{cell!r} could have a decimal or a thousands mark; write it without thousands marks")
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _PLAIN.fullmatch(text) or abs(value := float(text.replace(",", "."))) > 1e15:
        raise ValueError(f"{cell!r} is not a number")
    return value


def decimal_marks(cells: Sequence[str]) -> str:
    """The marks that are plainly decimal somewhere in a column."""
    clear = [cell for cell in set(cells) if _PLAIN.fullmatch(cell) and not _EITHER_WAY.fullmatch(cell)]
    return "".join(mark for mark in ".," if any(mark in cell for cell in clear))


def kind_of(cells: Sequence[str]) -> str:
    """A column that is mostly numbers is numbers: the odd cells are then errors."""
    filled = [key(cell) for cell in cells if meaning(cell) is not None]
    if all(meaning(cell) in ("yes", "no") for cell in filled):
        return "yes/no"
    numbers = sum(bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell)) for cell in filled)
    return "number" if 2 * numbers > len(filled) else "category"
