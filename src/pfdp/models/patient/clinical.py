"""A patient's clinical data as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.io.tables import cells
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.privacy import LEAST_PATIENTS
from pfdp.io.tables.table import key

# Values are divided by their column's spread, and these limits keep it well within the range of float32.
LEAST_SPREAD = 1e-30
_MOST_SPREAD = 1e30
#: How many spreads a value counts for at most. One from the end of a long tail must not swamp everything else.
_FARTHEST = 6
#: Characters. It keeps a message short enough to read.
_LONGEST_VALUE_SHOWN = 80


@dataclass(frozen=True, kw_only=True)
class Column:
    """How one clinical column becomes inputs of a model: one for each of its categories, or else a single one."""

    name: str
    kind: ColumnKind
    categories: Sequence[str] = field(repr=False)
    #: The mean of each input in fitting. A blank counts as this.
    usual: Sequence[float]
    spread: float
    #: The least and the greatest number that can be judged, or None for any.
    limits: Sequence[float] | None = None
    #: At least this many patients had each category. Files before version 3 may hold one patient's name or notes.
    shared_by: int = 1
    #: Whether patients also had categories too rare to keep. An unknown one is then no error, but none of those known.
    has_others: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", ColumnKind.named(self.kind))  # a model file holds it as text
        arguments.number(self.spread, "a column's spread", LEAST_SPREAD, _MOST_SPREAD)
        arguments.whole(self.shared_by, "a column's shared_by", 1)
        if len(self.usual) != (len(self.categories) or 1) or not np.isfinite(self.usual).all():
            raise ValueError(f"column {self.name!r} needs a usual value for each of its categories")
        if self.limits is not None and not (len(self.limits) == 2 and np.isfinite(self.limits).all()):
            raise ValueError(f"the limits of column {self.name!r} must be two numbers")

    @property
    def is_private(self) -> bool:
        """Whether its categories may tell of single patients. No text then shows any value of the column."""
        return bool(self.categories) and self.shared_by < LEAST_PATIENTS

    def raw(self, value: object) -> list[float] | None:
        """A value's inputs before they are scaled, or None for a blank. Raises `Unusable` for one it cannot judge."""
        text = as_text(value)
        meaning = self._meaning(text)
        if meaning is None:
            return [0.0] if self.kind is ColumnKind.TICKS else None
        if self.kind is ColumnKind.NUMBER:
            return [self._number(text)]

        known = self.categories or [cells.YES, cells.NO]
        if meaning not in known and not self.has_others:
            if self.is_private:
                raise Unusable(f"column {self.name!r} has an unknown category", "bad_data")
            shown = text[:_LONGEST_VALUE_SHOWN]
            raise Unusable(
                f"column {self.name!r} has the unknown category {shown!r}; known: {', '.join(known)}", "bad_data"
            )
        if self.categories:
            return [float(meaning == category) for category in self.categories]
        return [float(meaning == cells.YES)]

    def scaled(self, value: object) -> list[float]:
        """A value's inputs, in spreads from the usual ones."""
        inputs = self.raw(value)
        if inputs is None:
            inputs = list(self.usual)
        return [(given - usual) / self.spread for given, usual in zip(inputs, self.usual, strict=True)]

    def is_filled(self, value: object) -> bool:
        return self._meaning(as_text(value)) is not None

    def is_other(self, value: object) -> bool:
        """Whether it is a category that the model does not hold."""
        return self.has_others and self._meaning(as_text(value)) not in (None, *self.categories)

    def is_far_out(self, value: object) -> bool:
        """Whether it counts for less than it says. Files before version 3 have no `limits` that would refuse it."""
        return abs(self.scaled(value)[0]) > _FARTHEST

    def in_words(self, value: object) -> str:
        """A value as a reason may show it."""
        if self.is_private:
            return "its value"
        if self.is_other(value):
            return "a rare or unknown category"
        return as_text(value) or "blank"

    def _meaning(self, text: str) -> str | None:
        spelling = cells.spelling(text)
        if spelling in self.categories:  # a file before version 3 may have "unk" for a category
            return spelling
        return cells.meaning(text, self.kind)

    def _number(self, text: str) -> float:
        number = number_in(self.name, text) or 0.0
        if self.limits is not None and not self.limits[0] <= number <= self.limits[1]:
            low, high = self.limits
            raise Unusable(
                f"in column {self.name!r}, {number:.10g} is far outside the values that the model was fitted on "
                f"(it takes {low:.10g} to {high:.10g}); check the unit, or leave the cell blank if it is not known",
                "bad_data",
            )
        return number

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"kind": self.kind.value}


def as_text(value: object) -> str:
    return "" if value is None else str(value)


def number_in(column: str, value: object) -> float | None:
    """None for a blank. Raises `Unusable` for a value that is no number."""
    try:
        return cells.number(as_text(value))
    except ValueError as error:
        raise Unusable(f"in column {column!r}, {error}", "bad_data") from None


def values_of(clinical: Mapping[str, object], names: Sequence[str]) -> list[object]:
    """A patient's values in these columns, whatever the letter case. Raises `Unusable` if one is missing."""
    values_by_key = {key(name): value for name, value in clinical.items()}
    for name in names:
        if key(name) not in values_by_key:
            raise Unusable(f"the column {name!r} is missing; give None if its value is not known", "bad_data")
    return [values_by_key[key(name)] for name in names]


def paired(columns: Sequence[Column], clinical: Mapping[str, object]) -> list[tuple[Column, object]]:
    """Each column with a patient's value in it."""
    return list(zip(columns, values_of(clinical, [column.name for column in columns]), strict=True))


def encode(columns: Sequence[Column], clinical: Mapping[str, object]) -> Array:
    """float32, with 0 for the usual value. Raises `Unusable` for a missing column or a value that cannot be judged."""
    inputs = []
    for column, value in paired(columns, clinical):
        inputs += column.scaled(value)
    return np.array(inputs, np.float32).clip(-_FARTHEST, _FARTHEST)


def emptiness(columns: Sequence[Column], clinical: Mapping[str, object], least_filled: int) -> str | None:
    """In words, that a patient has too few values to go by; or None."""
    filled = sum(column.is_filled(value) for column, value in paired(columns, clinical))
    blank_is_an_answer = any(column.kind is ColumnKind.TICKS for column in columns)
    if not filled and (least_filled or not blank_is_an_answer):
        return "all of the patient's clinical data are blank"
    if filled < least_filled:
        return f"only {filled} of the patient's {len(columns)} clinical values are given, and {least_filled} are needed"
    return None


def owners(columns: Sequence[Column]) -> Array:
    """The index of the column that each encoded value belongs to."""
    return np.repeat(np.arange(len(columns)), [len(column.usual) for column in columns])
