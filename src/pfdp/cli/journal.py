"""Keeps a screening job's finished results beside its output, so that `--resume` can take them up."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from itertools import chain, tee
from pathlib import Path
from typing import IO, Any

from pfdp.input.image import Masked


class Journal:
    """A line for the job, then one for each result, with the size and time of the files behind it."""

    def __init__(self, out: Path, job: str, resume: bool) -> None:
        self.folder = out.with_name(f"{out.name}.resume")
        self._path, self._head = self.folder / "results.jsonl", f"{job}\n".encode()
        self.reused = 0
        if resume and self._path.exists():
            with self._path.open("rb") as file:
                head = file.readline(1000)
            if head != self._head and head.endswith(b"\n"):
                raise ValueError(f"{self.folder} is from a job with another model; run without --resume to start again")
        self._resume = resume

    def __enter__(self) -> Journal:
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(self.folder.with_suffix(""))) from None
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self._path.unlink(missing_ok=True)
        for draft in self.folder.glob(".pfdp-*.part"):  # left by a kill
            draft.unlink(missing_ok=True)
        with suppress(OSError):
            self.folder.rmdir()

    def results(self, kind: type, sources: Iterable[Any], screen: Callable[[Any], Iterable[Any]]) -> Iterator[Any]:
        """The kept results as far as their files are still the same, in the same order; then new ones."""
        marked: Iterator[tuple[Any, Any]] = ((source, _mark(source)) for source in sources)
        names = [field.name for field in fields(kind)]
        with self._path.open("a+b") as file:
            file.seek(0)
            kept = len(self._head) if self._resume and file.readline(1000) == self._head else 0
            for source, mark in marked if kept else ():
                values = _entry(file, mark, len(names))
                if values is None:
                    marked = chain([(source, mark)], marked)
                    break
                kept, self.reused = file.tell(), self.reused + 1
                yield kind(*(tuple(one) if isinstance(one, list) else one for one in values))
            file.truncate(kept)
            file.write(b"" if kept else self._head)
            ahead, behind = tee(marked)
            due = 0.0
            for (_, mark), result in zip(behind, screen(source for source, _ in ahead), strict=True):
                file.write(json.dumps([mark, *(getattr(result, name) for name in names)]).encode() + b"\n")
                if time.monotonic() > due:
                    file.flush()
                    due = time.monotonic() + 0.5
                yield result


def _entry(file: IO[bytes], mark: Any, length: int) -> list[Any] | None:
    """None for a line that was cut short, or is about other files."""
    line = file.readline()
    with suppress(ValueError, TypeError):
        found, *values = json.loads(line)
        if line.endswith(b"\n") and found == mark and len(values) == length:
            return list(values)
    return None


def _mark(source: Any) -> list[Any]:
    if isinstance(source, Masked):
        return [_mark(source.image), _mark(source.mask)]
    if hasattr(source, "frames"):
        return [source.name, repr(source.clinical), *map(_mark, source.frames)]
    try:
        status = os.stat(source)
    except (OSError, ValueError):
        return [source]
    return [source, status.st_size, status.st_mtime_ns]
