"""Recognises an image by its first bytes, and opens it with the Pillow plug-in for that format.

`Image.open` is avoided because it refuses large phone photos unless a global limit is changed.
"""

import io
import math
import re
import struct
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import IO, Any

from PIL import Image, ImageFile

from pfdp.errors import require

#: Enough of a file to hold its signature and, for AVIF, HEIC and PNG, its colour tags.
HEADER_BYTES = 4096
_LONGEST_JPEG_HEADER = 2**25
_FRAME = re.compile(rb"\xff[\xc0-\xc2].{7}", re.DOTALL)

_SIGNATURES = {
    # First, since a DICOM file's preamble may hold a TIFF header. Some old ones have no preamble.
    "Dicom": rb".{128}DICM|\x08\0[\0\1\5\x08\x16]\0(?:[A-Z]{2}|.\0\0\0)",
    "Jpeg": rb"\xff\xd8\xff",
    "Png": rb"\x89PNG\r\n\x1a\n",
    "Tiff": rb"II[*+]\0|MM\0[*+]",
    "Bmp": rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "WebP": rb"RIFF....WEBP",
    "Gif": rb"GIF8[79]a",
    "Avif": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,8}?avi[fs])",
    "Heif": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % pattern for pattern in _SIGNATURES.values()), re.DOTALL)
NAMES = "JPEG, PNG, TIFF, BMP, WebP, GIF, AVIF, HEIC or DICOM"
EXTENSIONS = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".avif",
    ".heic", ".heif", ".hif", ".dcm", ".dicom",
)  # fmt: skip


def identify(header: bytes) -> str | None:
    found = _SIGNATURE.match(header)
    return list(_SIGNATURES)[found.lastindex - 1] if found and found.lastindex else None


def open_image(file: IO[bytes], kind: str) -> ImageFile.ImageFile:
    """Read the header only."""
    if kind == "Heif":
        plugin = require("pillow_heif", "heic", "reading HEIC")
    else:
        plugin = import_module(f"PIL.{kind}ImagePlugin")
    opener = getattr(plugin, f"{kind}ImageFile")
    image: ImageFile.ImageFile = _open_jpeg(file, opener) if kind == "Jpeg" else opener(file)
    return image


def _open_jpeg(file: IO[bytes], opener: Callable[[IO[bytes]], Any]) -> Any:
    """Pillow 13.1 applies its global limit while it parses, so a larger photo's header is shown to it as 1x1."""
    at, segment = 2, b""
    while file.seek(at) < _LONGEST_JPEG_HEADER and len(segment := file.read(9)) == 9 and segment[0] == 0xFF:
        if segment[1] in (0xC0, 0xC1, 0xC2, 0xDA):
            break
        at += 1 if segment[1] == 0xFF else 2 + int.from_bytes(segment[2:4])
    height, width = struct.unpack(">HH", segment[5:]) if _FRAME.fullmatch(segment) else (0, 0)
    file.seek(0)
    if height * width <= (Image.MAX_IMAGE_PIXELS or math.inf):
        return opener(file)
    header = bytearray(file.read(at + _LONGEST_JPEG_HEADER))
    header[at + 5 : at + 9] = b"\0\1\0\1"
    image = opener(io.BytesIO(header))
    [tile] = image.tile
    image.fp, image._size = file, (width, height)
    image.tile = [tile._replace(extents=tile.extents and (0, 0, width, height))]
    return image


def decode(image: Any) -> None:
    """Read all pixels, whatever the host program has put in Pillow's global settings."""
    if image.format in ("JPEG", "PNG", "TIFF", "BMP", "GIF"):  # LOAD_TRUNCATED_IMAGES would pad these
        image.load_read = partial(_read_or_fail, image.load_read if image.format == "PNG" else image.fp.read)
    image.decodermaxblock = 2**20  # libjpeg leaves its fast path near the end of every block
    try:
        image.load()
    finally:
        vars(image).pop("load_read", None)  # a cycle, which would keep the pixels until the next collection
    if image.format == "HEIF" and ImageFile.LOAD_TRUNCATED_IMAGES and image.getbbox() is None:
        raise EOFError("it decodes to nothing")


def _read_or_fail(read: Callable[[int], bytes], size: int) -> bytes:
    with suppress(IndexError, struct.error):  # a PNG that ends between chunks
        if data := read(size):
            return data
    raise EOFError("its pixels end early")
