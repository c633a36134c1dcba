"""DICOM's look-up tables: for the modality, for the values of interest, and for each colour of a palette."""

from typing import Any, NamedTuple

import numpy as np

from pfdp.array_types import Array

#: A descriptor's numbers are 16-bit words, and it writes a count of this many as 0.
_WORD_VALUES = 2**16
# The kinds of segment in a segmented palette (C.7.9.2).
_DISCRETE = 0
_LINEAR = 1
_INDIRECT = 2


class Table(NamedTuple):
    entries: Array
    #: The value that the first entry stands for.
    first: int
    #: The bits in each entry, as the file declares them.
    bits: int

    def look_up(self, values: Array) -> Array:
        """A value beyond either end takes the entry at that end."""
        indices = np.rint(values.astype(np.float64) - self.first).clip(0, len(self.entries) - 1)
        return np.asarray(self.entries[indices.astype(np.intp)])


def read_table(fields: Any, prefix: str, *, signed: bool) -> Table | None:
    """From the fields `prefix` + "Descriptor" and "Data", or None if they are absent or empty.

    `signed` says whether the values to look up may be negative. Files often give the descriptor the wrong type.
    """
    descriptor = fields.get(f"{prefix}Descriptor")
    plain, segmented = fields.get(f"{prefix}Data"), None
    if prefix != "LUT":
        segmented = fields.get(f"Segmented{prefix}Data")
    if not descriptor or not (plain or segmented):
        return None
    count, first, bits = (int(word) % _WORD_VALUES for word in descriptor)
    count = count or _WORD_VALUES
    if signed and first >= _WORD_VALUES // 2:
        first -= _WORD_VALUES

    _, little_endian = fields.original_encoding
    words = _words(plain or segmented, little_endian)
    if not plain:
        entries = _expanded(_bytes_of(words) if bits == 8 else words, count)
    elif len(words) < count and len(words) == (count + 1) // 2:  # entries of 8 bits, two to a word
        entries = _bytes_of(words)
    else:
        entries = words
    if len(entries) < count - 1:  # some writers count one too many
        raise ValueError(f"a look-up table has {len(entries)} of its {count} entries")
    return Table(entries[:count], first, bits)


def _words(data: Any, little_endian: bool) -> Array:
    if isinstance(data, bytes):
        return np.frombuffer(data, "<u2" if little_endian else ">u2").astype(np.uint16)
    return np.array(data, ndmin=1).astype(np.uint16)


def _bytes_of(words: Array) -> Array:
    """The low byte of each word comes first, in a big-endian file too."""
    return words.astype("<u2").view(np.uint8)


def _expanded(items: Array, count: int) -> Array:
    """The entries of a segmented palette. Each segment is its kind, a length and some values."""
    entries: list[int] = []
    offset = 0
    while offset + 2 < len(items) and len(entries) < count:
        if items[offset] != _INDIRECT:
            offset = _add_segment(entries, items, offset)
            continue
        # It repeats earlier segments, which it finds by a 32-bit offset in bytes.
        address_end = offset + 2 + 4 // items.itemsize
        address = items[offset + 2 : address_end].astype(items.dtype.newbyteorder("<"))
        repeated = int.from_bytes(address.tobytes(), "little") // items.itemsize
        for _ in range(items[offset + 1]):
            if len(entries) < count:
                repeated = _add_segment(entries, items, repeated)
        offset = address_end
    return np.array(entries, np.uint16)


def _add_segment(entries: list[int], items: Array, offset: int) -> int:
    """Gives the offset of the next segment."""
    kind, length, first_value = items[offset : offset + 3].tolist()
    if kind == _DISCRETE and length:
        entries += items[offset + 2 : offset + 2 + length].tolist()
        return offset + 2 + int(length)
    if kind == _LINEAR and length and entries:
        entries += np.rint(np.linspace(entries[-1], first_value, length + 1)[1:]).astype(int).tolist()
        return offset + 3
    raise ValueError("its palette has a segment that DICOM does not allow")
