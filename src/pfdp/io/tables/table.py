"""Reads a table as people save it: CSV with any usual separator, or an Excel workbook."""

import os
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pfdp.errors import TableError
from pfdp.io.tables.grids import MAX_BYTES, MAX_ROWS, Grid, Rows, grids_in

EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
#: The name, in any letter case, of the table that describes the images in its folder.
TABLE_OF_FOLDER = "labels.csv"
# Far beyond any study's table. They stop a damaged file before it exhausts the memory.
MAX_CELLS = 20_000_000
MAX_COLUMNS = 2000

# The columns that mean something to pfdp.
PATH = "path"
LABEL = "label"
GROUP = "group"
MASK = "mask"
QUALITY = "quality"

#: The header is sought in this many rows, which leaves room for a page of title and notes.
_TITLE_ROWS = 50
#: Byte-order marks, zero-width spaces, direction marks, DOS's end of file and NUL.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a\0"))
# These keep a message short enough to read.
_LONGEST_CAUSE = 500
_MOST_COLUMNS_SHOWN = 60
_MOST_WANTED_SHOWN = 10


@dataclass(frozen=True)
class Table:
    path: Path
    #: Each column's cells as trimmed text, by the `key` of its name.
    columns: dict[str, list[str]]
    #: Each row's number, as a spreadsheet shows it.
    numbers: list[int]
    #: Semicolons suggest a country that writes decimal commas.
    semicolons: bool = False

    def __len__(self) -> int:
        return len(self.numbers)

    def require(self, name: str) -> None:
        if key(name) not in self.columns:
            present = ", ".join(islice(self.columns, _MOST_COLUMNS_SHOWN))
            raise TableError(f"{self.path} has no column {name!r}; it has {present}")

    def column(self, name: str) -> list[str]:
        self.require(name)
        return self.columns[key(name)]

    def error(self, index: int, cause: str) -> TableError:
        """The error to raise about the row at this index."""
        return TableError(f"{self.path}, row {self.numbers[index]}: {cause[:_LONGEST_CAUSE]}")


@dataclass(frozen=True, kw_only=True)
class _Candidate:
    """A grid in which some row could be the header."""

    grid: Grid
    #: The `key` of each cell in that row.
    header: list[str]
    #: How many of the wanted names it holds.
    hits: int
    rows_below: Rows


def key(text: str) -> str:
    """Text as it is compared: letter case, spacing and the way accents are stored make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_table(path: object) -> bool:
    if not isinstance(path, str | os.PathLike):
        return False
    return Path(path).suffix.lower() in EXTENSIONS and not os.path.isdir(path)


def read_table(path: str | os.PathLike[str], wanted: Collection[str]) -> Table:
    """The header is the row that holds most of the `wanted` names. Anything above it is a title."""
    path = Path(path)
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise TableError(f"{path} is over the limit of {MAX_BYTES // 2**20} MB for a table")
        data = file.read(MAX_BYTES)
    try:
        candidate = _best_candidate(grids_in(data), {key(name) for name in wanted})
        return _collect(path, candidate)
    except TableError as error:
        raise TableError(f"{path}: {error}") from None


def _best_candidate(grids: list[Grid], wanted: set[str]) -> _Candidate:
    candidates = []
    failures = []
    for grid in grids:
        try:
            if candidate := _find_header(grid, wanted):
                candidates.append(candidate)
        except TableError as error:  # perhaps only with this separator
            failures.append(error)
    if not candidates:
        raise failures[0] if failures else _no_header(wanted)

    candidates.sort(key=lambda candidate: (candidate.hits, len(candidate.header)), reverse=True)
    best, *others = candidates
    if best.grid.sheet is not None and others and others[0].hits == best.hits:
        raise TableError(
            f"the sheets {best.grid.sheet!r} and {others[0].grid.sheet!r} both look like the table; keep one"
        )
    return best


def _find_header(grid: Grid, wanted: set[str]) -> _Candidate | None:
    # One column more than the limit is kept, so that going over it shows.
    top_rows = [(number, cells[: MAX_COLUMNS + 1]) for number, cells in islice(grid.rows, _TITLE_ROWS)]
    headers = [[key(_text(cell)) for cell in cells] for _, cells in top_rows]
    hits = [len(wanted.intersection(header)) for header in headers]
    if not any(hits):
        return None
    best = hits.index(max(hits))
    rows_below = chain(top_rows[best + 1 :], grid.rows)
    return _Candidate(grid=grid, header=headers[best], hits=hits[best], rows_below=rows_below)


def _no_header(wanted: set[str]) -> TableError:
    names = ", ".join(sorted(wanted)[:_MOST_WANTED_SHOWN])
    message = f"none of its first {_TITLE_ROWS} rows is a header with any of the columns {names}"
    if LABEL in wanted:
        message += "; --label names the label column"
    return TableError(message)


def _collect(path: Path, candidate: _Candidate) -> Table:
    header = candidate.header
    width = len(header)
    places = _places_of_columns(header)
    columns: dict[str, list[str]] = {name: [] for name in places}
    numbers = []
    cells_seen = 0
    for number, values in candidate.rows_below:
        cells_seen += max(len(values), width) if values else 1
        if cells_seen > MAX_CELLS or number > MAX_ROWS:
            raise TableError(f"it is over the limit of {MAX_CELLS:,} cells or {MAX_ROWS:,} rows")
        if all(value in (None, "") for value in values):  # a sheet may have a million of these
            continue
        cells = [_text(value) for value in values]
        if not any(cells) or _repeats_header(cells, header):
            continue
        if any(cells[width:]):
            raise TableError(f"row {number} has more cells than the header; put quotes round text with a separator")
        cells += [""] * (width - len(cells))
        numbers.append(number)
        for name, place in places.items():
            columns[name].append(cells[place])
    if not numbers:
        raise TableError("there are no rows below its header")
    return Table(path, columns, numbers, semicolons=candidate.grid.separator == ";")


def _places_of_columns(header: Sequence[str]) -> dict[str, int]:
    """A column without a name is passed over."""
    if len(header) > MAX_COLUMNS:
        raise TableError(f"it is over the limit of {MAX_COLUMNS} columns")
    places = {}
    for place, name in enumerate(header):
        if name in places:
            raise TableError(f"two columns are named {name!r}; rename or remove one")
        if name:
            places[name] = place
    return places


def _repeats_header(cells: list[str], header: list[str]) -> bool:
    """As happens where files were joined. The first cell settles it quickly for nearly every row."""
    return key(cells[0]) == header[0] and [key(cell) for cell in cells] == header


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value)
    if not text.isprintable():
        text = text.translate(_INVISIBLE)
    return text.strip()
