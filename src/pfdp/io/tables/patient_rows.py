"""Which rows of a table belong to each patient, and the values that those rows agree on."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from pfdp.errors import TableError
from pfdp.io.tables import cells, numerals
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.groups import groups_in
from pfdp.io.tables.labels import labels_in
from pfdp.io.tables.table import QUALITY, Table, key

#: Whether a frame is good, by the meaning of its cell in the column `quality`.
_GRADES = {
    **dict.fromkeys([cells.YES, "good", "usable", "ok"], True),
    **dict.fromkeys([cells.NO, "bad", "poor"], False),
}


class Cases(NamedTuple):
    """A case is a patient, or one visit of a patient."""

    #: The indices of each case's rows, by its name.
    rows: dict[str, list[int]]
    #: For each row of the table, its patient.
    people: list[str]


def cases_of(table: Table, group: str | None, visit: str | None = None, identifier: str | None = None) -> Cases:
    """By the columns with these names. Without `group` each row is a patient, whom `identifier` may name."""
    people = (groups_in(table, group) if group else None) or _names_of_rows(table, identifier)
    names = people
    if visit is not None:
        if group is None:
            raise TableError(f"{table.path}: --visit needs the patient's column too; --group names it")
        names = [f"{person}, visit {text}" for person, text in zip(people, _visits(table, visit), strict=True)]
    rows: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        rows.setdefault(name, []).append(index)
    return Cases(rows, people)


def _names_of_rows(table: Table, identifier: str | None) -> list[str]:
    """The cells of the `identifier` column, if each row has one of its own."""
    if identifier is not None and identifier in table.columns and identifier not in table.undecoded:
        names = table.columns[identifier]
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"row {number}" for number in table.numbers]


def _visits(table: Table, column: str) -> list[str]:
    table.require(column, "--visit names the column that tells a patient's visits apart")
    texts = table.column(column)
    if "" in texts:
        raise table.error(texts.index(""), f"its {key(column)} is blank; give every row its visit")
    return cells.spelled_alike(map(cells.plain_number, texts))


def agreed_value[Value](
    table: Table,
    patient: str,
    rows: Sequence[int],
    column: str,
    values: Sequence[Value | None],
    *,
    is_text: bool = False,
) -> Value | None:
    """The one value that a patient's rows give. Blank rows agree with any. Text may be private, so is never shown."""
    filled = [row for row in rows if values[row] is not None]
    if not filled:
        return None
    first, *others = filled
    for row in others:
        if values[row] != values[first]:
            texts = table.columns.get(key(column), values)
            if is_text:
                difference = f"another {column} here than"
            else:
                difference = f"{column} {texts[row]!r} here but {texts[first]!r}"
            raise table.error(
                row,
                f"patient {patient!r} has {difference} in row {table.numbers[first]}; "
                "if the rows are separate visits, fit with --visit and the column that tells them apart",
            )
    return values[first]


def values_in(table: Table, column: str, kind: ColumnKind, *, strict: bool) -> list[float | str | None]:
    """One for each row. Unless `strict`, a cell that is no number stays text, and so spoils only its own patient."""
    texts = table.column(column)
    if kind is not ColumnKind.NUMBER:
        return [cells.meaning(text, kind) for text in texts]

    decimal_marks = numerals.decimal_marks_in(texts)
    if not decimal_marks and any(map(numerals.reads_either_way, texts)):
        decimal_marks = _decimal_marks_of(table)
    values: list[float | str | None] = []
    for row, text in enumerate(texts):
        try:
            values.append(cells.number(text, decimal_marks))
        except ValueError as error:
            # An ambiguous number cannot be left as text: without its column, it might later be read the wrong way.
            if strict or isinstance(error, numerals.AmbiguousNumberError):
                raise table.error(row, f"in column {column!r}, {error}") from None
            values.append(text)
    return values


def _decimal_marks_of(table: Table) -> str:
    """Those that a column may use, where its own cells do not show it."""
    if table.separator == ";":
        return ".,"  # not even a point can be taken for granted
    if table.separator != "," or len(table.columns) < 2:
        return ""
    # Where commas part the cells, points are decimal, unless some column shows otherwise.
    has_decimal_commas = any("," in numerals.decimal_marks_in(texts) for texts in table.columns.values())
    return ".," if has_decimal_commas else "."


def labels_of_cases(
    table: Table, cases: Cases, column: str, label_columns: Sequence[str], relabel: Mapping[str, str | None] | None
) -> dict[str, str]:
    """By the case's name, less those that `relabel` leaves out. A label may stand on just one of a case's rows."""
    for name in label_columns:
        table.require(name, "--label names the label column")
    is_filled = [any(texts) for texts in zip(*map(table.column, label_columns), strict=True)]
    telling_rows = []
    for rows in cases.rows.values():
        telling_rows += [row for row in rows if is_filled[row]] or rows[:1]
    telling_rows.sort()
    by_row = dict(zip(telling_rows, labels_in(table.only(telling_rows), column, relabel), strict=True))
    row_labels = [by_row.get(row) for row in range(len(table))]
    labels = {name: agreed_value(table, name, rows, column, row_labels) for name, rows in cases.rows.items()}
    return {name: label for name, label in labels.items() if label is not None}


def first_row_of_each_frame(paths: Sequence[str | None], rows: Collection[int]) -> dict[str, int]:
    """By the frame's path. A file that is listed twice is one frame."""
    first_rows: dict[str, int] = {}
    for row in rows:
        if path := paths[row]:
            first_rows.setdefault(path, row)
    return first_rows


def grades_of_frames(table: Table, paths: Sequence[str | None], rows: Sequence[int]) -> list[bool | None]:
    """One for each of a patient's frames."""
    texts = table.column(QUALITY)
    grades: dict[int, bool | None] = {}
    for row in rows:
        meaning = cells.meaning(texts[row])
        if meaning is None:
            grades[row] = None
        elif meaning in _GRADES:
            grades[row] = _GRADES[meaning]
        else:
            raise table.error(row, f"a frame's quality is good, bad or blank, not {meaning!r}; or use --ignore quality")
    return [grades[row] for row in first_row_of_each_frame(paths, rows).values()]
