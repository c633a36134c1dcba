"""Rewrites an irregular JPEG, so that harmless oddities can be told from damage.

libjpeg reports only a file's first warning. So a second copy is made, altered only where a whole picture has no data:
at the end of each scan, and from the start of a wiped sector. If the two decode differently, the picture is damaged.
"""

import re
from itertools import product
from typing import NamedTuple

from pfdp.io.images.jpeg import segments
from pfdp.io.images.jpeg.segments import FILLER, SECTOR_BYTES
from pfdp.runtime import isa

#: With arithmetic conditioning, quantisation tables and the restart interval. Adobe's says how colours are coded.
_KEPT_AS_THEY_ARE = (segments.HUFFMAN_TABLES, 0xCC, 0xDB, 0xDD, segments.ADOBE)
#: With a version that libjpeg knows.
_JFIF_START = b"JFIF\0\1\1"
_COEFFICIENTS = 64

#: Restart markers count from 0 to 7, again and again.
_RESTART = re.compile(rb"\xff([\xd0-\xd7])")
_FIRST_RESTART, _RESTARTS = 0xD0, 8
#: A file may end halfway through a sector.
_ZEROS = re.compile(bytes(SECTOR_BYTES // 2) + b"\0*")
#: A scan's own bytes next to a run of zeros may be zeros too.
_OWN_ZEROS = 4


class Repair(NamedTuple):
    #: The tables and scans alone, with regular headers and an end marker.
    tidy: bytes
    #: The same, altered where a whole picture has no data.
    altered: bytes
    #: Whether a scan has a run of zeros that no picture gives, so that it is either padding or damage.
    has_stray_zeros: bool


class _Progress:
    """How far the scans so far have brought each coefficient of each component."""

    def __init__(self, frame_header: bytes) -> None:
        #: The lowest bit that each unfinished one has, or 0 before its first scan.
        self._lowest_bits = dict.fromkeys(product(frame_header[6::3], range(_COEFFICIENTS)), 0)

    def add(self, scan_header: bytes) -> None:
        first, last, approximation = scan_header[-3:]
        before, after = divmod(approximation, 16)
        for coefficient in product(scan_header[1:-3:2], range(first, last + 1)):
            if self._lowest_bits.get(coefficient) != before:  # the scan that it builds on is lost
                continue
            self._lowest_bits[coefficient] = after
            if after == 0:
                del self._lowest_bits[coefficient]

    @property
    def is_finished(self) -> bool:
        return not self._lowest_bits


def repaired(data: bytes) -> Repair:
    """Raises `EOFError` if parts of the picture have been lost."""
    tidy, altered = [segments.START], [segments.START]
    progress = _Progress(b"")
    #: For each Huffman table, the symbol whose code is all zeros.
    zero_symbols: dict[int, bytes] = {}
    is_sequential = True
    has_stray_zeros = has_end = False
    first_scan = len(data)
    for marker, start, stop, following in isa.core.jpeg_segments(data, False):
        content = data[start:stop]
        if marker in segments.FRAMES:
            is_sequential = marker in segments.SEQUENTIAL_FRAMES
            progress = _Progress(content)
        elif marker == segments.START_OF_SCAN:
            content = content[:-3] + segments.WHOLE_BLOCKS if is_sequential else content
        elif marker == segments.JFIF and content.startswith(b"JFIF"):
            content = _JFIF_START + content[len(_JFIF_START) :]
        elif marker not in _KEPT_AS_THEY_ARE:
            has_end = marker == segments.END_OF_IMAGE
            continue
        segment = bytes([0xFF, marker]) + (len(content) + 2).to_bytes(2) + content
        tidy.append(segment)
        altered.append(segment)

        if marker == segments.HUFFMAN_TABLES:
            zero_symbols |= segments.zero_symbols_in(content)
        elif marker == segments.START_OF_SCAN:
            scan = data[stop:following].rstrip(b"\xff")  # any number of which may stand before a marker
            can_be_flat = _zeros_are_flat(content, zero_symbols)
            if not can_be_flat and _ZEROS.search(scan):
                has_stray_zeros = True
            first_scan = min(first_scan, stop)
            tidy.append(scan)
            altered.append(_altered(scan, stop, can_be_flat))
            progress.add(content)
            if progress.is_finished:  # what follows is not the picture's, even with no end marker
                break
    # An encoder may choose to leave bits out, but then it writes an end marker, and no zeros in their place.
    if not progress.is_finished and (not has_end or _ZEROS.search(data, first_scan)):
        raise EOFError("some of its scans are missing")
    return Repair(b"".join([*tidy, segments.END]), b"".join([*altered, segments.END]), has_stray_zeros)


def _altered(scan: bytes, offset: int, can_be_flat: bool) -> bytes:
    """Up to the first sign of a loss, and then other data, which also fills the next restart interval."""
    end = len(scan)
    for zeros in _ZEROS.finditer(scan):
        if not can_be_flat or zeros.end() == len(scan) or _fits_sectors(offset + zeros.start(), offset + zeros.end()):
            end = zeros.start() + _OWN_ZEROS
            break
    next_restart = _FIRST_RESTART
    for restart in _RESTART.finditer(scan, 0, end):
        if ord(restart[1]) != next_restart:
            end = restart.start()
            break
        next_restart = _FIRST_RESTART + (next_restart + 1) % _RESTARTS
    return scan[:end] + FILLER + bytes([0xFF, next_restart]) + FILLER


def _fits_sectors(start: int, stop: int) -> bool:
    """Whether a run of zeros has the length of whole sectors, or starts or stops at one's edge in the file."""
    return any(excess % SECTOR_BYTES < _OWN_ZEROS for excess in (stop - start, -start, stop))


def _zeros_are_flat(scan_header: bytes, zero_symbols: dict[int, bytes]) -> bool:
    """Whether zeros stand for blocks of one level in this scan, so that a plain part of a picture is a run of them."""
    _, last, approximation = scan_header[-3:]
    selectors = scan_header[2:-3:2]
    if last > 0:
        tables = [segments.AC + selector % 16 for selector in selectors]
    elif approximation // 16 == 0:
        tables = [selector // 16 for selector in selectors]
    else:  # one more bit of each block's level, with no codes
        return True
    return all(zero_symbols.get(table) == b"\0" for table in tables)
