"""Reads a table as people save it: CSV with any usual separator, or an Excel workbook."""

import csv
import io
import os
import unicodedata
import warnings
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from pfdp.errors import TableError, require

EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
MAX_BYTES = 256 * 2**20
MAX_CELLS = 20_000_000
MAX_ROWS, MAX_COLUMNS = 2_000_000, 2000
_TITLE_ROWS = 50
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a\0"))

#: Rows with their numbers, as a spreadsheet shows them.
Rows: TypeAlias = Iterator[tuple[int, Sequence[Any]]]


@dataclass(frozen=True)
class Table:
    path: Path
    #: Each column's cells as trimmed text, by the `key` of its name.
    columns: dict[str, list[str]]
    numbers: list[int]
    #: Semicolons suggest a country that writes decimal commas.
    semicolons: bool = False

    def __len__(self) -> int:
        return len(self.numbers)

    def column(self, name: str) -> list[str]:
        if key(name) not in self.columns:
            raise TableError(f"{self.path} has no column {name!r}; it has {', '.join(islice(self.columns, 60))}")
        return self.columns[key(name)]

    def error(self, index: int, cause: str) -> TableError:
        return TableError(f"{self.path}, row {self.numbers[index]}: {cause[:500]}")


def key(text: str) -> str:
    """Text as it is compared: letter case, spacing and the way accents are stored make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_table(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and Path(path).suffix.lower() in EXTENSIONS and not os.path.isdir(path)


def read_table(path: str | os.PathLike[str], wanted: Collection[str]) -> Table:
    """The header is the row that holds most of the `wanted` names. Anything above it is a title."""
    path = Path(path)
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise TableError(f"{path} is over the limit of {MAX_BYTES >> 20} MB for a table")
        data = file.read(MAX_BYTES)
    try:
        workbook = data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0"))
        readings = _sheets(data) if workbook else _separations(data)
        return _collect(path, *_find_header(readings, {key(name) for name in wanted}, workbook))
    except TableError as error:
        raise TableError(f"{path}: {error}") from None


def _separations(data: bytes) -> dict[str, Rows]:
    try:
        text = require("webencodings", "tables", "reading a table").decode(data, "utf-8", "strict")[0]
    except UnicodeError as error:
        row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise TableError(f"row {row} is not UTF-8 text; save the table as 'CSV UTF-8' or as .xlsx") from None

    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise TableError(f"it is over the limit of {MAX_ROWS:,} rows")
    lines = io.StringIO(text, newline=None).readlines()

    def rows(separator: str) -> Rows:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        number = 0
        try:
            for number, cells in enumerate(reader, 1):
                if cells and cells[-1].endswith("\n") and cells[-1].count("\n") > 1:
                    raise csv.Error("a quotation mark is never closed")
                yield number, cells
        except csv.Error as error:
            raise TableError(f"near row {number}: {error}") from None

    return {separator: rows(separator) for separator in ",;\t|"}


def _sheets(data: bytes) -> dict[str, Rows]:
    openpyxl = require("openpyxl", "tables", "reading a workbook")

    def rows(sheet: Any) -> Rows:
        sheet.reset_dimensions()  # some programs write wrong ones
        try:
            yield from enumerate(sheet.iter_rows(values_only=True), 1)
        except Exception as error:
            raise TableError(f"sheet {sheet.title!r} is damaged ({error})") from None

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to over the limit of {MAX_BYTES >> 20} MB")
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Exception as error:  # openpyxl fails in every way on damaged files
        raise TableError(f"it cannot be read as .xlsx ({error}); save it as .xlsx or 'CSV UTF-8'") from None
    return {sheet.title: rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _find_header(readings: dict[str, Rows], wanted: set[str], workbook: bool) -> tuple[str, list[str], Rows]:
    found, failure = [], None
    for name, rows in readings.items():
        try:
            top = [(number, cells[: MAX_COLUMNS + 1]) for number, cells in islice(rows, _TITLE_ROWS)]
        except TableError as error:  # perhaps only with this separator
            failure = failure or error
            continue
        headers = [[key(_text(cell)) for cell in cells] for _, cells in top]
        hits = [len(wanted.intersection(header)) for header in headers]
        if any(hits):
            at = hits.index(max(hits))
            found.append((hits[at], len(headers[at]), name, headers[at], chain(top[at + 1 :], rows)))
    if not found:
        names = ", ".join(sorted(wanted)[:10])
        cause = f"none of its first {_TITLE_ROWS} rows is a header with any of the columns {names}"
        raise failure or TableError(cause + "; --label names the label column" * ("label" in wanted))
    found.sort(key=lambda one: one[:2], reverse=True)
    if workbook and len(found) > 1 and found[0][0] == found[1][0]:
        raise TableError(f"the sheets {found[0][2]!r} and {found[1][2]!r} both look like the table; keep one")
    return found[0][2:]


def _collect(path: Path, reading: str, header: list[str], rows: Iterable[tuple[int, Sequence[Any]]]) -> Table:
    if len(header) > MAX_COLUMNS:
        raise TableError(f"it is over the limit of {MAX_COLUMNS} columns")
    places = {name: place for place, name in enumerate(header) if name}
    for place, name in enumerate(header):
        if name and places[name] != place:
            raise TableError(f"two columns are named {name!r}; rename or remove one")
    table, seen, width = Table(path, {name: [] for name in places}, [], reading == ";"), 0, len(header)
    for number, raw in rows:
        seen += max(len(raw), width) if raw else 1
        if seen > MAX_CELLS or number > MAX_ROWS:
            raise TableError(f"it is over the limit of {MAX_CELLS:,} cells or {MAX_ROWS:,} rows")
        cells = [_text(cell) for cell in raw] if any(cell not in (None, "") for cell in raw) else []
        if not any(cells) or (key(cells[0]) == header[0] and [*map(key, cells)] == header):
            continue  # blank, or the header again where files were joined
        if any(cells[width:]):
            raise TableError(f"row {number} has more cells than the header; put quotes round text with a separator")
        cells += [""] * (width - len(cells))
        table.numbers.append(number)
        for name, place in places.items():
            table.columns[name].append(cells[place])
    if not table.numbers:
        raise TableError("there are no rows below its header")
    return table


def _text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = "" if cell is None else str(cell)
    return (text if text.isprintable() else text.translate(_INVISIBLE)).strip()
