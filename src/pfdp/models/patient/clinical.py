"""A patient's clinical data as numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.io.tables import cells
from pfdp.io.tables.patients import Patient
from pfdp.io.tables.table import key


@dataclass(frozen=True)
class Column:
    """A category is one value for each of `categories`, and anything else is one. A blank counts as `usual`."""

    name: str
    kind: str
    categories: Sequence[str]
    usual: Sequence[float]
    spread: float

    def __post_init__(self) -> None:
        arguments.choice(self.kind, "a column's kind", cells.KINDS)
        arguments.number(self.spread, "a column's spread", 1e-30, 1e30)
        if len(self.usual) != (len(self.categories) or 1) or not np.isfinite(self.usual).all():
            raise ValueError(f"column {self.name!r} needs a usual value for each of its categories")

    @classmethod
    def fitted(cls, name: str, kind: str, values: Sequence[Any], categories: Sequence[str] = ()) -> Column:
        plain = cls(name, kind, list(categories), [0] * (len(categories) or 1), 1)
        known = np.array([one for one in map(plain.raw, values) if one is not None] or [list(plain.usual)], float)
        spread = float(known.std()) if kind == "number" else 0.5
        return cls(name, kind, list(categories), known.mean(axis=0).tolist(), spread if spread > 1e-30 else 1)

    def raw(self, value: Any) -> list[float] | None:
        text = "" if value is None else str(value)
        if (meaning := cells.meaning(text, self.kind)) is None:
            return [0] if self.kind == "ticks" else None
        if self.kind == "number":
            try:
                return [cells.number(text) or 0]
            except ValueError as error:
                raise Unusable(f"in column {self.name!r}, {error}", "bad_data") from None
        known = self.categories or ["yes", "no"]
        if meaning not in known:
            raise Unusable(
                f"column {self.name!r} has the unknown category {text[:80]!r}; known: {', '.join(known)}", "bad_data"
            )
        return [float(meaning == one) for one in known[: len(self.usual)]]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def fitted_columns(kinds: Mapping[str, str], patients: Sequence[Patient], everyone: Sequence[Patient]) -> list[Column]:
    """Usual values come from `patients` alone. `everyone` only names the categories, so a rare one is not unknown."""
    columns = []
    for name, kind in kinds.items():
        named = {cells.meaning(str(one.clinical[name])) for one in everyone if one.clinical[name] is not None}
        categories = sorted(filter(None, named)) if kind == "category" else []
        columns.append(Column.fitted(name, kind, [one.clinical[name] for one in patients], categories))
    return columns


def encode(columns: Sequence[Column], clinical: Mapping[str, Any]) -> Array:
    """float32, with 0 for the usual value. Raises `Unusable` for a missing column or a value of the wrong kind."""
    given, values = {key(name): value for name, value in clinical.items()}, list[float]()
    for column in columns:
        if key(column.name) not in given:
            raise Unusable(f"the column {column.name!r} is missing; give None if its value is not known", "bad_data")
        raw = column.raw(given[key(column.name)])
        values += [(one - usual) / column.spread for one, usual in zip(raw or column.usual, column.usual, strict=True)]
    # A slip such as 385 for 38.5 must not swamp everything else.
    return np.array(values, np.float32).clip(-6, 6)


def owners(columns: Sequence[Column]) -> Array:
    """The column that each encoded value belongs to."""
    return np.repeat(np.arange(len(columns)), [len(column.usual) for column in columns])
