"""Sources that another process or machine can read."""

from __future__ import annotations

import os
from typing import Any

from pfdp.io.images.reading import Anchored, Masked


def portable(source: Any) -> Any:
    """A path keeps its spelling and gains its place. An open file, which cannot travel, is read."""
    if isinstance(source, Masked):
        return Masked(portable(source.image), portable(source.mask))
    if isinstance(source, str | os.PathLike):
        return _Sent(os.fspath(source), os.path.abspath(source), os.path.exists(source))
    return source.read() if hasattr(source, "read") else bytes(source) if isinstance(source, memoryview) else source


class _Sent:
    def __init__(self, *parts: Any) -> None:
        self.parts = parts

    def __reduce__(self) -> Any:
        return _arrive, self.parts


def _arrive(name: str, place: str, existed: bool) -> Anchored:
    """Fails the job, where a problem in every row would hide the cause."""
    if existed and not os.path.exists(place):
        raise OSError(f"a worker cannot see {place}: every worker needs the images at the same path")
    path = Anchored(name)
    path.place = place
    return path
