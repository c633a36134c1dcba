"""Chooses the clinical columns of a table to fit on."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pfdp.errors import TableError
from pfdp.io.tables import cells, privacy
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.columns import Exclusion, exclusion_of, is_title_of_identifier, may_name_people
from pfdp.io.tables.extremes import codes_among
from pfdp.io.tables.identifiers import is_repeating_identifier
from pfdp.io.tables.patient_rows import Cases, values_in
from pfdp.io.tables.table import Table, key

#: A table of fewer patients has no room for two categories that may be kept, and is too small to fit on.
_LEAST_PATIENTS_TO_TELL = 2 * privacy.LEAST_PATIENTS


class Choice(NamedTuple):
    used: list[str]
    left_out: dict[str, Exclusion]


def found_columns(table: Table, candidates: Sequence[str], cases: Cases, *, has_frames: bool) -> Choice:
    """Of the `candidates`, those whose cells look like clinical data."""
    choice = Choice([], {})
    bearers = _possible_people(table) if len(set(cases.people)) == len(table) else []
    for name in candidates:
        texts = table.rough_column(name)
        why = exclusion_of(name, texts, cases.rows.values())
        if why is Exclusion.UNCLEAR:
            raise TableError(
                f"{table.path}: the column {name!r} {why.value}. To use it, list it with the other clinical columns "
                f"in --columns; to leave it out, add --ignore {name!r}"
            )
        if why is Exclusion.PER_FRAME and not has_frames:
            why = Exclusion.PER_ROW
        if why is None and _is_private(texts, cases):
            why = Exclusion.PRIVATE
        if why is None and any(_is_common_only_by_rows(texts, people) for people in bearers):
            why = Exclusion.FEW_BEARERS

        if why is None:
            choice.used.append(name)
        else:
            choice.left_out[name] = why
    return choice


def require_usable(table: Table, names: Sequence[str], taken: Collection[str | None], cases: Cases) -> None:
    """For the columns that a user chose. Those `taken` have another use."""
    for name in names:
        if name in taken:
            raise TableError(f"{table.path}: --columns names {name!r}, which has another use")
        if _is_private(table.column(name), cases):
            raise TableError(f"{table.path}: the column {name!r} cannot be used: {Exclusion.PRIVATE.value}")


def identifier_among(table: Table, candidates: Sequence[str], cases: Cases) -> str | None:
    """The first column that could name the rows in a screening's output."""
    for name in candidates:
        is_readable = name not in table.bare_formulas and name not in table.undecoded
        if is_readable and exclusion_of(name, table.columns[name], cases.rows.values()) is Exclusion.IDENTIFIER:
            return name
    return None


def without_codes(table: Table, names: Collection[str]) -> tuple[Table, list[str]]:
    """The table with blanks for such codes as -999 in these columns, and a sentence for each column that had some."""
    blanked = {}
    notes = []
    for name in names:
        texts = table.column(name)
        if cells.kind_of(texts) is not ColumnKind.NUMBER:
            continue
        numbers = np.array(values_in(table, name, ColumnKind.NUMBER, strict=True), float)
        codes = codes_among(numbers[~np.isnan(numbers)])
        if codes:
            is_code = np.isin(numbers, codes)
            blanked[name] = ["?" if is_code[row] else text for row, text in enumerate(texts)]
            shown = " or ".join(f"{code:g}" for code in codes)
            notes.append(
                f"In the column {name!r}, {shown} was read as a blank ({is_code.sum()} of its cells, the first in row "
                f"{table.numbers[is_code.argmax()]}). If it is a real value, add --keep-extremes {name!r}."
            )
    return replace(table, columns=table.columns | blanked), notes


def kinds_of(table: Table, names: Sequence[str]) -> Mapping[str, str]:
    return {name: cells.kind_of(table.column(name)) for name in names}


def _is_private(texts: Sequence[str], cases: Cases) -> bool:
    if cells.kind_of(texts) is not ColumnKind.CATEGORY or len(set(cases.people)) < _LEAST_PATIENTS_TO_TELL:
        return False
    return not privacy.shared_values(map(cells.meaning, texts), cases.people)


def _possible_people(table: Table) -> list[list[str]]:
    """The columns that may say which rows are one person's, where each row is taken for a patient."""
    return [
        [key(text) for text in texts]
        for name, texts in table.columns.items()
        if may_name_people(texts)
        or (is_title_of_identifier(name) and is_repeating_identifier(texts, None, named_so=True))
    ]


def _is_common_only_by_rows(texts: Sequence[str], people: Sequence[str]) -> bool:
    """Whether a model would keep a category that is one person's note, repeated on each of their rows."""
    if cells.kind_of(texts) is not ColumnKind.CATEGORY:
        return False
    values = [cells.meaning(text) for text in texts]
    return not set(privacy.shared_values(values, range(len(values)))) <= set(privacy.shared_values(values, people))
