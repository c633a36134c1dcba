"""Finds the images in nested folders, in a stable order and without holding the whole listing."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from pfdp.input import formats

# Folders in which archivers and file servers keep their own copies and thumbnails.
_CLUTTER = frozenset(["__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"])


def image_paths(path: str | os.PathLike[str]) -> Iterator[str]:
    """A file as it is, or the images below a folder, with "2" before "10".

    Hidden files are passed over. Whatever has an image's extension or an image's first bytes is kept,
    and so is a folder that cannot be listed, so that reading it reports the cause.
    """
    if Path(path).is_dir():
        yield from _walk(os.fspath(path), frozenset())
    else:
        yield os.fspath(path)


def natural_order(name: str) -> tuple[str, str]:
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name


def _walk(folder: str, above: frozenset[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in above:  # a link to its own parent
        return
    try:
        names = sorted(os.listdir(folder), key=natural_order)  # names alone take least memory
    except OSError:
        yield folder
        return
    for name in names:
        if name.startswith(".") or name in _CLUTTER:
            continue
        path = os.path.join(folder, name)  # keeps the path as the user typed it
        if os.path.isdir(path):
            yield from _walk(path, above | {real})
        elif _is_image(Path(path)):
            yield path


def _is_image(path: Path) -> bool:
    named = path.name.lower().endswith(formats.EXTENSIONS)
    try:
        if not path.is_file():  # a pipe would block; a broken link is worth a report
            return named and not path.exists()
        if named:
            return True
        with path.open("rb") as file:
            return formats.identify(file.read(64)) is not None
    except OSError:
        return named
