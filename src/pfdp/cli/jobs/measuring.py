"""The job of `pfdp features`: rows of numbers for each image."""

import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from pfdp.cli.jobs.array_files import Arrays, Measurement, row_count, write_csv, write_npz
from pfdp.cli.jobs.runner import RunOptions, running
from pfdp.cli.status import ExitStatus
from pfdp.cli.terminal import tell
from pfdp.errors import ImageError
from pfdp.io.images.portable import portable
from pfdp.io.images.reading import Source, name_of
from pfdp.runtime import pool
from pfdp.runtime.remote import stream_on

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from pfdp.models.base import Case


@dataclass(frozen=True, kw_only=True)
class MeasuringJob:
    #: From an image's path to its arrays.
    measure: Callable[[str], Arrays]
    #: Some image's arrays, for their names, types and widths.
    layout: Arrays
    #: Of the values' columns in CSV.
    headings: Sequence[str]
    #: All that decides the numbers, as text.
    settings: str
    list_images: Callable[[], Iterable[Source]]

    def identity(self) -> str:
        return self.settings

    def cases(self) -> Iterable[str]:
        """The paths alone: a table's masks play no part."""
        return (str(name_of(image)) for image in self.list_images())

    def work(self, cases: Iterable[Case], workers: int | None, executor: Executor | None) -> Iterator[Measurement]:
        attempt = partial(_attempt, self.measure)
        if executor:
            return stream_on(executor, attempt, map(portable, cases))
        return pool.stream(attempt, cases, pool.thread_count(workers))

    def has_problem(self, outcome: Measurement) -> bool:
        return outcome.problem is not None

    def pack(self, outcome: Measurement) -> bytes:
        """A line with the path, the problem and the number of rows; then the arrays."""
        line = json.dumps([outcome.path, outcome.problem, row_count(outcome.arrays)])
        return b"".join([line.encode(), b"\n", *(array.tobytes() for array in outcome.arrays.values())])

    def unpack(self, packed: bytes) -> Measurement:
        file = io.BytesIO(packed)
        path, problem, rows = json.loads(file.readline())
        if problem is not None:
            return Measurement(path=path, problem=problem)
        arrays = {}
        for name, example in self.layout.items():
            arrays[name] = np.empty((rows, *example.shape[1:]), example.dtype)
            file.readinto(arrays[name].data)
        return Measurement(path=path, arrays=arrays)


def _attempt(measure: Callable[..., Arrays], image: Case) -> Measurement:
    path = str(image)
    try:
        return Measurement(path=path, arrays=measure(image))
    except ImageError as error:
        return Measurement(path=path, problem=str(error))
    except (ValueError, MemoryError) as error:  # an option that does not fit this image
        return Measurement(path=path, problem=f"{path}: {error}")


def run_measuring(job: MeasuringJob, options: RunOptions, *, as_npz: bool) -> ExitStatus:
    with running(job, options, binary=as_npz) as run:

        def measurements() -> Iterator[Measurement]:
            for _, measurement in run.outcomes():
                if measurement.problem is not None:
                    tell(measurement.problem)
                yield measurement

        if as_npz:
            write_npz(run.file, measurements(), job.layout, run.scratch)
        else:
            write_csv(run.file, measurements(), job.headings)
    if run.reused:
        tell(f"{run.reused} images were done before the interruption")
    return run.status
