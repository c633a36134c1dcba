"""Lays a model out as the one block of bytes that the core reads: C structs, then arrays at aligned offsets."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

#: Arrays start on a cache line, and the block ends with a spare one, since the core loads whole vectors.
_ALIGNMENT = 64


class FlatWriter:
    """Collects a header and the arrays that it points to."""

    def __init__(self, header_type: np.dtype[np.void]) -> None:
        #: A struct of zeros, to be filled in by name.
        self.header = np.zeros((), header_type)
        self._body = bytearray(header_type.itemsize)
        #: The start and the stop of each array from `add_widened`, which a file can hold in half the bytes.
        self.narrow_spans: list[tuple[int, int]] = []

    def add(self, values: ArrayLike, dtype: DTypeLike) -> int:
        """Append an array, and return its offset from the start of the block."""
        self._body += bytes(-len(self._body) % _ALIGNMENT)
        offset = len(self._body)
        self._body += np.asarray(values, dtype).tobytes()
        return offset

    def add_widened(self, values: NDArray[np.int8]) -> int:
        """`add`, as int16."""
        offset = self.add(values, np.int16)
        self.narrow_spans.append((offset, len(self._body)))
        return offset

    def finish(self) -> NDArray[np.uint8]:
        header = self.header.tobytes()
        return aligned(header + self._body[len(header) :] + bytes(_ALIGNMENT))


def aligned(data: bytes) -> NDArray[np.uint8]:
    """A copy that starts on a cache line."""
    room = np.empty(len(data) + _ALIGNMENT, np.uint8)
    start = -room.ctypes.data % _ALIGNMENT
    block = room[start : start + len(data)]
    block[:] = np.frombuffer(data, np.uint8)
    return block
