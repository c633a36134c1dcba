"""The markers of a JPEG file, and what the segments before its pixels say."""

import struct
from typing import NamedTuple

from pfdp.errors import ImageError
from pfdp.runtime import isa

START, END = b"\xff\xd8", b"\xff\xd9"
# The second bytes of markers.
HUFFMAN_TABLES = 0xC4
END_OF_IMAGE, START_OF_SCAN = 0xD9, 0xDA
JFIF, EXIF_OR_XMP, ICC, ADOBE = 0xE0, 0xE1, 0xE2, 0xEE
SEQUENTIAL_FRAMES = (0xC0, 0xC1, 0xC9)
PROGRESSIVE_FRAMES = (0xC2, 0xCA)
FRAMES = SEQUENTIAL_FRAMES + PROGRESSIVE_FRAMES
#: Lossless and hierarchical JPEG, and JPEG-LS.
_OTHER_FRAMES = (0xC3, 0xC5, 0xC6, 0xC7, 0xCB, 0xCD, 0xCE, 0xCF, 0xF7)
#: The last bytes of a sequential scan's header: coefficients 0 to 63, with no successive approximation.
WHOLE_BLOCKS = b"\0\x3f\0"

#: In a Huffman table's first byte, this is added to the number of a table for AC coefficients.
AC = 16
#: A table's first byte is followed by how many codes there are of each length up to this, and then by their symbols.
_LONGEST_CODE = 16
#: A disk or a card loses whole sectors, and reads them as zeros.
SECTOR_BYTES = 512
#: Data to put where a whole picture has none. It has no zeros, which libjpeg itself pads with, and no marker.
FILLER = b"\x55\x2a\x93\x6c" * 4
#: Bits a sample, height, width and components.
FRAME = struct.Struct(">BHHB")
_EXIF_PREFIX = b"Exif\0\0"
_XMP_PREFIX = b"http://ns.adobe.com/xap/1.0/\0"
#: It is followed by the number of this part of the profile, and the number of parts.
_ICC_PREFIX = b"ICC_PROFILE\0"


class Header(NamedTuple):
    height: int
    width: int
    components: int
    exif: bytes
    xmp: bytes
    profile: bytes
    #: Whether libjpeg's word on it will do. It is sure to warn at the odd scan parameters that some phones write,
    #: and may pass a wiped sector in silence.
    is_regular: bool


def read_header(data: bytes) -> Header:
    frame = None
    is_sequential = True
    exif = xmp = b""
    profile_parts: list[bytes] = []
    for marker, start, stop, _ in isa.core.jpeg_segments(data, True):
        if marker in FRAMES:
            frame = FRAME.unpack_from(data, start)
            is_sequential = marker in SEQUENTIAL_FRAMES
        elif marker == START_OF_SCAN and frame:
            bits, height, width, components = frame
            if bits != 8:
                raise ImageError(f"it is a JPEG of {bits} bits, which is read only inside DICOM; save it as PNG")
            has_usual_scan = not is_sequential or data.endswith(WHOLE_BLOCKS, start, stop)
            is_regular = has_usual_scan and not isa.core.may_be_wiped(data, stop)
            return Header(height, width, components, exif, xmp, _joined(profile_parts), is_regular)
        elif marker == EXIF_OR_XMP:
            if data.startswith(_EXIF_PREFIX, start):
                exif += data[start + len(_EXIF_PREFIX) : stop]
            elif data.startswith(_XMP_PREFIX, start):
                xmp = data[start + len(_XMP_PREFIX) : stop]
        elif marker == ICC and data.startswith(_ICC_PREFIX, start):
            profile_parts.append(data[start + len(_ICC_PREFIX) : stop])
        elif marker in _OTHER_FRAMES:
            raise ImageError("it is a lossless or hierarchical JPEG, which is read only inside DICOM; save it as PNG")
    raise EOFError("it ends before its pixels")


def zero_symbols_in(tables: bytes) -> dict[int, bytes]:
    """For each Huffman table in a segment, the symbol whose code is all zeros."""
    symbols = {}
    while tables:
        first_symbol = 1 + _LONGEST_CODE
        symbols[tables[0]] = tables[first_symbol : first_symbol + 1]
        tables = tables[first_symbol + sum(tables[1:first_symbol]) :]
    return symbols


def _joined(parts: list[bytes]) -> bytes:
    """The colour profile. Viewers ignore one whose parts do not add up."""
    if not parts or int.from_bytes(parts[0][1:2]) != len(parts):
        return b""
    return b"".join(part[2:] for part in sorted(parts))
