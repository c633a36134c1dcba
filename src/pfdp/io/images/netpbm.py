"""PGM and PPM. Pillow decodes those of more than 8 bits sample by sample in Python, and forgets their depth."""

import math
import re
from typing import Any

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.depth import eight_bits
from pfdp.io.images.limits import require_within_limit
from pfdp.io.images.render import Rendering, Stored

_GAP = rb"(?:\s|#[^\r\n]*+)++"
#: The kind, then the width, the height and the highest value.
_HEADER = re.compile(rb"P([2356])%s(\d{1,9})%s(\d{1,9})%s(\d{1,5})\s" % (_GAP, _GAP, _GAP))
_COMMENT = re.compile(rb"#[^\r\n]*")
_IN_COLOUR = (b"3", b"6")
_IN_TEXT = (b"2", b"3")
#: Programs write this for any 16-bit array, whatever its values.
_ANY_DEPTH = 65535


def read_netpbm(data: bytes, rendering: Rendering) -> Stored:
    header = _HEADER.match(data)
    if header is None:
        raise ValueError("its header is incomplete")
    kind = header[1]
    width, height, white = int(header[2]), int(header[3]), int(header[4])
    require_within_limit(height, width)
    if min(height, width, white) == 0 or white > _ANY_DEPTH:
        raise ValueError(f"it has {height}x{width} pixels of values up to {white}")

    shape = (height, width, 3) if kind in _IN_COLOUR else (height, width)
    samples: Array
    if kind in _IN_TEXT:
        samples = np.fromstring(_COMMENT.sub(b"", data[header.end() :]), np.uint16, sep=" ")[: math.prod(shape)]
    else:
        samples = _binary_samples(data, header.end(), math.prod(shape), np.dtype(">u2" if white > 255 else "u1"))
    samples = samples.reshape(shape)
    if samples.dtype == np.uint8 and white == 255:
        return Stored(samples.view(np.uint8), (height, width))
    return Stored(eight_bits(samples, rendering, None if white == _ANY_DEPTH else white), (height, width))


def _binary_samples(data: bytes, offset: int, count: int, dtype: np.dtype[Any]) -> Array:
    """One character ends the header, but programs on Windows write two. The file's length tells which."""
    if data.startswith(b"\r\n", offset - 1) and len(data) > offset + count * dtype.itemsize:
        offset += 1
    return np.frombuffer(data, dtype, count, offset)
