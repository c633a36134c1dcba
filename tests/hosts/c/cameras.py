"""Lays pictures out as cameras do, for the library and for Python alike."""

import numpy as np
from PIL import Image

import pfdp
from tests.hosts.c.driver import CONSTANTS, Frame

FORMATS = ("rgb", "rgba", "bgra", "nv12", "nv21", "i420")


def planes_of(pixels, format):
    """Each is (rows, bytes)."""
    if format in ("rgb", "rgba", "bgra"):
        channels = np.dstack([pixels, pixels[..., 0] // 2])[..., ["rgba".index(name) for name in format]]
        return [channels.reshape(len(pixels), -1)]
    luma, blue, red = np.moveaxis(np.asarray(Image.fromarray(pixels).convert("YCbCr")), 2, 0)
    blue, red = blue[::2, ::2], red[::2, ::2]
    if format == "i420":
        return [luma, blue, red]
    return [luma, np.dstack([blue, red] if format == "nv12" else [red, blue]).reshape(len(blue), -1)]


def in_one_buffer(pixels, format):
    return b"".join(plane.tobytes() for plane in planes_of(pixels, format))


def padded(plane, padding):
    """A plane's bytes and strides. As on Android, the last row has no padding."""
    rows = np.pad(plane, [(0, 0), (0, padding)], constant_values=77)
    return rows.tobytes()[: rows.size - padding], rows.shape[1], 0


def both_frames(format, width, height, planes, rotation=0, matrix="bt601", full_range=True):
    """The library's frame, and Python's."""
    number = CONSTANTS[f"{matrix.upper()}_{'FULL' if full_range else 'VIDEO'}"]
    data, row_stride, pixel_stride = map(list, zip(*planes, strict=True))
    options = {"rotation": rotation, "matrix": matrix, "full_range": full_range}
    return (
        Frame(CONSTANTS[format.upper()], width, height, planes, rotation, number),
        pfdp.Frame(data, width, height, format, row_stride=row_stride, pixel_stride=pixel_stride, **options),
    )
