"""Rows of numbers for each image, written as CSV or NPZ with flat memory."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from pfdp.array_types import Array
from pfdp.cli.jobs.csv_lines import LINE_END, csv_line

#: Arrays by name, all with the same number of rows.
type Arrays = dict[str, Array]

#: Nine significant digits give back any float32 exactly.
_FLOAT32_FORMAT = "%.9g"


@dataclass(frozen=True, slots=True, kw_only=True)
class Measurement:
    """An image's arrays, or its problem."""

    path: str
    arrays: Arrays = field(default_factory=dict)
    #: It names the file.
    problem: str | None = None


def row_count(arrays: Arrays) -> int:
    return max(map(len, arrays.values()), default=0)


def headings_of(layout: Arrays) -> list[str]:
    """An array's name, with a number for each column if it has columns."""
    headings = []
    for name, array in layout.items():
        if array.ndim == 1:
            headings.append(name)
        else:
            headings += [f"{name}_{column}" for column in range(array.shape[1])]
    return headings


def write_csv(file: IO[str], measurements: Iterable[Measurement], headings: Sequence[str]) -> None:
    file.write(csv_line(["path", "problem", *headings]))
    blanks = [None] * len(headings)
    for measurement in measurements:
        if row_count(measurement.arrays) == 0:
            file.write(csv_line([measurement.path, measurement.problem, *blanks]))
            continue
        table = np.column_stack(list(measurement.arrays.values()))
        # One format for a whole row is several times faster than the csv module.
        number_format = _FLOAT32_FORMAT if table.dtype == np.float32 else "%r"
        row_format = f",{number_format}" * len(headings) + LINE_END
        start = csv_line([measurement.path, None]).removesuffix(LINE_END)
        file.writelines(start + row_format % tuple(row) for row in table.tolist())


class _Spool:
    """An array that grows in a temporary file."""

    def __init__(self, file: IO[bytes], example: Array) -> None:
        self._file = file
        self._example = example
        self._rows = 0

    def append(self, rows: Array) -> None:
        self._file.write(rows.tobytes())
        self._rows += len(rows)

    def mapped(self) -> Array:
        shape = (self._rows, *self._example.shape[1:])
        if self._file.tell() == 0:  # an empty file cannot be mapped
            return np.zeros(shape, self._example.dtype)
        self._file.flush()
        return np.memmap(self._file, self._example.dtype, "r", shape=shape)


def write_npz(file: IO[bytes], measurements: Iterable[Measurement], layout: Arrays, scratch: Path | None) -> None:
    """`scratch` is the folder in which the arrays grow."""
    paths: list[str] = []
    failed: list[str] = []
    problems: list[str] = []
    with ExitStack() as stack:
        spools = {}
        for name, example in {"image": np.zeros(0, np.int64), **layout}.items():
            spools[name] = _Spool(stack.enter_context(TemporaryFile(dir=scratch)), example)
        for measurement in measurements:
            if measurement.problem is not None:
                failed.append(measurement.path)
                problems.append(measurement.problem)
                continue
            spools["image"].append(np.full(row_count(measurement.arrays), len(paths), np.int64))
            for name, array in measurement.arrays.items():
                spools[name].append(array)
            paths.append(measurement.path)
        arrays: dict[str, Any] = {
            "path": np.array(paths, str),
            "failed": np.array(failed, str),
            "problem": np.array(problems, str),
        }
        arrays |= {name: spool.mapped() for name, spool in spools.items()}
        np.savez(file, **arrays)
