"""The images below a folder, with the masks that lie beside them or that its `labels.csv` files give them."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from pfdp.errors import TableError
from pfdp.io.images.folders import files_named, image_paths
from pfdp.io.images.reading import Masked, Source
from pfdp.io.tables.listed import listed_files, listed_masks, path_column
from pfdp.io.tables.mask_files import masks_among, mentions_masks
from pfdp.io.tables.table import MASK, PATH, TABLE_OF_FOLDER, read_table

#: Bytes. Room for a table's header, and for a page of notes above it.
_TOP_OF_TABLE = 2**16
_CELL_NAMED_MASK = re.compile(rb'(?:^|[,;\t|\r\n])[\s"\x80-\xff]*mask[\s"\x80-\xff]*(?:$|[,;\t|\r\n])', re.IGNORECASE)
#: Tables and listings keep to a few folders at a time.
_FOLDERS_REMEMBERED = 256


class MaskedFolder:
    """Its tables are read at once, since one may name masks in any subfolder. Only the rows with a mask are kept."""

    def __init__(self, folder: str | os.PathLike[str], encoding: str | None = None) -> None:
        self._encoding = encoding
        self._folder = folder
        self._real_folder = lru_cache(_FOLDERS_REMEMBERED)(os.path.realpath)
        #: The path of each image's mask, by the image's `_identity`.
        self._mask_of: dict[str, str] = {}
        #: The `_identity` of every mask.
        self._masks: set[str] = set()
        for table_path in files_named(TABLE_OF_FOLDER, folder):
            try:
                if _may_list_masks(table_path):
                    self._add_masks(table_path)
            except (TableError, OSError) as error:
                cause = f"{table_path}: {error.strerror}" if isinstance(error, OSError) else error
                raise TableError(f"{cause} (this table is read for its masks; mend it or move it away)") from None
        # Only a folder that speaks of masks is worth holding the names of all its files for.
        if not self._masks and mentions_masks(image_paths(folder), folder):
            found = masks_among(image_paths(folder), folder)
            self._masks = set(map(self._identity, found.files))
            self._mask_of = {self._identity(image): mask for image, mask in found.of_image.items()}

    def __iter__(self) -> Iterator[Source]:
        if not self._masks:
            yield from image_paths(self._folder)
            return
        for path in image_paths(self._folder):
            identity = self._identity(path)
            if identity in self._mask_of:
                yield Masked(path, self._mask_of[identity])
            elif identity not in self._masks:
                yield path

    def _add_masks(self, table_path: str) -> None:
        table = read_table(table_path, [PATH, MASK], self._encoding)
        masks = listed_masks(table, must_exist=False)
        if not any(masks):
            return
        paths = listed_files(table, path_column(table), must_exist=False)
        for index, (path, mask) in enumerate(zip(paths, masks, strict=True)):
            if mask:
                self._masks.add(self._identity(mask))
            if mask and path:
                first = self._mask_of.setdefault(self._identity(path), mask)
                if self._identity(first) != self._identity(mask):
                    raise table.error(index, f"{path} already has the mask {first}")

    def _identity(self, path: str) -> str:
        """One spelling for a file, by whichever links or `..` its folder is reached."""
        folder, name = os.path.split(path)
        return os.path.normcase(os.path.join(self._real_folder(folder), name))


def _may_list_masks(table_path: str) -> bool:
    """Any other table is left unread, so it costs no memory and no fault in it stops a job."""
    with open(table_path, "rb") as file:
        top = file.read(_TOP_OF_TABLE)
    return _CELL_NAMED_MASK.search(top.replace(b"\0", b"")) is not None  # UTF-16 has a zero beside each letter
