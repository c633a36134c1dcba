"""Recognises an image by its first bytes, and opens it with the Pillow plug-in for that format.

`Image.open` is avoided because it refuses large phone photos unless a global limit is changed.
"""

import io
import re
import struct
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial
from importlib import import_module
from typing import IO, Any, NamedTuple

from PIL import Image, ImageFile

from pfdp.errors import require


class Format(Enum):
    """Each value is how Pillow spells the format in the names of its plug-in and class."""

    DICOM = "Dicom"
    JPEG = "Jpeg"
    PNG = "Png"
    TIFF = "Tiff"
    BMP = "Bmp"
    WEBP = "WebP"
    GIF = "Gif"
    AVIF = "Avif"
    HEIF = "Heif"


NAMES = "JPEG, PNG, TIFF, BMP, WebP, GIF, AVIF, HEIC or DICOM"
EXTENSIONS = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".avif",
    ".heic", ".heif", ".hif", ".dcm", ".dicom",
)  # fmt: skip
#: Enough of a file to hold any signature. DICOM's is the latest, after a preamble of 128 bytes.
SIGNATURE_BYTES = 132
#: Enough of a file to hold, for AVIF, HEIC and PNG, its colour tags as well.
HEADER_BYTES = 4096

_SIGNATURES = {
    # First, since a DICOM file's preamble may hold a TIFF header. Some old ones have no preamble.
    Format.DICOM: rb".{128}DICM|\x08\0[\0\1\5\x08\x16]\0(?:[A-Z]{2}|.\0\0\0)",
    Format.JPEG: rb"\xff\xd8\xff",
    Format.PNG: rb"\x89PNG\r\n\x1a\n",
    Format.TIFF: rb"II[*+]\0|MM\0[*+]",
    Format.BMP: rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    Format.WEBP: rb"RIFF....WEBP",
    Format.GIF: rb"GIF8[79]a",
    Format.AVIF: rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,8}?avi[fs])",
    Format.HEIF: rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
}
#: A host that sets Pillow's LOAD_TRUNCATED_IMAGES would have these padded when they end early.
_PADDED_BY_PILLOW = (Format.JPEG, Format.PNG, Format.TIFF, Format.BMP, Format.GIF)
#: Bytes handed to a decoder at once. libjpeg leaves its fast path near the end of every block.
_DECODER_BLOCK = 2**20

#: Bytes. Far more than any camera's metadata, so that the search through a damaged file ends.
_LONGEST_JPEG_HEADER = 2**25
#: Every marker starts with this byte, and more of them may pad it.
_MARKER = 0xFF
_MARKER_BYTES = 2
_START_OF_FRAME = (0xC0, 0xC1, 0xC2)  # baseline, extended and progressive
_START_OF_SCAN = 0xDA
#: The two bytes of a marker and its segment's length; then, in a frame's segment, the precision, height and width.
_SEGMENT = struct.Struct(">BBHBHH")
_SIZE = struct.Struct(">HH")


class _JpegSize(NamedTuple):
    height: int
    width: int
    #: Where the two stand in the file.
    offset: int


def identify(header: bytes) -> Format | None:
    for file_format, signature in _SIGNATURES.items():
        if re.match(signature, header, re.DOTALL):
            return file_format
    return None


def open_image(file: IO[bytes], file_format: Format) -> ImageFile.ImageFile:
    """Read the header only."""
    if file_format is Format.HEIF:
        plugin = require("pillow_heif", "heic", "reading HEIC")
    else:
        plugin = import_module(f"PIL.{file_format.value}ImagePlugin")
    opener = getattr(plugin, f"{file_format.value}ImageFile")
    image: ImageFile.ImageFile = _open_jpeg(file, opener) if file_format is Format.JPEG else opener(file)
    return image


def _open_jpeg(file: IO[bytes], opener: Callable[[IO[bytes]], Any]) -> Any:
    """Pillow 13.1 applies its global limit while it parses, so a larger photo's header is shown to it as 1x1."""
    size = _find_jpeg_size(file)
    file.seek(0)
    limit = Image.MAX_IMAGE_PIXELS
    if size is None or not limit or size.height * size.width <= limit:
        return opener(file)

    header = bytearray(file.read(size.offset + _LONGEST_JPEG_HEADER))
    _SIZE.pack_into(header, size.offset, 1, 1)
    image = opener(io.BytesIO(header))
    image.fp = file
    image._size = (size.width, size.height)
    [tile] = image.tile
    if tile.extents:
        image.tile = [tile._replace(extents=(0, 0, size.width, size.height))]
    return image


def _find_jpeg_size(file: IO[bytes]) -> _JpegSize | None:
    offset = _MARKER_BYTES  # past the one that starts the file
    while offset < _LONGEST_JPEG_HEADER:
        file.seek(offset)
        segment = file.read(_SEGMENT.size)
        if len(segment) < _SEGMENT.size:
            return None
        first_byte, marker, length, _, height, width = _SEGMENT.unpack(segment)
        if first_byte != _MARKER or marker == _START_OF_SCAN:
            return None
        if marker in _START_OF_FRAME:
            return _JpegSize(height, width, offset + _SEGMENT.size - _SIZE.size)
        offset += 1 if marker == _MARKER else _MARKER_BYTES + length
    return None


def decode(image: Any, file_format: Format) -> None:
    """Read all pixels, whatever the host program has put in Pillow's global settings."""
    if file_format in _PADDED_BY_PILLOW:
        read = image.load_read if file_format is Format.PNG else image.fp.read  # a PNG's data comes in chunks
        image.load_read = partial(_read_or_fail, read)
    image.decodermaxblock = _DECODER_BLOCK
    try:
        image.load()
    finally:
        vars(image).pop("load_read", None)  # a cycle, which would keep the pixels until the next collection
    if file_format is Format.HEIF and ImageFile.LOAD_TRUNCATED_IMAGES and image.getbbox() is None:
        raise EOFError("it decodes to nothing")


def _read_or_fail(read: Callable[[int], bytes], size: int) -> bytes:
    with suppress(IndexError, struct.error):  # a PNG that ends between chunks
        if data := read(size):
            return data
    raise EOFError("its pixels end early")
