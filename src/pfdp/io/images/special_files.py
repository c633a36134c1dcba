"""Pipes, devices and sockets. One that a user names is read, but one that a table lists may block or never end."""

import os

from pfdp.errors import ImageError
from pfdp.io.images.reading import Anchored

IS_SPECIAL = "it is a pipe, a device or a socket, not a file"


class NeverOpened(Anchored):
    """The path of a special file. Reading it is an error at once, and so a problem of its own row."""

    @property
    def place(self) -> str:  # type: ignore[override]
        raise ImageError(IS_SPECIAL)

    def __str__(self) -> str:
        """Itself, so that a job which keeps only the name of each source does not open it after all."""
        return self


def is_special(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
