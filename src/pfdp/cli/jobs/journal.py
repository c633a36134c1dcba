"""Keeps a job's finished work beside its output, so that an interrupted job can take it up."""

import io
import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pfdp.atomic import NamedFile
from pfdp.io.images.reading import Masked
from pfdp.io.tables.patients import Patient

#: What tells whether a case has changed, as plain JSON.
type Stamp = list[Any]

JOURNAL = "results.journal"
#: The most work that a kill loses, in seconds. A flush for every outcome would slow a job of small photos.
_FLUSH_INTERVAL = 0.5
#: And in bytes, which is about ten outcomes. It bounds the loss of a job that is killed while it waits for a file.
_BUFFER_SIZE = 8192
#: Far more than a header holds. It keeps a stray file from being read whole.
_LONGEST_HEADER = 1000


def stamp_of(case: Any) -> Stamp:
    """The size and time of each file behind a case, and the data that it holds itself."""
    if isinstance(case, Masked):
        return [stamp_of(case.image), stamp_of(case.mask)]
    if isinstance(case, Patient):
        return [case.name, repr(case.clinical), *map(stamp_of, case.frames)]
    try:
        status = os.stat(case)
    except OSError, ValueError:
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
        except ValueError, TypeError:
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
def open_journal(folder: Path, identity: str, *, resume: bool, restart: bool) -> Iterator[Journal]:
    """The journal of the job with this identity. Earlier work is taken up or discarded only at the user's word."""
    path = folder / JOURNAL
    header = b"%08x\n" % zlib.crc32(ascii(identity).encode())
    earlier_header = None if restart else _header_above_work(path)
    if earlier_header and earlier_header != header:
        raise ValueError(
            f"{folder} keeps the results of an interrupted job with another model or other options; "
            "repeat that job with --resume, or add --restart to discard them"
        )
    if earlier_header and not resume:
        raise ValueError(
            f"{folder} keeps the results of an interrupted job; add --resume to finish it, or --restart to start again"
        )
    try:
        with io.BufferedRandom(NamedFile(path, "r+" if earlier_header else "w+", known_as=path), _BUFFER_SIZE) as file:
            if earlier_header:
                file.seek(len(header))
            else:
                file.write(header)
            yield Journal(file)
    except BaseException as error:
        if _header_above_work(path):
            error.add_note(f"finished results are kept in {folder}, for --resume")
        else:
            path.unlink(missing_ok=True)
        raise


def _header_above_work(path: Path) -> bytes | None:
    """None if there is no journal, or its job was stopped before its first outcome."""
    try:
        with path.open("rb") as file:
            header = file.readline(_LONGEST_HEADER)
            return header if file.read(1) else None
    except FileNotFoundError:
        return None
