"""Keeps a job's finished work beside its output, so that an interrupted job can take it up."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeAlias

from pfdp.atomic import DRAFTS
from pfdp.io.images.reading import Masked
from pfdp.io.tables.patients import Patient

#: What tells whether a case has changed, as plain JSON.
Stamp: TypeAlias = list[Any]

JOURNAL = "results.journal"
#: The most work that a kill loses, in seconds. A flush for every outcome would slow a job of small photos.
_FLUSH_INTERVAL = 0.5
#: Far more than a header holds. It keeps a stray file from being read whole.
_LONGEST_HEADER = 1000
#: Results are medical data, so only their owner may open the folder.
_PRIVATE = 0o700


@contextmanager
def resume_folder(out: Path, kept: str = JOURNAL) -> Iterator[Path]:
    """`OUT.resume`. The files in it that match `kept` stay until the block ends without an error."""
    folder = out.with_name(f"{out.name}.resume")
    try:
        folder.mkdir(mode=_PRIVATE, exist_ok=True)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(out)) from None
    try:
        yield folder
        _remove(folder, kept)
    finally:
        _remove(folder, DRAFTS)  # left by a kill
        with suppress(OSError):  # it still holds work to resume
            folder.rmdir()


def _remove(folder: Path, pattern: str) -> None:
    for file in list(folder.glob(pattern)):
        file.unlink(missing_ok=True)


def stamp_of(case: Any) -> Stamp:
    """The size and time of each file behind a case, and the data that it holds itself."""
    if isinstance(case, Masked):
        return [stamp_of(case.image), stamp_of(case.mask)]
    if isinstance(case, Patient):
        return [case.name, repr(case.clinical), *map(stamp_of, case.frames)]
    try:
        status = os.stat(case)
    except (OSError, ValueError):
        return [case]
    return [case, status.st_size, status.st_mtime_ns]


class Journal:
    """A header for the job, then an entry for each outcome: a line with its stamp, size and checksum, and its bytes.

    First `read` and `keep` the entries that still hold, then `drop_the_rest`, then `add` new ones.
    """

    def __init__(self, file: IO[bytes]) -> None:
        """`file` stands at the first entry."""
        self._file = file
        self._kept_size = file.tell()
        self._next_flush = 0.0

    def read(self, stamp: Stamp) -> bytes | None:
        """The next entry. None if there is none, or it is cut short, damaged or about other files."""
        try:
            kept_stamp, size, checksum = json.loads(self._file.readline())
            if kept_stamp != stamp:
                return None
            packed = self._file.read(size)
        except (ValueError, TypeError):
            return None
        is_whole = len(packed) == size and zlib.crc32(packed) == checksum
        return packed if is_whole else None

    def keep(self) -> None:
        """Keep the entry that was just read."""
        self._kept_size = self._file.tell()

    def drop_the_rest(self) -> None:
        self._file.seek(self._kept_size)
        self._file.truncate()

    def add(self, stamp: Stamp, packed: bytes) -> None:
        line = json.dumps([stamp, len(packed), zlib.crc32(packed)])
        self._file.writelines([line.encode(), b"\n", packed])
        if time.monotonic() > self._next_flush:
            self._file.flush()
            self._next_flush = time.monotonic() + _FLUSH_INTERVAL


@contextmanager
def open_journal(folder: Path, identity: str, *, resume: bool) -> Iterator[Journal]:
    """The journal of the job with this identity. It starts empty unless `resume` is set."""
    header = b"%08x\n" % zlib.crc32(ascii(identity).encode())
    with (folder / JOURNAL).open("a+b") as file:
        file.seek(0)
        found = file.readline(_LONGEST_HEADER) if resume else b""
        if found != header:
            if found.endswith(b"\n"):  # otherwise the job was stopped before it had written its header
                raise ValueError(
                    f"{folder} is from a job with another model or other options; run without --resume to start again"
                )
            file.seek(0)
            file.truncate()
            file.write(header)
        yield Journal(file)
