"""Reads a table as people save it: CSV with any usual separator, or an Excel workbook."""

import os
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pfdp.errors import TableError
from pfdp.io.tables.grids import MAX_BYTES, MAX_ROWS, SEPARATORS, UNDECODED, BareFormula, Grid, Rows, grids_in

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
#: A number, or the name of a file. No header that is told by its place alone holds one.
_DATUM = re.compile(r"[\d.,-]+|.*\.[a-z]{3,4}")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_CAPITAL_WITHIN_NAME = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NAME_THE_ENCODING = "name the file's encoding, as in --encoding cp1252, or save it as 'CSV UTF-8' or .xlsx"
# These keep a message short enough to read.
_LONGEST_CAUSE = 500
_MOST_COLUMNS_SHOWN = 60
_MOST_WANTED_SHOWN = 10


@dataclass(frozen=True)
class Table:
    path: Path
    #: Each column's cells as trimmed text, by the `key` of its name. Cells to be used come from `column`.
    columns: dict[str, list[str]]
    #: Each row's number, as a spreadsheet shows it.
    numbers: list[int]
    #: None for a workbook. Semicolons suggest a country that writes decimal commas.
    separator: str | None = None
    #: Each column's name as the file spells it.
    titles: dict[str, str] = field(default_factory=dict)
    #: For each column that has such a cell, the first whose formula has no value, such as "C2".
    bare_formulas: dict[str, str] = field(default_factory=dict)
    #: For each column that has such a cell, the number of the first row with a byte that could not be decoded.
    undecoded: dict[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.numbers)

    def require(self, name: str, advice: str = "") -> None:
        if key(name) in self.columns:
            return
        present = ", ".join(islice(self.columns, _MOST_COLUMNS_SHOWN))
        if "\N{REPLACEMENT CHARACTER}" in present and not name.isascii():
            advice = _NAME_THE_ENCODING
        raise TableError(f"{self.path} has no column {name!r}; it has {present}" + (f"; {advice}" if advice else ""))

    def column(self, name: str) -> list[str]:
        """The cells of a column that is put to use. A fault in any other column does no harm."""
        cells = self.rough_column(name)
        if row := self.undecoded.get(key(name)):
            raise TableError(
                f"{self.path}: row {row} is not UTF-8, or not in the encoding given, in the column {key(name)!r}; "
                + _NAME_THE_ENCODING
            )
        return cells

    def rough_column(self, name: str) -> list[str]:
        """For judging whether to use a column: a byte that could not be decoded does not hinder that."""
        self.require(name)
        if cell := self.bare_formulas.get(key(name)):
            raise TableError(
                f"{self.path}: cell {cell}, in the column {key(name)!r}, holds a formula with no stored value; "
                "open the workbook in a spreadsheet program and save it again"
            )
        return self.columns[key(name)]

    def only(self, rows: Sequence[int]) -> Table:
        """The rows at these indices."""
        columns = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        return replace(self, columns=columns, numbers=[self.numbers[row] for row in rows])

    def error(self, index: int, cause: str) -> TableError:
        """The error to raise about the row at this index."""
        return TableError(f"{self.path}, row {self.numbers[index]}: {cause[:_LONGEST_CAUSE]}")


@dataclass(frozen=True, kw_only=True)
class _Candidate:
    """A grid in which some row could be the header."""

    grid: Grid
    #: That row's number, and the text of each of its cells.
    number: int
    titles: list[str]
    #: How many of the wanted names it holds.
    hits: int
    rows_below: Rows


