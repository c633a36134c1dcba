"""Finds the images in nested folders, in a stable order and holding only the names of the folders under way."""

import os
import re
from collections.abc import Callable, Iterator

from pfdp.io.images import formats

#: Folders in which archivers and file servers keep their own copies and thumbnails; and a DICOM disc's index.
_CLUTTER = frozenset(["__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found", "DICOMDIR"])
#: A file that cannot be opened may be a picture, unless its name says that it is a document, a table or the like.
_OTHER_EXTENSIONS = (
    ".txt", ".md", ".rst", ".rtf", ".pdf", ".doc", ".docx", ".odt", ".ppt", ".pptx", ".odp", ".htm", ".html",
    ".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".ods", ".parquet", ".json", ".jsonl", ".xml", ".yaml", ".yml", ".toml",
    ".db", ".sqlite", ".ini", ".log", ".lock", ".lnk", ".xmp", ".aae", ".zip", ".tar", ".gz", ".7z", ".rar",
    ".py", ".ipynb", ".sh", ".exe", ".dll", ".pfdp",
)  # fmt: skip
_NUMBER = re.compile("0*([0-9]+)")
# A folder may hold a million names, so each is kept as one string: its sort key, the name, and a mark if it is a
# folder. No name can hold either of these characters.
_BEFORE_NAME = "\0"
_FOLDER_MARK = "/"


def image_paths(path: str | os.PathLike[str]) -> Iterator[str]:
    """A file as it is, or the images below a folder, with "2" before "10".

    Hidden files are passed over. Whatever has the extension or the first bytes of a picture or a video is kept, even
    in a format that is not read. So is a file or folder that cannot be opened. Reading it then reports the cause.
    """
    if os.path.isdir(path):
        yield from _walk(os.fspath(path), _key_if_folder_or_image)
    else:
        yield os.fspath(path)


def files_named(name: str, folder: str | os.PathLike[str]) -> list[str]:
    """The files of this lower-case name, in any letter case, in the folders that `image_paths` goes through."""

    def key_if_wanted(entry: os.DirEntry[str]) -> str | None:
        return _key_if_folder(entry) or (natural_order(entry.name) if entry.name.lower() == name else None)

    return [path for path in _walk(os.fspath(folder), key_if_wanted) if os.path.isfile(path)]


def is_of_unread_format(path: str) -> bool:
    """Whether a file that `image_paths` gave is a video, or a picture in a format that is not read."""
    try:
        kind = _kind_of(path)
    except OSError:
        kind = None
    if kind is None:
        return formats.why_not_read(path) != formats.why_not_read(None)  # its extension names such a format
    return isinstance(kind, formats.Unread)


def natural_order(name: str) -> str:
    """A key that sorts numbers by their value and ignores letter case. It ends with the name itself."""
    return _NUMBER.sub(_with_length_in_front, name.casefold()) + _BEFORE_NAME + name


def _with_length_in_front(number: re.Match[str]) -> str:
    """A longer number then sorts later. The "0" keeps every number where digits sort among other characters."""
    digits = number[1]
    return "0" + chr(len(digits)) + digits


def _walk(
    folder: str, key_if_wanted: Callable[[os.DirEntry[str]], str | None], ancestors: frozenset[str] = frozenset()
) -> Iterator[str]:
    real_path = os.path.realpath(folder)
    if real_path in ancestors:  # a link that leads back up
        return
    try:
        with os.scandir(folder) as entries:
            keys = [key for entry in entries if not _is_clutter(entry.name) and (key := key_if_wanted(entry))]
    except OSError:
        yield folder
        return
    keys.sort()
    for key in keys:
        _, _, name = key.partition(_BEFORE_NAME)
        path = os.path.join(folder, name.removesuffix(_FOLDER_MARK))
        if name.endswith(_FOLDER_MARK):
            yield from _walk(path, key_if_wanted, ancestors | {real_path})
        else:
            yield path


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def _key_if_folder(entry: os.DirEntry[str]) -> str | None:
    try:
        return natural_order(entry.name) + _FOLDER_MARK if entry.is_dir() else None
    except OSError:  # a link that cannot be followed
        return None


def _key_if_folder_or_image(entry: os.DirEntry[str]) -> str | None:
    return _key_if_folder(entry) or (natural_order(entry.name) if _may_be_image(entry) else None)


def _may_be_image(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    try:
        if entry.is_file():
            return name.endswith(formats.EXTENSIONS) or _kind_of(entry) is not None
        entry.stat()  # it fails for a broken link, which is worth a report
    except OSError:
        return not name.endswith(_OTHER_EXTENSIONS)
    return False  # a pipe or a device, which holds no picture and would block


def _kind_of(path: str | os.PathLike[str]) -> formats.Format | formats.Unread | None:
    with open(path, "rb") as file:
        return formats.identify(file.read(formats.SIGNATURE_BYTES))
