"""Finds the column that says which patient each row belongs to."""

import re

from pfdp.io.tables.cells import plain_number, spelled_alike
from pfdp.io.tables.table import GROUP, Table

_PERSON = "patient(en)?|paciente|subject|participant|person"
_ID = "id|identifier|no|nr|num|number|code|name|ref|#"
#: Names of the patient's column, less spaces and stops, the surest first. "PT" and "case" alone are other things.
_COLUMN_NAMES = (
    GROUP,
    f"pid|mrn|({_PERSON})({_ID})?|({_ID})({_PERSON})|(group|pat|pt|subj)({_ID})",
    f"case({_ID})",
)
_SPACES_AND_STOPS = re.compile(r"[ _.:'-]")


def group_column(table: Table) -> str | None:
    """`group`, or else a column whose name says that it is the patient. To pass over it would split patients."""
    filled_columns = [name for name, cells in table.columns.items() if any(cells)]
    for pattern in _COLUMN_NAMES:
        for name in filled_columns:
            if re.fullmatch(pattern, _SPACES_AND_STOPS.sub("", name)):
                return name
    # An `id` that repeats is not that of the row.
    ids = [cell for cell in table.columns.get("id", []) if cell]
    if len(set(ids)) < len(ids):
        return "id"
    return None


def groups_in(table: Table) -> list[str] | None:
    """The patient of each row, or None if no column gives it."""
    column = group_column(table)
    if column is None:
        return None
    cells = table.column(column)
    for index, cell in enumerate(cells):
        if not cell:  # merged cells and "same as above" look like this, and a guess could split a patient
            raise table.error(index, f"its {column} is blank, though other rows have one; give every row its patient")
    return spelled_alike(plain_number(cell) for cell in cells)
