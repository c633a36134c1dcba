"""Results as a table for people, or as CSV or JSON Lines for programs."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import fields
from typing import IO, TYPE_CHECKING

from pfdp.cli.jobs.csv_lines import csv_line
from pfdp.cli.terminal import printable
from pfdp.errors import ImageError
from pfdp.models.patient.result import PatientResult

if TYPE_CHECKING:
    from pfdp.models.base import ScreeningModel
    from pfdp.models.result import Result

#: In CSV, before and after the model's own.
FIRST_COLUMNS = ("path", "label", "score", "problem")
LAST_COLUMNS = ("box", "code", "uncertain", "turn")
#: After those, where a model of images judges patients.
PATIENT_COLUMNS = ("group", "views")
#: Of the longest code.
_NOTE_WIDTH = len("unreadable")
#: Of a box in a photo of up to 9,999 pixels a side.
_BOX_WIDTH = len("9999,9999,9999,9999")


def named_problem(result: Result) -> str:
    """A result's problem, after the name of what has it."""
    # An `ImageError` names the file that could not be read.
    is_named = result.code == ImageError.code and result.name == result.path
    if is_named or result.name is None:
        return str(result.problem)
    return f"{result.name}: {result.problem}"


def json_line(result: Result) -> str:
    return json.dumps({field.name: getattr(result, field.name) for field in fields(result)}) + "\n"


def _box_text(result: Result) -> str | None:
    """As `--roi` takes it."""
    return ",".join(map(str, result.box)) if result.box else None


class RowWriter(ABC):
    """Writes its headings when it is made."""

    def __init__(self, file: IO[str], model: ScreeningModel[Result], *, is_grouped: bool = False) -> None:
        self._file = file
        self._model = model

    @abstractmethod
    def write(self, result: Result) -> None: ...


class CsvWriter(RowWriter):
    def __init__(self, file: IO[str], model: ScreeningModel[Result], *, is_grouped: bool = False) -> None:
        super().__init__(file, model, is_grouped=is_grouped)
        self._adds_patient = is_grouped and tuple(model.columns) != PATIENT_COLUMNS
        added = PATIENT_COLUMNS if self._adds_patient else ()
        file.write(csv_line([*FIRST_COLUMNS, *model.columns, *LAST_COLUMNS, *added]))

    def write(self, result: Result) -> None:
        row = [
            result.path,
            result.label,
            result.score,
            result.problem,
            *self._model.cells(result),
            _box_text(result),
            result.code,
            "true" if result.uncertain else "false",
            result.turn,
        ]
        if self._adds_patient and isinstance(result, PatientResult):
            row += [result.group, len(result.frames)]
        self._file.write(csv_line(row))


class JsonLinesWriter(RowWriter):
    def write(self, result: Result) -> None:
        self._file.write(json_line(result))


class TableWriter(RowWriter):
    """The name comes last, so that the columns line up without knowing the rows to come."""

    def __init__(self, file: IO[str], model: ScreeningModel[Result], *, is_grouped: bool = False) -> None:
        super().__init__(file, model, is_grouped=is_grouped)
        self._label_width = max(map(len, ["problem", *model.classes]))
        self._print: Callable[..., None] = print
        if file.isatty():
            from tqdm import tqdm

            self._print = tqdm.write  # keeps the progress bar below the rows
        self._write_row("label", "score", "note", "box", "patient" if is_grouped else model.case_word)

    def write(self, result: Result) -> None:
        box = _box_text(result) or "-"
        if result.problem:
            self._write_row("problem", "-", result.code or "-", box, named_problem(result))
        else:
            note = "uncertain" if result.uncertain else "-"
            self._write_row(str(result.label), f"{result.score:.2f}", note, box, str(result.name))

    def _write_row(self, label: str, score: str, note: str, box: str, name: str) -> None:
        cells = [label.ljust(self._label_width), score.rjust(len("score")), note.ljust(_NOTE_WIDTH)]
        if self._model.finder:
            cells.append(box.ljust(_BOX_WIDTH))
        cells.append(name)
        self._print(printable("  ".join(cells)), file=self._file)


#: By the name of each format.
WRITERS: dict[str, type[RowWriter]] = {"table": TableWriter, "csv": CsvWriter, "jsonl": JsonLinesWriter}
