"""From stored values to greys: padding, the modality's scale, the window and the polarity (C.11)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfdp.array_types import Array
from pfdp.io.images.dicom.datasets import fields_of_first_frame, first_item, number
from pfdp.io.images.dicom.frames import Frame
from pfdp.io.images.dicom.lookup import Table, read_table

PHOTOMETRICS = ("MONOCHROME1", "MONOCHROME2")

#: X-ray angiography and fluoroscopy. Their modality table leads back to X-ray intensity, and is not for display.
_SHOWN_AS_STORED = ("1.2.840.10008.5.1.4.1.1.12.1", "1.2.840.10008.5.1.4.1.1.12.2", "1.2.840.10008.5.1.4.1.1.12.3")
#: What the names of the padding fields start with, by the bytes in a floating-point value.
_FLOAT_PREFIXES = {4: "Float", 8: "DoubleFloat"}


def eight_bit_grey(frame: Frame, dataset: Any) -> NDArray[np.uint8]:
    stored = frame.values
    if stored.dtype.kind == "f" or stored.itemsize > 2:
        return _greys_of(frame, dataset)
    # There are far fewer levels than pixels, so each level that occurs is worked out once.
    indices = stored.view(f"u{stored.itemsize}")
    occurs = np.zeros(256**stored.itemsize, bool)
    occurs[indices] = True
    levels = np.flatnonzero(occurs).astype(indices.dtype).view(stored.dtype)
    greys = np.zeros(len(occurs), np.uint8)
    greys[occurs] = _greys_of(frame._replace(values=levels), dataset)
    return np.asarray(greys[indices])


def _greys_of(frame: Frame, dataset: Any) -> NDArray[np.uint8]:
    """Padding is black, and has no say in the scale."""
    greys = np.zeros(frame.values.shape, np.uint8)
    in_picture = ~_is_padding(frame.values, dataset)
    if not in_picture.any():
        return greys
    shades = _shades(frame._replace(values=frame.values[in_picture]), dataset)
    # Both fields state the same inversion, so it is applied once.
    if frame.photometric == "MONOCHROME1" or dataset.get("PresentationLUTShape") == "INVERSE":
        shades = 1 - shades
    greys[in_picture] = np.rint(shades.clip(0, 1) * 255)
    return greys


def _is_padding(stored: Array, dataset: Any) -> NDArray[np.bool_]:
    """One stored value, or a range of them (C.7.5.1.1.2). So is whatever is not a number."""
    is_float = stored.dtype.kind == "f"
    prefix = _FLOAT_PREFIXES[stored.itemsize] if is_float else ""
    value = number(dataset, f"{prefix}PixelPaddingValue")
    limit = number(dataset, f"{prefix}PixelPaddingRangeLimit")
    padding = ~np.isfinite(stored)
    if value is None:
        return padding
    ends = np.array([value, value if limit is None else limit])
    if not is_float:  # files often give these fields the wrong sign: 63536 for -2000
        ends = ends.astype(np.int64).astype(f"{stored.dtype.kind}2")
    return np.asarray(padding | ((stored >= ends.min()) & (stored <= ends.max())))


def _shades(frame: Frame, dataset: Any) -> Array:
    """From 0 to 1, by the file's first window or look-up table, or else from the least value to the most."""
    values, signed = _in_units_of_modality(frame.values, dataset)
    fields = fields_of_first_frame(dataset, "FrameVOILUTSequence")
    centre, width = number(fields, "WindowCenter"), number(fields, "WindowWidth")
    if centre is not None and width is not None and width > 0:
        return _through_window(values, centre, width, fields.get("VOILUTFunction"))
    if table := read_table(first_item(fields, "VOILUTSequence"), "LUT", signed=signed):
        return table.look_up(values) / _white_of(table)
    if frame.values.dtype == np.uint8 and frame.bits == 8 and np.array_equal(values, frame.values):
        return values / 255
    lowest = float(values.min())
    span = float(values.max()) - lowest
    return (values - lowest) / (span or 1)


def _in_units_of_modality(stored: Array, dataset: Any) -> tuple[Array, bool]:
    """Hounsfield units, for example; and whether such values can be negative (C.11.1)."""
    values = stored.astype(np.float64)
    signed = stored.dtype.kind != "u"
    if dataset.get("SOPClassUID") in _SHOWN_AS_STORED:
        return values, signed
    fields = fields_of_first_frame(dataset, "PixelValueTransformationSequence")
    if table := read_table(first_item(fields, "ModalityLUTSequence"), "LUT", signed=signed):
        return table.look_up(values).astype(np.float64), False
    slope = number(fields, "RescaleSlope") or 1
    intercept = number(fields, "RescaleIntercept") or 0
    return values * slope + intercept, signed or slope < 0 or intercept < 0


def _through_window(values: Array, centre: float, width: float, function: str | None) -> Array:
    """The three functions that DICOM defines for a window (C.11.2.1.2 and C.11.2.1.3)."""
    offsets = values - centre
    if function == "SIGMOID":
        return 0.5 + np.tanh(2 * offsets / width) / 2
    # The usual function counts whole levels, so it cannot be meant for a window that lies within one.
    within_one_level = width < 1 or (width == 1 and (values % 1).any())
    if function == "LINEAR_EXACT" or within_one_level:
        return 0.5 + offsets / width
    if width == 1:
        return (offsets > -0.5).astype(np.float64)
    return 0.5 + (offsets + 0.5) / (width - 1)


def _white_of(table: Table) -> int:
    """Devices declare 16 bits for entries of 12, or the reverse. A table that reaches a quarter of its range stands."""
    used_bits = max(int(table.entries.max()).bit_length(), 1)
    bits = table.bits if table.bits in (used_bits, used_bits + 1) else used_bits
    return (1 << bits) - 1
