"""The eight ways in which EXIF says that a picture is stored."""

from collections.abc import Callable

import numpy as np
from PIL import ExifTags, Image

from pfdp.array_types import Array

#: The orientation of pixels that are stored upright.
AS_STORED = 1
#: For each orientation, a view of an upright picture in which it lies as it is stored.
STORED_VIEWS: dict[int, Callable[[Array], Array]] = {
    1: lambda upright: upright,
    2: lambda upright: upright[:, ::-1],
    3: lambda upright: upright[::-1, ::-1],
    4: lambda upright: upright[::-1],
    5: lambda upright: upright.swapaxes(0, 1),
    6: lambda upright: np.rot90(upright),
    7: lambda upright: upright[::-1, ::-1].swapaxes(0, 1),
    8: lambda upright: np.rot90(upright, -1),
}
#: The orientations under which the stored rows are the upright columns.
_SIDEWAYS = (5, 6, 7, 8)


def turned(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    """The upright size from the stored one, or the stored from the upright."""
    height, width = size
    return (width, height) if orientation in _SIDEWAYS else size


def exif_of(image: Image.Image) -> Image.Exif:
    """Where EXIF has no orientation, Pillow adds that of XMP."""
    try:
        exif = image.getexif()
        exif.get(ExifTags.Base.Orientation)  # tags are parsed when asked for
    except Exception:  # broken EXIF is common, and leaves the pixels as stored
        return Image.Exif()
    return exif


def orientation_in(exif: Image.Exif) -> int:
    value = exif.get(ExifTags.Base.Orientation, AS_STORED)
    return int(value) if value in STORED_VIEWS else AS_STORED
