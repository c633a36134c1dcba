"""Decodes a compressed frame: JPEG, lossy or lossless, JPEG-LS or JPEG 2000."""

import struct
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from pfdp.array_types import Array
from pfdp.errors import ImageError, require
from pfdp.io.images.dicom import jpeg_streams
from pfdp.io.images.jpeg import segments

_JPEG_2000_START = b"\xff\x4f\xff\x51"
#: From there: the right, bottom, left and top edges, the number of components, and the depth of the first.
_JPEG_2000_SIZE = struct.Struct(">8xIIII16xHB")
_JPEG_2000_STYLE = b"\xff\x52"
#: From there: whether the components went through a colour transform.
_JPEG_2000_TRANSFORM = struct.Struct(">8x?")
#: The top bit of the depth marks signed samples.
_DEPTH_BITS = 0x7F


class Decoded(NamedTuple):
    values: Array
    #: Bits in each sample. Where the DICOM header disagrees, it is the one that errs.
    precision: int
    #: Whether the decoder has made RGB of the colours. If not, the DICOM header says what they are.
    is_rgb: bool


def decode(stream: bytes, shape: tuple[int, int, int], photometric: str) -> Decoded:
    """`shape` is the height, width and samples that the DICOM header promises. Archives mislabel the kind of stream."""
    if stream.startswith(segments.START):
        return _decode_jpeg(stream, shape, photometric)
    _, start, rest = stream.partition(_JPEG_2000_START)  # some writers leave the boxes of a .jp2 file in front
    if not start:
        raise ValueError("its compressed pixels are not JPEG, JPEG-LS or JPEG 2000")
    return _decode_jpeg_2000(start + rest, shape)


def _decoder(name: str) -> Callable[..., Array]:
    decoder: Callable[..., Array] = getattr(require("imagecodecs", "dicom", "reading compressed DICOM"), name)
    return decoder


def _require_shape(found: tuple[int, int, int], promised: tuple[int, int, int]) -> None:
    """Before decoding, since only the promised size was held against the limit."""
    if found != promised:
        raise ImageError(f"its DICOM header gives the shape {promised}, but its compressed pixels have {found}")


def _decode_jpeg_2000(stream: bytes, shape: tuple[int, int, int]) -> Decoded:
    right, bottom, left, top, samples, depth = _JPEG_2000_SIZE.unpack_from(stream)
    _require_shape((bottom - top, right - left, samples), shape)
    [transformed] = _JPEG_2000_TRANSFORM.unpack_from(stream, stream.index(_JPEG_2000_STYLE, _JPEG_2000_SIZE.size))
    return Decoded(_decoder("jpeg2k_decode")(stream), (depth & _DEPTH_BITS) + 1, is_rgb=transformed)


def _decode_jpeg(stream: bytes, shape: tuple[int, int, int], photometric: str) -> Decoded:
    header = jpeg_streams.read_header(stream)
    _require_shape(header.shape, shape)
    if header.process == jpeg_streams.JPEG_LS:
        return Decoded(_decoder("jpegls_decode")(stream), header.precision, is_rgb=False)

    decode_stream = _decoder("jpeg8_decode")  # despite its name, it takes every precision
    lossless = header.process == jpeg_streams.LOSSLESS
    converts = not lossless and (header.says_ybr or photometric != "RGB")
    if shape[2] == 3 and not converts:
        decode_stream = partial(decode_stream, colorspace="RGB", outcolorspace="RGB")
    values = decode_stream(stream)
    jpeg_streams.require_whole(stream, header, values, decode_stream)
    return Decoded(values, header.precision, is_rgb=converts)
