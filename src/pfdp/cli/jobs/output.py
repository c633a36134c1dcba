"""Rows as a table for people, or as CSV or JSON Lines for programs."""

from __future__ import annotations

import csv
import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from typing import IO, TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pfdp.models.image.model import Model
    from pfdp.models.result import Result

T = TypeVar("T")
#: Of the longest code, and of a box in a photo of up to 9,999 pixels a side.
_NOTE_WIDTH, _BOX_WIDTH = 10, 19
_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or break a line."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def located(path: str | None, problem: str) -> str:
    """A problem that names its file once."""
    return problem if path is None or problem.startswith(path) else f"{path}: {problem}"


def progress(items: Iterable[T], total: Callable[[], int], unit: str = " images") -> Iterable[T]:
    """A bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total(), unit=unit, leave=False)


def csv_line(row: Sequence[Any]) -> str:
    """A row that starts with a path, such that a spreadsheet takes no text for a formula."""
    cells, quoted = list(row), False
    for index, cell in enumerate(cells):
        if isinstance(cell, str):
            if cell.lstrip().startswith(_FORMULA_STARTS):
                cells[index] = ("'" if index else "./") + cell  # the path still opens its file
            # Where the spreadsheet splits on semicolons or tabs, those would start a new cell.
            quoted = quoted or ";" in cell or "\t" in cell
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC if quoted else csv.QUOTE_MINIMAL).writerow(cells)
    return line.getvalue()


def write_csv(file: IO[str], model: Any, results: Iterable[Any]) -> Iterator[Result]:
    names = [] if model.per_patient else model.counted
    more = ["group", "views"] if model.per_patient else [f"count_{name}" for name in names]
    file.write(csv_line(["path", "label", "score", "problem", *more, "box", "code", "uncertain", "turn"]))
    for result in results:
        cells = [result.group, len(result.frames)] if model.per_patient else map(result.counts.get, names)
        answer = [result.path, result.label, result.score, result.problem, *cells]
        file.write(csv_line([*answer, _box(result), result.code, str(result.uncertain).lower(), result.turn]))
        yield result


def _box(result: Result) -> str | None:
    """As `--roi` takes it."""
    return ",".join(map(str, result.box)) if result.box else None


def json_line(result: Result) -> str:
    return json.dumps({field.name: getattr(result, field.name) for field in fields(result)}) + "\n"


def write_jsonl(file: IO[str], model: Model, results: Iterable[Result]) -> Iterator[Result]:
    for result in results:
        file.write(json_line(result))
        yield result


def write_table(file: IO[str], model: Model, results: Iterable[Result]) -> Iterator[Result]:
    """The path comes last, so that the columns line up without knowing the rows to come."""
    width = max(len("problem"), *map(len, model.classes))
    write: Callable[..., None] = print
    if file.isatty():
        from tqdm import tqdm

        write = tqdm.write  # keeps the progress bar below the rows
    has_boxes = bool(model.finder)

    def write_row(label: str, score: str, note: str, box: str, name: str | None) -> None:
        boxes = f"{box:<{_BOX_WIDTH}}  " if has_boxes else ""
        write(printable(f"{label:<{width}}  {score:>5}  {note:<{_NOTE_WIDTH}}  {boxes}{name}"), file=file)

    write_row("label", "score", "note", "box", "patient" if model.per_patient else "path")
    for result in results:
        box = _box(result) or "-"
        if result.problem:
            write_row("problem", "-", result.code or "-", box, located(result.name, result.problem))
        else:
            note = "uncertain" if result.uncertain else "-"
            write_row(str(result.label), f"{result.score:.2f}", note, box, result.name)
        yield result


WRITERS = {"table": write_table, "csv": write_csv, "jsonl": write_jsonl}
