"""Finds the images in nested folders, in a stable order and holding only the names of the folders under way."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from pfdp.io.images import formats

# Folders in which archivers and file servers keep their own copies and thumbnails; and a DICOM disc's index.
_CLUTTER = frozenset(["__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "DICOMDIR"])


def image_paths(path: str | os.PathLike[str]) -> Iterator[str]:
    """A file as it is, or the images below a folder, with "2" before "10".

    Hidden files are passed over. Whatever has an image's extension or an image's first bytes is kept,
    and so is a folder that cannot be listed, so that reading it reports the cause.
    """
    if os.path.isdir(path):
        yield from _walk(os.fspath(path), frozenset())
    else:
        yield os.fspath(path)


def natural_order(name: str) -> str:
    """Each number gets its length in front. The key is one string, since a folder may hold a million names."""
    return re.sub("0*([0-9]+)", lambda digits: f"0{len(digits[1]):c}{digits[1]}", name.casefold()) + "\0" + name


def _walk(folder: str, above: frozenset[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in above:  # a link to its own parent
        return
    try:
        with os.scandir(folder) as entries:
            keys = [natural_order(entry.name) + "/" * (kind == "folder") for entry in entries if (kind := _kind(entry))]
    except OSError:
        yield folder
        return
    keys.sort()
    for key in keys:
        path = os.path.join(folder, key.partition("\0")[2].removesuffix("/"))
        yield from _walk(path, above | {real}) if key.endswith("/") else [path]


def _kind(entry: os.DirEntry[str]) -> str | None:
    if entry.name.startswith(".") or entry.name in _CLUTTER:
        return None
    is_image = entry.name.lower().endswith(formats.EXTENSIONS)
    with suppress(OSError):
        if entry.is_dir():
            return "folder"
        if not entry.is_file():  # a pipe would block; a broken link is worth a report
            is_image = is_image and not os.path.exists(entry)
        elif not is_image:
            with open(entry, "rb") as file:
                is_image = formats.identify(file.read(132)) is not None
    return "image" if is_image else None
