"""Rows of numbers for each image, written as CSV or NPZ with flat memory."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeAlias

import click
import numpy as np

from pfdp.atomic import replacing
from pfdp.cli import options, output
from pfdp.cli.cluster import connected
from pfdp.errors import ImageError
from pfdp.input.travel import portable
from pfdp.kernels.batch import Array
from pfdp.runtime import pool
from pfdp.runtime.remote import stream_on

#: Arrays by name, all with the same number of rows.
Arrays: TypeAlias = dict[str, Array]
Outcome: TypeAlias = tuple[str, Arrays | str]


def export(
    extract: Callable[[str], Arrays],
    layout: Arrays,
    paths: Sequence[str],
    out: Path,
    workers: int | None,
    scheduler: str | None,
    headings: Sequence[str] | None = None,
) -> None:
    """Write `extract(path)` for every image, and exit. `layout` is a result, for its types and widths."""
    problems = 0

    def outcomes() -> Iterable[Outcome]:
        nonlocal problems
        attempt, images = partial(_attempt, extract), options.images_in(paths)
        if executor:
            found = stream_on(executor, attempt, map(portable, images))
        else:
            found = pool.stream(attempt, images, pool.thread_count(workers))
        for path, result in output.progress(found, lambda: sum(1 for _ in options.images_in(paths))):
            if isinstance(result, str):
                problems += 1
                click.echo(output.printable(result), err=True)
            yield path, result

    as_csv = options.ending(out, "--out", ["csv", "npz"]) == "csv"
    with connected(scheduler) as executor, replacing(out, "w" if as_csv else "wb") as file:
        if as_csv:
            _write_csv(file, outcomes(), headings or _headings(layout))
        else:
            _write_npz(file, outcomes(), layout, out.resolve().parent)
    sys.exit(int(problems > 0))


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
