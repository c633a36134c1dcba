"""Opens a file, and hands it to the decoder of its format."""

import io
import os
from typing import IO

from pfdp.errors import ImageError
from pfdp.io.images import dicom, formats
from pfdp.io.images.formats import Format, Unread
from pfdp.io.images.jpeg.decoding import read_jpeg
from pfdp.io.images.limits import MAX_BYTES, require_within_limit
from pfdp.io.images.netpbm import read_netpbm
from pfdp.io.images.pillow_files import read_in_pillow
from pfdp.io.images.pillow_images import stored_from
from pfdp.io.images.quiet import quietly
from pfdp.io.images.render import Rendering, Stored

type File = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

#: A file up to this size is read in one call, since each call to the system hands the GIL to another thread.
#: Of a larger one, which may be a video, the signature is read first.
_READ_AT_ONCE = 2**24


def read_file(source: File, name: str | None, rendering: Rendering) -> Stored:
    if isinstance(source, (str, os.PathLike)):
        with io.FileIO(source) as file:
            size = os.fstat(file.fileno()).st_size
            if not 0 < size <= _READ_AT_ONCE:  # pipes and devices have no size
                with io.BufferedReader(file) as buffered:
                    return _read_open_file(buffered, name, rendering)
            data = file.read(size)
            if len(data) < size:  # a network share may give less than was asked for
                data += file.readall()
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    else:
        return _read_open_file(source, name, rendering)

    file_format = _format_of(data, name)
    if file_format is Format.JPEG:
        return read_jpeg(data, rendering)
    if file_format is Format.NETPBM:
        return read_netpbm(data, rendering)
    return _read_seeking(io.BytesIO(data), file_format, rendering)


def _read_open_file(file: IO[bytes], name: str | None, rendering: Rendering) -> Stored:
    can_seek = hasattr(file, "seekable") and file.seekable() and file.tell() == 0
    if not can_seek:
        return read_file(file.read(), name, rendering)
    header = file.read(formats.SIGNATURE_BYTES)
    size = file.seek(0, os.SEEK_END)
    file.seek(0)  # before any error, since a video is then read as a clip
    file_format = _format_of(header, name)
    if file_format not in (Format.JPEG, Format.NETPBM):
        return _read_seeking(file, file_format, rendering)
    if size > MAX_BYTES:
        raise ImageError(f"the file is over the limit of {MAX_BYTES // 10**9} GB")
    return read_file(file.read(), name, rendering)


def _format_of(header: bytes, name: str | None) -> Format:
    if not header:
        raise ImageError("the file is empty")
    kind = formats.identify(header[: formats.SIGNATURE_BYTES])
    if kind is None:
        raise ImageError(formats.why_not_read(name))
    if isinstance(kind, Unread):
        raise ImageError(kind.value)
    return kind


@quietly()
def _read_seeking(file: IO[bytes], file_format: Format, rendering: Rendering) -> Stored:
    if file_format is Format.DICOM:
        require_within_limit(*dicom.dicom_size(file))
        return stored_from(dicom.read_dicom(file), rendering)
    return read_in_pillow(file, file_format, rendering)
