"""From a file's bytes to the grids of cells that it may hold: one for each sheet, or one for each separator."""

import codecs
import csv
import io
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from pfdp.errors import TableError, require

# Far beyond any study's table. They stop a damaged file before it exhausts the memory.
MAX_BYTES = 256 * 2**20
MAX_ROWS = 2_000_000

_SEPARATORS = ",;\t|"
#: The first bytes of .xlsx and .ods, and of .xls. Only the first can be read, but all get a message that fits them.
_WORKBOOK_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")

#: Rows with their numbers, as a spreadsheet shows them.
Rows: TypeAlias = Iterator[tuple[int, Sequence[Any]]]


@dataclass(frozen=True)
class Grid:
    """A sheet of a workbook, or text as one separator splits it."""

    #: They are read on demand, and may raise `TableError`.
    rows: Rows
    sheet: str | None = None
    separator: str | None = None


def grids_in(data: bytes) -> list[Grid]:
    if data.startswith(_WORKBOOK_SIGNATURES):
        return [Grid(_sheet_rows(sheet), sheet=sheet.title) for sheet in _visible_sheets(data)]
    lines = _lines(data)
    return [Grid(_split_rows(lines, separator), separator=separator) for separator in _SEPARATORS]


def _lines(data: bytes) -> list[str]:
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise TableError(f"row {row} is not UTF-8 text; save the table as 'CSV UTF-8' or as .xlsx") from None
    if max(text.count("\n"), text.count("\r")) > MAX_ROWS:
        raise TableError(f"it is over the limit of {MAX_ROWS:,} rows")
    return io.StringIO(text, newline=None).readlines()


def _split_rows(lines: list[str], separator: str) -> Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            if cells and _swallowed_the_rest(cells[-1]):
                raise csv.Error("a quotation mark is never closed")
            yield number, cells
    except csv.Error as error:
        raise TableError(f"near row {number}: {error}") from None


def _swallowed_the_rest(cell: str) -> bool:
    """After an open quotation mark, `csv` takes all the remaining lines for one cell."""
    return cell.endswith("\n") and cell.count("\n") > 1


def _visible_sheets(data: bytes) -> list[Any]:
    openpyxl = require("openpyxl", "tables", "reading a workbook")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to over the limit of {MAX_BYTES // 2**20} MB")
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Exception as error:  # openpyxl fails in every way on damaged files
        raise TableError(f"it cannot be read as .xlsx ({error}); save it as .xlsx or 'CSV UTF-8'") from None
    return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _sheet_rows(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs write wrong ones
    try:
        yield from enumerate(sheet.iter_rows(values_only=True), 1)
    except Exception as error:
        raise TableError(f"sheet {sheet.title!r} is damaged ({error})") from None
