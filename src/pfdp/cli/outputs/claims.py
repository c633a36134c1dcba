"""Claims an output before the work starts: it can be written, no other run has it, and it holds nobody's work."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pfdp.atomic import descriptor_behind, is_stream, named, replacing
from pfdp.cli.outputs.kinds import Kind
from pfdp.cli.outputs.lock import locked_folder, remove

#: Labels often start as results that a person then corrects, which leaves no trace in the content.
_LABELS = "labels.csv"
_ANYONE_MAY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Output:
    """A file that this run may write."""

    def __init__(self, path: Path, kind: Kind, folder: Path | None, *, force: bool) -> None:
        self.path = path
        #: For drafts and for work to resume. None for a pipe or a device.
        self.folder = folder
        self._kind = kind
        self._force = force
        #: The state in which the file was last judged, so that it is read again only if it has changed.
        self._judged: tuple[int, ...] | None = None

    def require_replaceable(self) -> None:
        """Call it again just before the file is replaced, since someone may have worked on it during a long job."""
        if self._force or descriptor_behind(self.path) is not None:
            return
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return
        state = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode)
        if state != self._judged and (reason := self._reason_to_keep(status)):
            raise FileExistsError(f"{self.path} {reason}; choose another name, or add --force to replace it")
        self._judged = state

    def _reason_to_keep(self, status: os.stat_result) -> str | None:
        if stat.S_ISBLK(status.st_mode):
            return "is a disk"
        if not stat.S_ISREG(status.st_mode):
            return None
        if not (status.st_mode & _ANYONE_MAY_WRITE and os.access(self.path, os.W_OK)):
            return "is read-only"
        if status.st_size == 0:  # as from mktemp
            return None
        if self.path.resolve().name.lower() == _LABELS:
            return "holds a folder's labels"
        if not self._kind.is_in(self.path):
            return f"holds something other than {self._kind.description}"
        return None

    @contextmanager
    def open(self, mode: str = "w") -> Iterator[IO[Any]]:
        """A file that takes the output's place if the block ends without an error."""
        with replacing(self.path, mode, drafts=self.folder) as file:
            yield file
            self.require_replaceable()


@contextmanager
def claimed(path: Path, kind: Kind, *, force: bool, resumable: str | None = None) -> Iterator[Output]:
    """The files in the output's folder that match `resumable` stay until the block ends without an error."""
    if is_stream(path):
        _require_open_to_writing(path)
        output = Output(path, kind, None, force=force)
        output.require_replaceable()
        yield output
        return
    with locked_folder(path) as folder:
        _require_right_to_replace(path)
        output = Output(path, kind, folder, force=force)
        output.require_replaceable()
        yield output
        if resumable:
            remove(folder, resumable)


def _require_open_to_writing(stream: Path) -> None:
    """Without opening it, since the reader of a pipe would take the closing for the end."""
    descriptor = descriptor_behind(stream)
    if descriptor is not None:
        with named(stream):
            os.write(descriptor, b"")
    elif not os.access(stream, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(stream))


def _require_right_to_replace(path: Path) -> None:
    """In a folder such as /tmp, only root and the owners of the file and of the folder have it."""
    if not path.exists():
        return
    folder = path.resolve().parent.stat()
    if folder.st_mode & stat.S_ISVTX and os.geteuid() not in (0, folder.st_uid, path.stat().st_uid):
        raise PermissionError(f"{path} belongs to another user, and cannot be replaced; choose another name")
