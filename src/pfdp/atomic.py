"""Writes a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

DRAFTS = ".pfdp-*.part"


@contextmanager
def replacing(path: str | os.PathLike[str], mode: str = "w", drafts: Path | None = None) -> Iterator[IO[Any]]:
    """Open a file that takes the place of `path` only if the block ends without an error.

    Until then it lies beside its target, or in the folder `drafts` if that is beside the target.
    """
    target = Path(path).resolve()
    folder = drafts if drafts and drafts.resolve().parent == target.parent else target.parent
    draft = folder / DRAFTS.replace("*", os.urandom(6).hex())
    text: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    try:
        file = draft.open(mode, **({} if "b" in mode else text))
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    try:
        with file:
            with suppress(OSError):  # a private file stays private
                draft.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
