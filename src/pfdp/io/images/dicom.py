"""Renders a DICOM image as a viewer first shows it."""

from typing import IO, Any

import numpy as np
from PIL import Image

from pfdp.array_types import Array
from pfdp.errors import ImageError, one_line, require


def dicom_size(file: IO[bytes]) -> tuple[int, int]:
    """Height and width, from the header alone."""
    header = require("pydicom", "dicom", "reading DICOM").dcmread(file, stop_before_pixels=True, force=True)
    if "Rows" not in header:
        raise ImageError("this DICOM file holds no image")
    return int(header.Rows), int(header.Columns)


def read_dicom(file: IO[bytes]) -> Image.Image:
    """The first frame. No other field leaves this function, so nothing about the patient reaches an output."""
    from pydicom import dcmread, pixels, uid

    file.seek(0)
    data = dcmread(file, force=True)
    data.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian)
    try:
        stored = pixels.pixel_array(data, index=0)
    except RuntimeError as error:  # pydicom names the decoders that would serve
        raise ImageError(one_line(error)) from None
    if data.PhotometricInterpretation == "PALETTE COLOR":
        colours = pixels.apply_color_lut(stored, data)[..., :3]
        return _eight_bit(colours / np.iinfo(colours.dtype).max)
    if stored.ndim == 3:
        return _eight_bit(stored / (2**data.BitsStored - 1))
    shades = _windowed(pixels.apply_modality_lut(stored, data), data)
    # Both fields state the same inversion, so it is applied once.
    inverted = data.PhotometricInterpretation == "MONOCHROME1" or data.get("PresentationLUTShape") == "INVERSE"
    return _eight_bit(1 - shades if inverted else shades)


def _windowed(values: Array, data: Any) -> Array:
    """From 0 to 1, by the file's first window or look-up table, or else from the least value to the most."""
    from pydicom import pixels

    if data.get("WindowCenter") is not None and data.get("WindowWidth"):
        centre, width = (float(np.ravel(one)[0]) for one in (data.WindowCenter, data.WindowWidth))
        shape, offsets = data.get("VOILUTFunction"), values.astype(np.float32) - centre
        if shape == "SIGMOID":
            return 0.5 + np.tanh(2 * offsets / width) / 2
        return 0.5 + (offsets / width if shape == "LINEAR_EXACT" else (offsets + 0.5) / max(width - 1, 1e-6))
    if data.get("VOILUTSequence"):
        bits = data.VOILUTSequence[0].LUTDescriptor[2]
        return np.asarray(pixels.apply_voi(np.rint(values).astype(np.int32), data) / (2**bits - 1))
    low, high = (0, 255) if values.dtype == np.uint8 and data.BitsStored == 8 else (values.min(), values.max())
    return (values.astype(np.float32) - float(low)) / (float(high) - float(low) or 1)


def _eight_bit(shades: Array) -> Image.Image:
    return Image.fromarray(np.rint(shades.clip(0, 1) * 255).astype(np.uint8))
