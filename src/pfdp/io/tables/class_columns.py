"""Labels that a table gives as one column for each class, with a mark in the row's own."""

from collections.abc import Collection, Sequence

from pfdp.errors import TableError
from pfdp.io.tables import cells
from pfdp.io.tables.cells import ColumnKind
from pfdp.io.tables.table import Table, key

#: What stands between the findings of a row that has several.
FINDINGS_JOINED_BY = "|"
#: The label of a row with no mark.
_NO_FINDING = "none"
#: A column with more different values than this is unlikely to be one of labels.
_MOST_USUAL_CLASSES = 20


def named_columns(table: Table, label: str) -> list[str]:
    """The columns that `label` names between commas. Empty if it is the name of one column."""
    if key(label) in table.columns or "," not in label:
        return []
    return [key(name) for name in label.split(",")]


def found_columns(table: Table, taken: Collection[str | None]) -> list[str]:
    """The columns that hold only marks, if most rows have just one. Those `taken` have another use."""
    others = {key(name) for name in taken if name}
    free = {name: set(texts) for name, texts in table.columns.items() if name not in others}
    marked = [name for name, texts in free.items() if all(_is_marked(text) is not None for text in texts)]
    if len(marked) < 2:
        return []
    rows = zip(*(table.columns[name] for name in marked), strict=True)
    if sum(sum(bool(_is_marked(text)) for text in row) == 1 for row in rows) <= len(table) / 2:
        return []
    for name, texts in free.items():
        # Beside a column `diagnosis`, the marks may well be `male` and `female`.
        if name not in marked and 1 < len(texts) <= min(_MOST_USUAL_CLASSES, len(table) - 1):
            raise TableError(
                f"{table.path} has no column 'label'; --label names the label column, such as {name!r}, "
                f"or one column for each class, as in --label '{','.join(marked)}'"
            )
    return marked


def labels_from_columns(table: Table, columns: Sequence[str]) -> list[str]:
    """The name of each row's marked column, or of all of them where it has several."""
    findings: list[list[str]] = [[] for _ in range(len(table))]
    for name in columns:
        for row, text in enumerate(table.column(name)):
            is_marked = _is_marked(text)
            if is_marked is None:
                raise table.error(
                    row,
                    f"its {name} is neither 1 nor 0; where -1 marks an uncertain case, "
                    "name one column with --label, and map its values with --relabel",
                )
            if is_marked:
                findings[row].append(table.titles.get(name, name))
    return [FINDINGS_JOINED_BY.join(names) or _NO_FINDING for names in findings]


def _is_marked(text: str) -> bool | None:
    """None for a cell that is neither a mark nor the lack of one."""
    if not text:
        return False
    return {cells.YES: True, cells.NO: False}.get(cells.meaning(text, ColumnKind.TICKS) or "")
