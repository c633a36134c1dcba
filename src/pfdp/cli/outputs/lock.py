"""The folder beside an output that holds its lock, its draft and the work that a later run can resume."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pfdp.atomic import DRAFTS, named

#: Hidden, like the drafts, so that a job which lists the output's folder passes over it.
_LOCK = ".pfdp.lock"
#: Results are medical data, so only their owner may open the folder.
_PRIVATE = 0o700


@contextmanager
def locked_folder(out: Path) -> Iterator[Path]:
    """`OUT.resume`, for this run alone. The system releases the lock of a process that is killed.

    The folder is removed at the end, unless it holds work to resume.
    """
    import filelock  # slow to load, and a run that prints its results needs no lock

    target = Path(os.path.realpath(out)) if out.is_symlink() else out  # a link shares its file's lock
    folder = target.with_name(f"{target.name}.resume")
    _make(folder, out)
    lock = filelock.FileLock(folder / _LOCK)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise OSError(f"another run is writing {out}; wait for it to end, or choose another name") from None
    try:
        remove(folder, DRAFTS)  # left by a kill
        with named(out):
            _try_writing(folder)
        yield folder
    finally:
        # Before the release, or the next run's lock could be the one removed. Windows refuses, and removes it itself.
        with suppress(OSError):
            (folder / _LOCK).unlink()
        lock.release()
        with suppress(OSError):
            folder.rmdir()


def _make(folder: Path, out: Path) -> None:
    if not os.access(folder.parent, os.W_OK):
        code = errno.EACCES if folder.parent.exists() else errno.ENOENT
        error = OSError(code, os.strerror(code), os.fspath(out))
        error.add_note("its folder is missing or read-only")
        raise error
    if os.path.lexists(folder) and not folder.is_dir():
        raise OSError(f"{folder} is in the way: pfdp needs that name for a folder while it writes {out}")
    with named(out):
        folder.mkdir(mode=_PRIVATE, exist_ok=True)


def _try_writing(folder: Path) -> None:
    """A full disk may still take an empty file, such as the lock."""
    trial = folder / DRAFTS.replace("*", "trial")
    try:
        trial.write_bytes(b"\0")
    finally:
        trial.unlink(missing_ok=True)


def remove(folder: Path, pattern: str) -> None:
    for file in list(folder.glob(pattern)):
        file.unlink(missing_ok=True)
