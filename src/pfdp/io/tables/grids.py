"""From a file's bytes to the grids of cells that it may hold: one for each sheet, or one for each separator."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pfdp.errors import TableError, require

# Far beyond any study's table. They stop a damaged file before it exhausts the memory.
MAX_BYTES = 256 * 2**20
MAX_ROWS = 2_000_000

SEPARATORS = ",;\t|"
#: The first bytes of .xlsx and .ods, and of .xls. Only the first can be read, but all get a message that fits them.
_WORKBOOK_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
#: A program that cannot calculate asks for this, and stores 0 as the value of every formula.
_CALCULATE_ON_OPENING = re.compile(rb'fullCalcOnLoad="(1|true)"')
#: What stands for each byte that is no text in the file's encoding.
UNDECODED = re.compile("[\udc80-\udcff]")

#: Rows with their numbers, as a spreadsheet shows them.
type Rows = Iterator[tuple[int, Sequence[Any]]]


@dataclass(frozen=True)
class Grid:
    """A sheet of a workbook, or text as one separator splits it."""

    #: They are read on demand, and may raise `TableError`.
    rows: Rows
    sheet: str | None = None
    separator: str | None = None


@dataclass(frozen=True)
class BareFormula:
    """A workbook's cell that holds a formula, but not its value."""

    #: Such as "C2".
    cell: str


def grids_in(data: bytes, encoding: str | None = None) -> list[Grid]:
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _visible_sheets(data)
    lines = _lines(data, encoding or "utf-8")
    return [Grid(_split_rows(lines, separator), separator=separator) for separator in SEPARATORS]


def _lines(data: bytes, encoding: str) -> list[str]:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"
    try:
        text = data.decode(encoding, "surrogateescape").removeprefix("\ufeff")
    except LookupError:
        raise TableError(f"there is no encoding {encoding!r}; --encoding takes a name such as cp1252") from None
    except UnicodeError:
        raise TableError(f"it is not {encoding} text; name its encoding with --encoding") from None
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


def _visible_sheets(data: bytes) -> list[Grid]:
    openpyxl = require("openpyxl", "tables", "reading a workbook")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to over the limit of {MAX_BYTES // 2**20} MB")
            # openpyxl shows a cell's value or its formula, never both.
            values = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
            settings = [archive.read(name) for name in archive.namelist() if name.endswith("workbook.xml")]
    except Exception as error:  # openpyxl fails in every way on damaged files
        raise TableError(f"it cannot be read as .xlsx ({error}); save it as .xlsx or 'CSV UTF-8'") from None
    no_values = (None, 0) if any(map(_CALCULATE_ON_OPENING.search, settings)) else (None,)
    return [
        Grid(_sheet_rows(sheet, formulas[sheet.title], no_values), sheet=sheet.title)
        for sheet in values.worksheets
        if sheet.sheet_state == "visible"
    ]


def _sheet_rows(values: Any, formulas: Any, no_values: tuple[int | None, ...]) -> Rows:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs write wrong ones
    try:
        for number, (stored, written) in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
            yield number, [_value(*views, no_values) for views in zip(stored, written, strict=True)]
    except Exception as error:
        raise TableError(f"sheet {values.title!r} is damaged ({error})") from None


def _value(stored: Any, written: Any, no_values: tuple[int | None, ...]) -> Any:
    """A formula that gave empty text has no value either, but its type is then that of text."""
    if written.data_type == "f" and stored.data_type == "n" and stored.value in no_values:
        return BareFormula(written.coordinate)
    return stored.value
