"""Sources that another process or machine can read."""

import os
from dataclasses import dataclass
from typing import Any

from pfdp.io.images.reading import Anchored, Masked
from pfdp.io.images.special_files import NeverOpened


def portable(source: Any) -> Any:
    """A path keeps its spelling and gains its place. An open file, which cannot be pickled, is read."""
    if isinstance(source, Masked):
        return Masked(portable(source.image), portable(source.mask))
    if isinstance(source, NeverOpened):
        return source
    if isinstance(source, str | os.PathLike):
        return _SentPath(name=os.fspath(source), place=os.path.abspath(source), existed=os.path.exists(source))
    if hasattr(source, "read"):
        return source.read()
    if isinstance(source, memoryview):
        return bytes(source)
    return source


@dataclass(frozen=True, kw_only=True)
class _SentPath:
    """It is unpickled as an `Anchored` path."""

    name: str
    place: str
    existed: bool

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive_path, (self.name, self.place, self.existed)


def _receive_path(name: str, place: str, existed: bool) -> Anchored:
    """Fails the job, where a problem in every row would hide the cause."""
    if existed and not os.path.exists(place):
        raise OSError(f"a worker cannot see {place}: every worker needs the images at the same path")
    path = Anchored(name)
    path.place = place
    return path
