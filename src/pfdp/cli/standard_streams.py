"""Standard output and standard error that are closed, full or no longer read."""

import errno
import io
import os
import sys
from typing import IO

_STDOUT, _STDERR = 1, 2
CLOSED = "standard output is closed"


def prepare() -> None:
    """Fill the places of closed streams, or the next file opened would take their number and their text."""
    if sys.stdout is None:
        _point_at_nothing(_STDOUT, os.O_RDONLY)  # so that writing still fails
        sys.stdout = os.fdopen(_STDOUT, "w", closefd=False)
    if sys.stderr is None:
        _point_at_nothing(_STDERR, os.O_WRONLY)
        sys.stderr = os.fdopen(_STDERR, "w", errors="backslashreplace", closefd=False)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def require_output() -> None:
    """Call it before long work whose results are printed."""
    if sys.__stdout__ is None:
        raise OSError(CLOSED)


def flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        abandon(sys.stdout)
        raise OSError(CLOSED if is_closed(error) else f"standard output: {error.strerror}") from None


def is_closed(error: OSError) -> bool:
    """Whether it is from a write to a closed standard output, as after `| head`. Other outputs' errors have names."""
    return error.errno in (errno.EPIPE, errno.EBADF) and not error.filename


def abandon(stream: IO[str]) -> None:
    """Discard what a failed stream still holds, or Python's flush at exit would fail and change the exit status."""
    _point_at_nothing(stream.fileno(), os.O_WRONLY)


def _point_at_nothing(descriptor: int, flags: int) -> None:
    nothing = os.open(os.devnull, flags)
    if nothing != descriptor:
        os.dup2(nothing, descriptor)
        os.close(nothing)
