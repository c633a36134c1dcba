"""Writes a file whole or not at all. A pipe or a device cannot be replaced, so it is written through."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

#: The pattern of unfinished files' names, so that those which a killed process left can be found.
DRAFTS = ".pfdp-*.part"
#: Random bytes in a draft's name: enough that writers who share a folder do not collide.
_NAME_BYTES = 6
#: Where Unix lists a process's open files by number.
_DESCRIPTORS = "/dev/fd"
#: As many as Linux follows. It ends a loop of links.
_MOST_LINKS = 40


@contextmanager
def named(path: str | os.PathLike[str]) -> Iterator[None]:
    """The system's errors in the block name `path`, and not its draft or no file at all."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


class NamedFile(io.FileIO):
    """A file whose failed writes, as on a full disk, name the path that the user knows it by."""

    def __init__(self, file: Path | int, mode: str, known_as: str | os.PathLike[str]) -> None:
        self._known_as = known_as
        #: Of the last write that failed.
        self.failure: OSError | None = None
        with named(known_as):
            super().__init__(file, mode)

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            error.filename = os.fspath(self._known_as)
            self.failure = error
            raise


class _Stream(NamedFile):
    """It has no position. /dev/null and a file open for appending claim one, and an archive that trusts it breaks."""

    def seekable(self) -> bool:
        return False

    def tell(self) -> int:
        raise io.UnsupportedOperation("a stream has no position")


def descriptor_behind(path: str | os.PathLike[str]) -> int | None:
    """The number of the open file that a path such as /dev/stdout or /dev/fd/63 stands for."""
    link = Path(path)
    for _ in range(_MOST_LINKS):
        if link.name.isdecimal() and os.path.realpath(link.parent) == os.path.realpath(_DESCRIPTORS):
            return int(link.name)
        if not os.path.islink(link):
            break
        link = link.parent / link.readlink()
    return None


def is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a pipe, a device or an open file such as /dev/stdout, wherever that leads."""
    if descriptor_behind(path) is not None:
        return True
    try:
        mode = os.stat(path).st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


@contextmanager
def replacing(path: str | os.PathLike[str], mode: str = "w", drafts: Path | None = None) -> Iterator[IO[Any]]:
    """Open a file that takes the place of `path` only if the block ends without an error.

    Until then it lies beside its target, or in the folder `drafts` if that is beside the target.
    A stream gets what is written as it comes.
    """
    if is_stream(path):
        with _buffered(_open_stream(path), mode) as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    folder = target.parent
    if drafts and drafts.resolve().parent == folder:
        folder = drafts
    draft = folder / DRAFTS.replace("*", os.urandom(_NAME_BYTES).hex())
    raw = NamedFile(draft, "w", known_as=path)
    try:
        with _buffered(raw, mode) as file:
            with suppress(OSError):  # a private file stays private
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            with named(path):
                os.fsync(file.fileno())
        with named(path):
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _open_stream(path: str | os.PathLike[str]) -> _Stream:
    descriptor = descriptor_behind(path)
    if descriptor is None:
        return _Stream(Path(path), "w", known_as=path)
    with named(path):  # to open it by name would empty a file that the shell appends to
        return _Stream(os.dup(descriptor), "w", known_as=path)


@contextmanager
def _buffered(raw: NamedFile, mode: str) -> Iterator[IO[Any]]:
    file: IO[Any] = io.BufferedWriter(raw)
    if "b" not in mode:
        # The text may quote a file's name that is not valid Unicode. The csv module writes its own line ends.
        file = io.TextIOWrapper(file, encoding="utf-8", errors="backslashreplace", newline="")
    try:
        with file:
            yield file
    except Exception:
        if raw.failure:  # PyTorch, for one, hides a full disk behind an error of its own
            raise raw.failure from None
        raise