def key(text: str) -> str:
    """Text as it is compared: letter case, spacing and the way accents are stored make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words_in(name: str) -> tuple[str, ...]:
    """The words and numbers of a name, each as its `key`: "TrainSet_2" has three."""
    return tuple(_WORD.findall(key(_CAPITAL_WITHIN_NAME.sub(" ", name))))


def is_table(path: object) -> bool:
    if not isinstance(path, str | os.PathLike):
        return False
    return Path(path).suffix.lower() in EXTENSIONS and not os.path.isdir(path)


def read_table(
    path: str | os.PathLike[str], wanted: Collection[str], encoding: str | None = None, *, any_header: bool = False
) -> Table:
    """The header is the row that holds most of the `wanted` names. Anything above it is a title.

    With `any_header`, the first full row serves where no row holds any of them.
    """
    path = Path(path)
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise TableError(f"{path} is over the limit of {MAX_BYTES // 2**20} MB for a table")
        data = file.read(MAX_BYTES)
    try:
        candidate = _best_candidate(grids_in(data, encoding), {key(name) for name in wanted}, any_header)
        return _collect(path, candidate)
    except TableError as error:
        raise TableError(f"{path}: {error}") from None


def _best_candidate(grids: list[Grid], wanted: set[str], any_header: bool) -> _Candidate:
    candidates = []
    failures = []
    for grid in grids:
        try:
            if candidate := _find_header(grid, wanted, any_header):
                candidates.append(candidate)
        except TableError as error:  # perhaps only with this separator
            failures.append(error)
    if not candidates:
        raise failures[0] if failures else _no_header(wanted)

    candidates.sort(key=lambda candidate: (candidate.hits, len(candidate.titles)), reverse=True)
    best, *others = candidates
    if best.grid.sheet is not None and others and others[0].hits == best.hits:
        raise TableError(
            f"the sheets {best.grid.sheet!r} and {others[0].grid.sheet!r} both look like the table; keep one"
        )
    return best


def _find_header(grid: Grid, wanted: set[str], any_header: bool) -> _Candidate | None:
    # One column more than the limit is kept, so that going over it shows.
    top_rows = [(number, cells[: MAX_COLUMNS + 1]) for number, cells in islice(grid.rows, _TITLE_ROWS)]
    texts = [[_text(cell) for cell in cells] for _, cells in top_rows]
    hits = [len(wanted.intersection(map(key, row))) for row in texts]
    if any(hits):
        best = hits.index(max(hits))
    elif any_header and any(map(any, texts)):
        widths = [max((place for place, text in enumerate(row) if text), default=-1) for row in texts]
        best = widths.index(max(widths))
        if any(_DATUM.fullmatch(key(text)) for text in texts[best]) or not _splits_fully(grid, texts[best]):
            return None
    else:
        return None
    rows_below = chain(top_rows[best + 1 :], grid.rows)
    return _Candidate(grid=grid, number=top_rows[best][0], titles=texts[best], hits=hits[best], rows_below=rows_below)


def _splits_fully(grid: Grid, cells: list[str]) -> bool:
    """With the wrong separator, a whole line is one cell."""
    return grid.sheet is not None or len(cells) > 1 or not any(mark in cells[0] for mark in SEPARATORS)


def _no_header(wanted: set[str]) -> TableError:
    names = ", ".join(sorted(wanted)[:_MOST_WANTED_SHOWN])
    message = f"none of its first {_TITLE_ROWS} rows is a header with any of the columns {names}"
    if LABEL in wanted:
        message += "; --label names the label column"
    return TableError(message)


def _collect(path: Path, candidate: _Candidate) -> Table:
    header = [key(title) for title in candidate.titles]
    width = len(header)
    places = _places_of_columns(header)
    table = Table(path, {}, [], separator=candidate.grid.separator)
    names = {}
    for written, place in places.items():
        names[place] = name = _printable(written)
        table.columns[name] = []
        table.titles[name] = _printable(candidate.titles[place])
        if name != written:
            table.undecoded[name] = candidate.number
    cells_seen = 0
    for number, values in candidate.rows_below:
        cells_seen += max(len(values), width) if values else 1
        if cells_seen > MAX_CELLS or number > MAX_ROWS:
            raise TableError(f"it is over the limit of {MAX_CELLS:,} cells or {MAX_ROWS:,} rows")
        if all(value in (None, "") for value in values):  # a sheet may have a million of these
            continue
        if candidate.grid.sheet is not None:
            for place, value in enumerate(values):
                if isinstance(value, BareFormula) and place in names:
                    table.bare_formulas.setdefault(names[place], value.cell)
        cells = [_text(value) for value in values]
        if not any(cells) or _repeats_header(cells, header):
            continue
        if any(cells[width:]):
            raise TableError(f"row {number} has more cells than the header; put quotes round text with a separator")
        cells += [""] * (width - len(cells))
        table.numbers.append(number)
        for place, name in names.items():
            table.columns[name].append(cells[place])
            if not cells[place].isascii() and UNDECODED.search(cells[place]):
                table.undecoded.setdefault(name, number)
    if not table.numbers:
        for name in table.bare_formulas:
            table.rough_column(name)
        raise TableError("there are no rows below its header")
    return table


def _printable(name: str) -> str:
    """Each byte that could not be decoded shows as a mark and its code, so that names stay apart."""
    return UNDECODED.sub(lambda byte: f"\N{REPLACEMENT CHARACTER}{ord(byte[0]) % 256:x}", name)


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
    if value is None or isinstance(value, BareFormula):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value)
    if not text.isprintable():
        text = text.translate(_INVISIBLE)
    return text.strip()
