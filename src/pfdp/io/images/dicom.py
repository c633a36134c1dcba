"""Renders a DICOM image as a viewer first shows it."""

from typing import IO, Any

import numpy as np
from PIL import Image

from pfdp.array_types import Array
from pfdp.errors import ImageError, one_line, require

#: A linear window of width 1 is a threshold. This stands in for its span of 0, to divide by.
_NARROWEST_SPAN = 1e-6


def dicom_size(file: IO[bytes]) -> tuple[int, int]:
    """Height and width, from the header alone."""
    pydicom = require("pydicom", "dicom", "reading DICOM")
    header = pydicom.dcmread(file, stop_before_pixels=True, force=True)
    if "Rows" not in header:
        raise ImageError("this DICOM file holds no image")
    return int(header.Rows), int(header.Columns)


def read_dicom(file: IO[bytes]) -> Image.Image:
    """The first frame. No other field leaves this function, so nothing about the patient reaches an output."""
    from pydicom import dcmread, pixels, uid

    file.seek(0)
    dataset = dcmread(file, force=True)
    dataset.file_meta.setdefault("TransferSyntaxUID", uid.ImplicitVRLittleEndian)
    try:
        stored = pixels.pixel_array(dataset, index=0)
    except RuntimeError as error:  # pydicom names the decoders that would serve
        raise ImageError(one_line(error)) from None

    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        colours = pixels.apply_color_lut(stored, dataset)[..., :3]
        return _eight_bit(colours / np.iinfo(colours.dtype).max)
    if stored.ndim == 3:
        return _eight_bit(stored / (2**dataset.BitsStored - 1))

    shades = _shades(pixels.apply_modality_lut(stored, dataset), dataset)
    # Both fields state the same inversion, so it is applied once.
    if dataset.PhotometricInterpretation == "MONOCHROME1" or dataset.get("PresentationLUTShape") == "INVERSE":
        shades = 1 - shades
    return _eight_bit(shades)


def _shades(values: Array, dataset: Any) -> Array:
    """From 0 to 1, by the file's first window or look-up table, or else from the least value to the most."""
    if dataset.get("WindowCenter") is not None and dataset.get("WindowWidth"):
        return _through_window(values, dataset)
    if dataset.get("VOILUTSequence"):
        return _through_table(values, dataset)
    if values.dtype == np.uint8 and dataset.BitsStored == 8:
        return values.astype(np.float32) / 255.0
    lowest = float(values.min())
    span = float(values.max()) - lowest
    return (values.astype(np.float32) - lowest) / (span or 1)


def _through_window(values: Array, dataset: Any) -> Array:
    """The three functions that DICOM defines for a window."""
    centre = float(np.ravel(dataset.WindowCenter)[0])
    width = float(np.ravel(dataset.WindowWidth)[0])
    offsets = values.astype(np.float32) - centre
    function = dataset.get("VOILUTFunction")
    if function == "SIGMOID":
        return 0.5 + np.tanh(2 * offsets / width) / 2
    if function == "LINEAR_EXACT":
        return 0.5 + offsets / width
    return 0.5 + (offsets + 0.5) / max(width - 1, _NARROWEST_SPAN)


def _through_table(values: Array, dataset: Any) -> Array:
    from pydicom import pixels

    bits = dataset.VOILUTSequence[0].LUTDescriptor[2]
    looked_up = pixels.apply_voi(np.rint(values).astype(np.int32), dataset)
    return np.asarray(looked_up / (2**bits - 1))


def _eight_bit(shades: Array) -> Image.Image:
    return Image.fromarray(np.rint(shades.clip(0, 1) * 255).astype(np.uint8))
