"""What PNG, JPEG 2000, AVIF and HEIC files say of their samples, and Pillow does not pass on."""

import os
import re
import struct
from typing import IO, NamedTuple

from pfdp.io.images.formats import Format

#: Enough of a file to hold the boxes before its pixels.
_HEADER_BYTES = 4096
#: A JPEG 2000 file may have a colour profile and metadata before its size marker.
_JPEG_2000_HEADER_BYTES = 2**20
#: The marker, and the first component's precision less one, under a bit for its sign.
_PRECISION = re.compile(rb"\xff\x4f\xff\x51.{38}(.)", re.DOTALL)
#: The start of a JPEG 2000 file's box that holds an ICC profile: its length, its name, the method and two hints.
_PROFILE_BOX = re.compile(rb"(....)colr[\2\3]..", re.DOTALL)
_COLOUR_BOX = re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL)
_PNG_SIGNATURE_BYTES = 8
#: A chunk's length and name. Its content and a checksum follow.
_CHUNK = struct.Struct(">I4s")
_CHECKSUM_BYTES = 4
#: Far more than stand before the pixels of any real file.
_MOST_CHUNKS = 10_000


class ColourCodes(NamedTuple):
    """As in ITU-T H.273."""

    primaries: int
    transfer: int
    #: Whether black and white are still 16 and 235, as in video.
    narrow_range: bool = False


class Tags(NamedTuple):
    codes: ColourCodes | None = None
    #: The bits that its samples use.
    depth: int | None = None
    #: An ICC profile.
    profile: bytes | None = None


def read_tags(file: IO[bytes], file_format: Format) -> Tags:
    file.seek(0)
    if file_format is Format.PNG:
        return _png_tags(file)
    if file_format is Format.JPEG_2000:
        return _jpeg_2000_tags(file.read(_JPEG_2000_HEADER_BYTES))
    if file_format in (Format.AVIF, Format.HEIF) and (found := _COLOUR_BOX.search(file.read(_HEADER_BYTES))):
        return Tags(ColourCodes(primaries=ord(found[1]), transfer=ord(found[2])))  # their decoders apply the range
    return Tags()


def _jpeg_2000_tags(header: bytes) -> Tags:
    precision = _PRECISION.search(header)
    if precision is None:
        return Tags()
    box = _PROFILE_BOX.search(header, 0, precision.start())
    profile = header[box.end() : box.start() + int.from_bytes(box[1])] if box else None
    return Tags(depth=ord(precision[1]) % 128 + 1, profile=profile)


def _png_tags(file: IO[bytes]) -> Tags:
    codes = depth = None
    file.seek(_PNG_SIGNATURE_BYTES)
    for _ in range(_MOST_CHUNKS):
        length, name = _CHUNK.unpack(file.read(_CHUNK.size))
        if name == b"IDAT":
            return Tags(codes, depth)
        if name == b"cICP" and length == 4:
            primaries, transfer, _, full_range = file.read(length)
            codes = ColourCodes(primaries, transfer, narrow_range=not full_range)
        elif name == b"sBIT" and 1 <= length <= 4:
            depth = min(file.read(length)[0], 16)
        else:
            file.seek(length, os.SEEK_CUR)
        file.seek(_CHECKSUM_BYTES, os.SEEK_CUR)
    raise ValueError(f"it has over {_MOST_CHUNKS:,} chunks before its pixels")
