"""Groups of copies as a table for people, or as CSV or JSON Lines for programs."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pfdp.cli.jobs.csv_lines import csv_line
from pfdp.cli.terminal import printable


class CopyRow(NamedTuple):
    #: Counted from 1.
    group: int
    path: str
    score: float


CSV_HEADINGS = csv_line(CopyRow._fields)
TABLE_HEADINGS = "group  score  path\n"


def _table_lines(rows: Iterable[CopyRow]) -> Iterator[str]:
    yield TABLE_HEADINGS
    for row in rows:
        yield f"{row.group:5}  {row.score:5.2f}  {printable(row.path)}\n"


def _csv_lines(rows: Iterable[CopyRow]) -> Iterator[str]:
    yield CSV_HEADINGS
    for row in rows:
        yield csv_line(row, path_index=CopyRow._fields.index("path"))


def _json_lines(rows: Iterable[CopyRow]) -> Iterator[str]:
    for row in rows:
        yield json.dumps(row._asdict()) + "\n"


#: By the name of each format.
LINES: dict[str, Callable[[Iterable[CopyRow]], Iterator[str]]] = {
    "table": _table_lines,
    "csv": _csv_lines,
    "jsonl": _json_lines,
}
