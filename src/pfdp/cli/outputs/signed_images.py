"""Images that carry a checksum of their pixels, by which a later run knows that nobody has drawn on them."""

import io
import re
import zlib
from typing import IO, Any

from PIL import ExifTags, Image

from pfdp.array_types import Array
from pfdp.io.images.quiet import quietly

#: Pillow's name for the format of each extension. In each of these, EXIF stands at the start of the file.
FORMATS = {"png": "PNG", "tif": "TIFF", "tiff": "TIFF", "jpg": "JPEG", "jpeg": "JPEG"}
#: JPEG loses little at these settings. PNG's default level takes several times as long, to save about a tenth.
_SETTINGS: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 3},
    "TIFF": {},
    "JPEG": {"quality": 95, "subsampling": "4:4:4"},
}
_SIGNATURE = "pfdp match, pixels "


def signed_image(pixels: Array, image_format: str) -> bytes:
    """The content of a file."""
    image = Image.fromarray(pixels)
    tags = Image.Exif()
    if image_format == "JPEG":
        checksum = _checksum_of_file(io.BytesIO(_encoded(image, image_format, tags)))
    else:
        checksum = zlib.crc32(image.tobytes())
    tags[ExifTags.Base.Software] = f"{_SIGNATURE}{checksum:08x}"
    return _encoded(image, image_format, tags)


def is_signed(start: bytes, file: IO[bytes]) -> bool:
    """Whether the file that has these first bytes still holds the pixels that `signed_image` gave it."""
    signature = re.search(_SIGNATURE.encode() + rb"([0-9a-f]{8})", start)
    if not signature:
        return False
    try:
        return int(signature[1], 16) == _checksum_of_file(file)
    except SyntaxError, Image.DecompressionBombError:  # Pillow's errors for a broken PNG, and for a vast one
        return False


def _encoded(image: Image.Image, image_format: str, tags: Image.Exif) -> bytes:
    """In memory, since a TIFF cannot be written through a pipe."""
    file = io.BytesIO()
    image.save(file, image_format, exif=tags, **_SETTINGS[image_format])
    return file.getvalue()


@quietly()
def _checksum_of_file(file: IO[bytes]) -> int:
    return zlib.crc32(Image.open(file, formats=list(_SETTINGS)).tobytes())
