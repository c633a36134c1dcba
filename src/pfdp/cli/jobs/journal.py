"""Keeps a job's finished work beside its output, so that an interrupted job can take it up."""

import json
import os
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, tee
from pathlib import Path
from typing import IO, Any, TypeVar

from pfdp.atomic import DRAFTS
from pfdp.io.images.reading import Masked

R = TypeVar("R")
JOURNAL = "results.journal"


@contextmanager
def resume_folder(out: Path, kept: str = JOURNAL) -> Iterator[Path]:
    """`OUT.resume`. The files in it that match `kept` stay until the block ends without an error."""
    folder = out.with_name(f"{out.name}.resume")
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(out)) from None
    spent = [DRAFTS]  # left by a kill
    try:
        yield folder
        spent.append(kept)
    finally:
        for file in [file for pattern in spent for file in folder.glob(pattern)]:
            file.unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()


class Journal:
    """A line for the job, then each result after a line with the size and time of the files behind it."""

    def __init__(self, folder: Path, job: str, resume: bool) -> None:
        """`job` differs between jobs that would give one file different results."""
        self._path, self._head = folder / JOURNAL, b"%08x\n" % zlib.crc32(ascii(job).encode())
        self._resume, self.reused = resume, 0
        if resume and self._path.exists():
            with self._path.open("rb") as file:
                head = file.readline(1000)
            if head != self._head and head.endswith(b"\n"):
                raise ValueError(
                    f"{folder} is from a job with another model or other options; run without --resume to start again"
                )

    def results(
        self,
        sources: Iterable[Any],
        work: Callable[[Iterable[Any]], Iterable[R]],
        pack: Callable[[R], bytes],
        unpack: Callable[[bytes], R],
        failed: Callable[[R], bool],
    ) -> Iterator[R]:
        """The kept results as far as their files are still the same, in the same order; then new ones.

        A failure is tried again, since its cause may have passed: a missing extra, a share that was offline.
        """
        marked: Iterator[tuple[Any, Any]] = ((source, _mark(source)) for source in sources)
        with self._path.open("a+b") as file:
            file.seek(0)
            kept = len(self._head) if self._resume and file.readline(1000) == self._head else 0
            for source, mark in marked if kept else ():
                packed = _entry(file, mark)
                if packed is None or (failed(result := unpack(packed)) and [*map(pack, work([source]))] != [packed]):
                    marked = chain([(source, mark)], marked)
                    break
                kept, self.reused = file.tell(), self.reused + 1
                yield result
            file.truncate(kept)
            file.write(b"" if kept else self._head)
            ahead, behind = tee(marked)
            due = 0.0
            for (_, mark), result in zip(behind, work(source for source, _ in ahead), strict=True):
                packed = pack(result)
                file.writelines([json.dumps([mark, len(packed), zlib.crc32(packed)]).encode(), b"\n", packed])
                if time.monotonic() > due:
                    file.flush()
                    due = time.monotonic() + 0.5
                yield result


def _entry(file: IO[bytes], mark: Any) -> bytes | None:
    """None for an entry that was cut short or damaged, or is about other files."""
    with suppress(ValueError, TypeError):
        found, size, check = json.loads(file.readline())
        if found == mark and len(packed := file.read(size)) == size and zlib.crc32(packed) == check:
            return packed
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
