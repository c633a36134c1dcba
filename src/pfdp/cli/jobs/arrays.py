"""Rows of numbers for each image, written as CSV or NPZ with flat memory."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TypeAlias

import click
import numpy as np

from pfdp.array_types import Array
from pfdp.atomic import replacing
from pfdp.cli import options
from pfdp.cli.jobs import output
from pfdp.cli.jobs.cluster import connected
from pfdp.cli.jobs.journal import Journal, resume_folder
from pfdp.errors import ImageError
from pfdp.io.images.portable import portable
from pfdp.io.images.reading import name_of
from pfdp.runtime import pool
from pfdp.runtime.remote import stream_on

#: Arrays by name, all with the same number of rows.
Arrays: TypeAlias = dict[str, Array]
Outcome: TypeAlias = tuple[str, Arrays | str]


def export(
    extract: Callable[[str], Arrays],
    layout: Arrays,
    job: str,
    paths: Sequence[str],
    out: Path,
    resume: bool,
    workers: int | None,
    scheduler: str | None,
    headings: Sequence[str] | None = None,
) -> None:
    """Write `extract(path)` for every image, and exit. `layout` is a result, for its types and widths."""
    options.require_separate([out], paths)
    problems, attempt, sources = 0, partial(_attempt, extract), options.images_in(paths)

    def work(images: Iterable[str]) -> Iterator[Outcome]:
        if executor:
            return stream_on(executor, attempt, map(portable, images))
        return pool.stream(attempt, images, pool.thread_count(workers))

    def told(found: Iterable[Outcome]) -> Iterator[Outcome]:
        nonlocal problems
        for path, result in output.progress(found, lambda: sum(1 for _ in sources())):
            if isinstance(result, str):
                problems += 1
                click.echo(output.printable(result), err=True)
            yield path, result

    as_csv = options.ending(out, "--out", ["csv", "npz"]) == "csv"
    with connected(scheduler) as executor, resume_folder(out) as folder:
        journal = Journal(folder, job, resume)
        found: Any = journal.results(map(name_of, sources()), work, _packed, partial(_unpacked, layout), _failed)
        with replacing(out, "w" if as_csv else "wb", drafts=folder) as file, closing(found):
            if as_csv:
                _write_csv(file, told(found), headings or _headings(layout))
            else:
                _write_npz(file, told(found), layout, folder)
    if journal.reused:
        click.echo(f"{journal.reused} images were done before the interruption", err=True)
    sys.exit(int(problems > 0))


def _failed(outcome: Outcome) -> bool:
    return isinstance(outcome[1], str)


def _packed(outcome: Outcome) -> bytes:
    """A line with the path and the problem or the number of rows, then the arrays."""
    path, result = outcome
    if isinstance(result, str):
        return json.dumps(outcome).encode()
    arrays = [*result.values()]
    return b"".join([json.dumps([path, len(arrays[0])]).encode(), b"\n", *(array.tobytes() for array in arrays)])


def _unpacked(layout: Arrays, packed: bytes) -> Outcome:
    path, rows = json.loads((file := io.BytesIO(packed)).readline())
    if isinstance(rows, str):
        return path, rows
    arrays = {name: np.empty((rows, *like.shape[1:]), like.dtype) for name, like in layout.items()}
    for array in arrays.values():
        file.readinto(array.data)
    return path, arrays


def _attempt(extract: Callable[[str], Arrays], path: str) -> Outcome:
    try:
        return str(path), extract(path)
    except ImageError as error:
        return str(path), str(error)
    except (ValueError, MemoryError) as error:  # an option that does not fit this image
        return str(path), f"{path}: {error}"


def _headings(layout: Arrays) -> list[str]:
    return [
        f"{name}_{column}" if array.ndim == 2 else name
        for name, array in layout.items()
        for column in range(array.shape[1] if array.ndim == 2 else 1)
    ]


def _write_csv(file: IO[str], outcomes: Iterable[Outcome], headings: Sequence[str]) -> None:
    file.write(output.csv_line(["path", "problem", *headings]))
    for path, result in outcomes:
        table = np.zeros((0, 0)) if isinstance(result, str) else np.column_stack([*result.values()])
        if not len(table):
            file.write(output.csv_line([path, result if isinstance(result, str) else None, *[None] * len(headings)]))
            continue
        # One format for a whole row is several times faster than the csv module. Nine digits hold a float32.
        numbers = (",%.9g" if table.dtype == np.float32 else ",%r") * len(headings) + "\r\n"
        start = output.csv_line([path, None]).removesuffix("\r\n")
        file.writelines(start + numbers % tuple(row) for row in table.tolist())


def _write_npz(file: IO[bytes], outcomes: Iterable[Outcome], layout: Arrays, folder: Path) -> None:
    layout = {"image": np.zeros(0, np.int64), **layout}
    texts: dict[str, list[str]] = {"path": [], "failed": [], "problem": []}
    with ExitStack() as stack:
        spools = {name: stack.enter_context(TemporaryFile(dir=folder)) for name in layout}
        rows = 0
        for path, result in outcomes:
            if isinstance(result, str):
                texts["failed"].append(path)
                texts["problem"].append(result)
                continue
            count = len(next(iter(result.values())))
            for name, array in {"image": np.full(count, len(texts["path"]), np.int64), **result}.items():
                spools[name].write(array.tobytes())
            texts["path"].append(path)
            rows += count
        arrays: dict[str, Array] = {name: np.array(values, str) for name, values in texts.items()}
        for name, like in layout.items():
            spools[name].flush()
            shape = (rows, *like.shape[1:])
            arrays[name] = (
                np.memmap(spools[name], like.dtype, "r", shape=shape)
                if spools[name].tell()
                else np.zeros(shape, like.dtype)
            )
        np.savez(file, **arrays)  # type: ignore[arg-type]
