"""What an image's file says of its source, whatever the picture shows: its size, shape, format and compression."""

import io
import os
from contextlib import suppress
from typing import IO

import numpy as np
from PIL import JpegImagePlugin

from pfdp.io.images import formats
from pfdp.io.images.formats import Format
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Masked, Source, name_of

#: What a file does not have, or is not known of it, is this. Every real value is higher.
_UNKNOWN = -1.0
_STORAGE = ("bytes", "format", "quantisation", "subsampling", "progressive", "channels", "exif", "profile")


def file_properties(source: Source, photo: Photo) -> list[float]:
    """The same number of values for every image. `photo` is what was read from `source`."""
    height, width = photo.original
    stored = _storage_of(source.image if isinstance(source, Masked) else source)
    bytes_per_pixel = stored["bytes"] / (height * width) if stored else _UNKNOWN
    return [height, width, width / height, bytes_per_pixel, *(stored.get(name, _UNKNOWN) for name in _STORAGE)]


def _storage_of(source: Source) -> dict[str, float]:
    """Nothing for an array, or for a pipe, which cannot be read twice."""
    if isinstance(source, bytes | bytearray | memoryview):
        return _read_storage(io.BytesIO(source))
    path = name_of(source)
    if path is None or not os.path.isfile(path):
        return {}
    with open(path, "rb") as file:
        return _read_storage(file)


def _read_storage(file: IO[bytes]) -> dict[str, float]:
    kind = formats.identify(file.read(formats.SIGNATURE_BYTES))
    found: dict[str, float] = {"bytes": file.seek(0, os.SEEK_END)}
    if isinstance(kind, Format):
        found["format"] = list(Format).index(kind)
    if kind is Format.JPEG:
        file.seek(0)
        with suppress(OSError, SyntaxError):  # pfdp reads some damaged headers that Pillow does not
            found |= _jpeg_settings(JpegImagePlugin.JpegImageFile(file))
    return found


def _jpeg_settings(image: JpegImagePlugin.JpegImageFile) -> dict[str, float]:
    return {
        "quantisation": float(np.sum(next(iter(image.quantization.values()), []))),
        "subsampling": JpegImagePlugin.get_sampling(image),
        "progressive": "progressive" in image.info,
        "channels": len(image.getbands()),
        "exif": "exif" in image.info,
        "profile": "icc_profile" in image.info,
    }
