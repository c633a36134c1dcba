"""Writes a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

#: The pattern of unfinished files' names, so that those which a killed process left can be found.
DRAFTS = ".pfdp-*.part"
#: Random bytes in a draft's name: enough that writers who share a folder do not collide.
_NAME_BYTES = 6


@contextmanager
def replacing(path: str | os.PathLike[str], mode: str = "w", drafts: Path | None = None) -> Iterator[IO[Any]]:
    """Open a file that takes the place of `path` only if the block ends without an error.

    Until then it lies beside its target, or in the folder `drafts` if that is beside the target.
    """
    target = Path(path).resolve()
    folder = target.parent
    if drafts and drafts.resolve().parent == folder:
        folder = drafts
    draft = folder / DRAFTS.replace("*", os.urandom(_NAME_BYTES).hex())
    try:
        file = _open(draft, mode)
    except OSError as error:  # name the file that was asked for, not its draft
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


def _open(path: Path, mode: str) -> IO[Any]:
    if "b" in mode:
        return path.open(mode)
    # The text may quote a file's name that is not valid Unicode. The csv module writes its own line ends.
    return path.open(mode, encoding="utf-8", errors="backslashreplace", newline="")
