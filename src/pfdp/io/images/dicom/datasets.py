"""Opens a DICOM file, and gets at fields that may be absent, empty or nested."""

import math
import os
import zlib
from collections.abc import MutableSequence
from typing import IO, Any, BinaryIO, cast

from pfdp.errors import ImageError, require

#: Bytes. Twice what the largest grey picture takes at 16 bits. pydicom unpacks a deflated file whole.
_MOST_UNPACKED = 10**9
#: Bytes. Deflate unpacks to about a thousand times its size at most, so this keeps each piece small.
_PACKED_AT_ONCE = 2**14
_FILE_META_GROUP = 2


def read_dataset(file: IO[bytes], *, with_pixels: bool) -> Any:
    """It always has a transfer syntax, even if the file states none."""
    pydicom = require("pydicom", "dicom", "reading DICOM")
    _require_modest_unpacking(cast(BinaryIO, file))
    file.seek(0)
    dataset = pydicom.dcmread(file, stop_before_pixels=not with_pixels, force=True)
    if not dataset.file_meta.get("TransferSyntaxUID"):
        _, little_endian = dataset.original_encoding
        syntax = pydicom.uid.ImplicitVRLittleEndian if little_endian else pydicom.uid.ExplicitVRBigEndian
        dataset.file_meta.TransferSyntaxUID = syntax
    return dataset


def _require_modest_unpacking(file: BinaryIO) -> None:
    from pydicom import filereader, uid

    file.seek(0)
    filereader.read_preamble(file, force=True)
    if file.read(2) != _FILE_META_GROUP.to_bytes(2, "little"):
        return
    file.seek(-2, os.SEEK_CUR)
    meta = filereader.read_dataset(
        file, is_implicit_VR=False, is_little_endian=True, stop_when=lambda tag, *_: tag.group != _FILE_META_GROUP
    )
    if meta.get("TransferSyntaxUID") != uid.DeflatedExplicitVRLittleEndian:
        return
    unpacker = zlib.decompressobj(-zlib.MAX_WBITS)
    unpacked = 0
    while not unpacker.eof and (packed := file.read(_PACKED_AT_ONCE)):
        unpacked += len(unpacker.decompress(packed))
        if unpacked > _MOST_UNPACKED:
            raise ImageError(f"it unpacks to over the limit of {_MOST_UNPACKED // 10**6} MB for a deflated DICOM file")


def number(fields: Any, keyword: str) -> float | None:
    """A field's first value, or None if it is absent, empty or not finite."""
    value = fields.get(keyword)
    if isinstance(value, MutableSequence):
        value = value[0] if value else None
    if value is None or not str(value).strip():
        return None
    return float(value) if math.isfinite(float(value)) else None


def first_item(fields: Any, keyword: str) -> Any:
    """The fields of a sequence's first item. There are none if the sequence is absent or empty."""
    sequence = fields.get(keyword)
    return sequence[0] if sequence else {}


def fields_of_first_frame(dataset: Any, group: str) -> Any:
    """An enhanced image keeps them in a functional group, for each frame or for all (C.7.6.16). Others at the top."""
    for place in ("PerFrameFunctionalGroupsSequence", "SharedFunctionalGroupsSequence"):
        if fields := first_item(first_item(dataset, place), group):
            return fields
    return dataset
