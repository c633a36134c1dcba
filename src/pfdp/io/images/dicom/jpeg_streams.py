"""The header of a JPEG inside DICOM, which may be lossless or of 12 bits, and whether its data is whole."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.jpeg import segments
from pfdp.io.images.jpeg.segments import END, FILLER
from pfdp.runtime import isa

# The second bytes of markers.
LOSSLESS, JPEG_LS = 0xC3, 0xF7
_FRAMES = (*segments.FRAMES, LOSSLESS, JPEG_LS)
#: A segment in which a JPEG says for itself that it holds luminance and chroma.
_YBR_SEGMENT = re.compile(rb"JFIF\0|Adobe.{6}\x01", re.DOTALL)
_WIPED_SECTOR = bytes(segments.SECTOR_BYTES)


@dataclass(frozen=True, kw_only=True)
class Header:
    #: The marker of its frame, which says how it is coded.
    process: int
    precision: int
    #: Height, width and components.
    shape: tuple[int, int, int]
    says_ybr: bool
    #: Whether a blank area may be coded as zeros alone. Otherwise they decode to a pattern that no picture has.
    may_have_zeros: bool
    scan_offset: int


def read_header(stream: bytes) -> Header:
    process = frame = None
    says_ybr = zeros_end_blocks = False
    for marker, start, stop, _ in isa.core.jpeg_segments(stream, False):
        if marker in _FRAMES:
            process, frame = marker, segments.FRAME.unpack_from(stream, start)
        elif marker == segments.HUFFMAN_TABLES:
            symbols = segments.zero_symbols_in(stream[start:stop])
            zeros_end_blocks |= any(table >= segments.AC and symbols[table] == b"\0" for table in symbols)
        elif marker == segments.START_OF_SCAN and process and frame:
            precision, height, width, components = frame
            return Header(
                process=process,
                precision=precision,
                shape=(height, width, components),
                says_ybr=says_ybr,
                may_have_zeros=zeros_end_blocks or process not in segments.SEQUENTIAL_FRAMES,
                scan_offset=stop,
            )
        elif _YBR_SEGMENT.match(stream, start, stop):
            says_ybr = True
    raise ValueError("its JPEG has no picture of a kind that DICOM allows")


def require_whole(stream: bytes, header: Header, values: Array, decode: Callable[..., Array]) -> None:
    """libjpeg only warns of damage, and the binding drops its warnings.

    But damage makes a decoder lose count, so that the pixels no longer end where the data does. Then either bytes that
    are added after the data change the picture, or its own last bytes do not.
    """
    end = stream.find(END, header.scan_offset)
    data = (stream[:end] if end > 0 else stream).rstrip(b"\xff")
    if not _gives(values, decode, data + FILLER):
        raise EOFError("its pixels end early")

    data = data.rstrip(b"\0")
    may_be_wiped = data.find(_WIPED_SECTOR, header.scan_offset) > 0
    if may_be_wiped and not header.may_have_zeros:
        raise ValueError("part of its compressed data is wiped")
    # Cameras leave spare bytes after a whole picture, so a lossy one is not refused for those alone.
    if may_be_wiped or header.process == LOSSLESS:
        with_other_end = data[: -len(FILLER)].rstrip(b"\xff") + FILLER
        if _gives(values, decode, with_other_end):
            raise ValueError("its compressed data goes on after the last pixel")


def _gives(values: Array, decode: Callable[..., Array], data: bytes) -> bool:
    """Whether a changed stream still decodes to these values."""
    try:
        return np.array_equal(decode(data + END), values)
    except RuntimeError:  # the base of the binding's errors
        return False
