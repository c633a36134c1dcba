"""Builds small synthetic DICOM files."""

import io

import numpy as np
from pydicom import Dataset, dcmwrite, encaps, uid

RAMP = np.arange(256, dtype=np.uint8).reshape(16, 16)
WIDE = RAMP.astype(np.uint16)
SIGNED = RAMP.astype(np.int16)
COLOURS = np.dstack([RAMP, RAMP.T, 255 - RAMP])
WINDOW = {"WindowCenter": 128, "WindowWidth": 256}


def item(**fields):
    """A pair gives a field's type with its value."""
    data = Dataset()
    for keyword, value in fields.items():
        if isinstance(value, tuple):
            data.add_new(keyword, *value)
        else:
            setattr(data, keyword, value)
    return data


def dicom(pixels, kind="MONOCHROME2", syntax=uid.ExplicitVRLittleEndian, *, stream=None, bare=False, **fields):
    """`stream` is the compressed frame, of which `pixels` then gives only the shape and type."""
    colour = kind == "RGB" or kind.startswith("YBR")
    shape = pixels.shape[:-1] if colour else pixels.shape
    bits = 8 * pixels.itemsize
    data = item(
        SOPClassUID=uid.ComputedRadiographyImageStorage,
        SOPInstanceUID="1.2.3",
        PhotometricInterpretation=kind,
        SamplesPerPixel=3 if colour else 1,
        Rows=shape[-2],
        Columns=shape[-1],
        BitsAllocated=bits,
    )
    if len(shape) == 3:
        data.NumberOfFrames = len(pixels)
    if colour:
        data.PlanarConfiguration = 0
    packed = pixels.astype(pixels.dtype.newbyteorder("<" if syntax.is_little_endian else ">")).tobytes()
    if pixels.dtype.kind == "f":
        setattr(data, "FloatPixelData" if bits == 32 else "DoubleFloatPixelData", packed)
    else:
        data.update(item(BitsStored=bits, PixelRepresentation=int(pixels.dtype.kind == "i")))
        data.add_new(
            "PixelData", "OB" if stream or bits == 8 else "OW", encaps.encapsulate([stream]) if stream else packed
        )
    data.update(item(**fields))
    file = io.BytesIO()
    if not bare:
        data.ensure_file_meta()
        data.file_meta.TransferSyntaxUID = syntax
    encoding = {"implicit_vr": syntax.is_implicit_VR, "little_endian": syntax.is_little_endian}
    dcmwrite(file, data, enforce_file_format=not bare, **encoding)
    return file.getvalue()


def table(entries, bits=16, first=0, order="<u2"):
    """A sequence with one look-up table."""
    descriptor = ("SS" if first < 0 else "US", [len(entries) % 2**16, first, bits])
    return [item(LUTDescriptor=descriptor, LUTData=("OW", np.asarray(entries).astype(order).tobytes()))]


def palette(channels, descriptor, order="<u2", prefix=""):
    fields = {}
    for colour, entries in zip(["Red", "Green", "Blue"], channels, strict=True):
        fields[f"{colour}PaletteColorLookupTableDescriptor"] = ("US", descriptor)
        fields[f"{prefix}{colour}PaletteColorLookupTableData"] = np.asarray(entries).astype(order).tobytes()
    return fields
