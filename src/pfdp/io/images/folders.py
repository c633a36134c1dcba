"""Finds the images in nested folders, in a stable order and holding only the names of the folders under way."""

import os
import re
from collections.abc import Iterator

from pfdp.io.images import formats

#: Folders in which archivers and file servers keep their own copies and thumbnails; and a DICOM disc's index.
_CLUTTER = frozenset(["__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "DICOMDIR"])
_NUMBER = re.compile("0*([0-9]+)")
# A folder may hold a million names, so each is kept as one string: its sort key, the name, and a mark if it is a
# folder. No name can hold either of these characters.
_BEFORE_NAME = "\0"
_FOLDER_MARK = "/"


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
    """A key that sorts numbers by their value and ignores letter case. It ends with the name itself."""
    return _NUMBER.sub(_with_length_in_front, name.casefold()) + _BEFORE_NAME + name


def _with_length_in_front(number: re.Match[str]) -> str:
    """A longer number then sorts later. The "0" keeps every number where digits sort among other characters."""
    digits = number[1]
    return "0" + chr(len(digits)) + digits


def _walk(folder: str, ancestors: frozenset[str]) -> Iterator[str]:
    real_path = os.path.realpath(folder)
    if real_path in ancestors:  # a link that leads back up
        return
    try:
        with os.scandir(folder) as entries:
            keys = [key for entry in entries if (key := _key_if_wanted(entry))]
    except OSError:
        yield folder
        return
    keys.sort()
    for key in keys:
        _, _, name = key.partition(_BEFORE_NAME)
        path = os.path.join(folder, name.removesuffix(_FOLDER_MARK))
        if name.endswith(_FOLDER_MARK):
            yield from _walk(path, ancestors | {real_path})
        else:
            yield path


def _key_if_wanted(entry: os.DirEntry[str]) -> str | None:
    """None for all but folders and images."""
    if entry.name.startswith(".") or entry.name in _CLUTTER:
        return None
    named_as_image = entry.name.lower().endswith(formats.EXTENSIONS)
    try:
        if entry.is_dir():
            return natural_order(entry.name) + _FOLDER_MARK
        if entry.is_file():
            wanted = named_as_image or _starts_as_image(entry)
        else:  # a pipe would block; a broken link is worth a report
            wanted = named_as_image and not os.path.exists(entry)
    except OSError:
        wanted = named_as_image
    return natural_order(entry.name) if wanted else None


def _starts_as_image(entry: os.DirEntry[str]) -> bool:
    with open(entry, "rb") as file:
        return formats.identify(file.read(formats.SIGNATURE_BYTES)) is not None
