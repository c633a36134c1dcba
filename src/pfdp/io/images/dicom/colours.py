"""From stored values to RGB: palettes, luminance with chroma, and deep samples (C.7.6.3)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfdp.array_types import Array
from pfdp.errors import ImageError
from pfdp.io.images.dicom.frames import Frame
from pfdp.io.images.dicom.lookup import read_table

#: The rows give red, green and blue from luminance, blue chroma and red chroma, as in ITU-R BT.601.
_YBR_TO_RGB = np.array([[1, 0, 1.402], [1, -0.344136, -0.714136], [1, 1.772, 0]], np.float32)
_FULL_RANGE = ("YBR_FULL", "YBR_FULL_422")
#: As in video, black is 16 and white 235, and chroma spans 224 levels.
_PARTIAL_RANGE = "YBR_PARTIAL_422"
_PARTIAL_ZEROS = np.array([16, 128, 128], np.float32)
_PARTIAL_SPANS = np.array([219, 224, 224], np.float32)


def eight_bit_rgb(frame: Frame, dataset: Any) -> NDArray[np.uint8]:
    values, bits, photometric = frame
    samples = 1 if values.ndim == 2 else values.shape[2]
    if (photometric, samples) == ("PALETTE COLOR", 1):
        return _through_palette(values, dataset)
    if samples != 3 or photometric not in ("RGB", *_FULL_RANGE, _PARTIAL_RANGE):
        raise ImageError(f"DICOM colours of the kind {photometric!r} with {samples} samples a pixel are not read")
    if photometric == "RGB" and bits == 8 and values.dtype == np.uint8:
        return values

    white = 2**bits - 1
    levels = values.astype(np.float32)
    if photometric in _FULL_RANGE:
        levels[..., 1:] -= 2 ** (bits - 1)
        return _eight_bit(levels @ _YBR_TO_RGB.T / white)
    if photometric == _PARTIAL_RANGE:
        return _eight_bit((levels / 2 ** (bits - 8) - _PARTIAL_ZEROS) / _PARTIAL_SPANS @ _YBR_TO_RGB.T)
    return _eight_bit(levels / white)


def _through_palette(indices: Array, dataset: Any) -> NDArray[np.uint8]:
    tables = []
    for colour in ("Red", "Green", "Blue"):
        table = read_table(dataset, f"{colour}PaletteColorLookupTable", signed=indices.dtype.kind == "i")
        if table is None:
            raise ValueError(f"its palette has no {colour.lower()}")
        tables.append(table)
    # Entries have 8 or 16 bits, and files declare either for the other.
    white = 255 if max(table.entries.max() for table in tables) <= 255 else 65535
    return np.dstack([table._replace(entries=_eight_bit(table.entries / white)).look_up(indices) for table in tables])


def _eight_bit(shades: Array) -> NDArray[np.uint8]:
    return np.asarray(np.rint(shades.clip(0, 1) * 255), np.uint8)
