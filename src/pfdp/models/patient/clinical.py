"""A patient's clinical data as numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.io.tables import cells
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.patients import Patient
from pfdp.io.tables.table import key

# Values are divided by their column's spread, and these limits keep it well within the range of float32.
_LEAST_SPREAD = 1e-30
_MOST_SPREAD = 1e30
#: The standard deviation of an even mix of 0 and 1. A rare category's own would magnify it many times.
_SPREAD_OF_FLAGS = 0.5
#: How many spreads a value may lie from the usual one. A slip such as 385 for 38.5 must not swamp everything else.
_FARTHEST = 6
#: Characters. It keeps a message short enough to read.
_LONGEST_VALUE_SHOWN = 80


@dataclass(frozen=True)
class Column:
    """How one clinical column becomes inputs of a model: one for each of its categories, or else a single one."""

    name: str
    kind: ColumnKind
    categories: Sequence[str]
    #: The mean of each input in fitting. A blank counts as this.
    usual: Sequence[float]
    spread: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", ColumnKind.named(self.kind))  # a model file holds it as text
        arguments.number(self.spread, "a column's spread", _LEAST_SPREAD, _MOST_SPREAD)
        if len(self.usual) != _input_count(self.categories) or not np.isfinite(self.usual).all():
            raise ValueError(f"column {self.name!r} needs a usual value for each of its categories")

    @classmethod
    def fitted(cls, name: str, kind: ColumnKind, values: Sequence[object], categories: Sequence[str] = ()) -> Column:
        """A column with the mean and the spread of these values."""
        zeros = [0.0] * _input_count(categories)
        unscaled = cls(name=name, kind=kind, categories=list(categories), usual=zeros, spread=1)
        known = [inputs for value in values if (inputs := unscaled.raw(value)) is not None]
        samples = np.array(known or [zeros], float)
        spread = float(samples.std()) if unscaled.kind is ColumnKind.NUMBER else _SPREAD_OF_FLAGS
        if spread <= _LEAST_SPREAD:  # the values are all alike
            spread = 1
        return replace(unscaled, usual=samples.mean(axis=0).tolist(), spread=spread)

    def raw(self, value: object) -> list[float] | None:
        """A value's inputs before they are scaled, or None for a blank. Raises `Unusable` for one of the wrong kind."""
        text = "" if value is None else str(value)
        meaning = cells.meaning(text, self.kind)
        if meaning is None:
            return [0.0] if self.kind is ColumnKind.TICKS else None
        if self.kind is ColumnKind.NUMBER:
            return [self._number(text)]

        known = self.categories or [cells.YES, cells.NO]
        if meaning not in known:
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

    def _number(self, text: str) -> float:
        try:
            return cells.number(text) or 0.0
        except ValueError as error:
            raise Unusable(f"in column {self.name!r}, {error}", "bad_data") from None

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"kind": self.kind.value}


def _input_count(categories: Sequence[str]) -> int:
    return len(categories) or 1


def fitted_columns(kinds: Mapping[str, str], patients: Sequence[Patient], everyone: Sequence[Patient]) -> list[Column]:
    """Usual values come from `patients` alone. `everyone` only names the categories, so a rare one is not unknown."""
    columns = []
    for name, kind_name in kinds.items():
        kind = ColumnKind.named(kind_name)
        categories = _categories(name, everyone) if kind is ColumnKind.CATEGORY else []
        columns.append(Column.fitted(name, kind, [_value_of(patient, name) for patient in patients], categories))
    return columns


def _categories(column: str, patients: Sequence[Patient]) -> list[str]:
    values = [_value_of(patient, column) for patient in patients]
    meanings = {cells.meaning(str(value)) for value in values if value is not None}
    return sorted(meaning for meaning in meanings if meaning is not None)


def _value_of(patient: Patient, column: str) -> object:
    if column in patient.clinical:
        return patient.clinical[column]
    return _look_up(_by_key(patient.clinical), column)


def _by_key(clinical: Mapping[str, object]) -> dict[str, object]:
    return {key(name): value for name, value in clinical.items()}


def _look_up(values_by_key: Mapping[str, object], column: str) -> object:
    try:
        return values_by_key[key(column)]
    except KeyError:
        raise Unusable(f"the column {column!r} is missing; give None if its value is not known", "bad_data") from None


def encode(columns: Sequence[Column], clinical: Mapping[str, object]) -> Array:
    """float32, with 0 for the usual value. Raises `Unusable` for a missing column or a value of the wrong kind."""
    values_by_key = _by_key(clinical)
    inputs = []
    for column in columns:
        inputs += column.scaled(_look_up(values_by_key, column.name))
    return np.array(inputs, np.float32).clip(-_FARTHEST, _FARTHEST)


def owners(columns: Sequence[Column]) -> Array:
    """The index of the column that each encoded value belongs to."""
    return np.repeat(np.arange(len(columns)), [len(column.usual) for column in columns])
