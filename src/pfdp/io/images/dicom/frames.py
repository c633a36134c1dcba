"""The stored values of a DICOM image's first frame, however they are packed or compressed."""

from typing import Any, NamedTuple

from pfdp.array_types import Array
from pfdp.errors import ImageError
from pfdp.io.images.dicom import codestreams
from pfdp.io.images.dicom.datasets import number

_PIXEL_FIELDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")


class Frame(NamedTuple):
    #: (H, W) or (H, W, 3).
    values: Array
    #: The bits that each value may fill.
    bits: int
    #: What the values mean, as DICOM's Photometric Interpretation spells it.
    photometric: str


def first_frame(dataset: Any) -> Frame:
    from pydicom import uid

    if not any(dataset.get(field) for field in _PIXEL_FIELDS):
        raise EOFError("it ends before its pixels")
    samples = dataset.get("SamplesPerPixel") or 1
    photometric = dataset.get("PhotometricInterpretation") or ("MONOCHROME2" if samples == 1 else "RGB")
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        return _unpacked(dataset, samples, photometric)
    if syntax in (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes, *uid.JPEG2000TransferSyntaxes):
        return _decoded(dataset, samples, photometric)
    raise ImageError(f"DICOM with the transfer syntax {syntax.name!r} is not read; export it uncompressed")


def _frame_count(dataset: Any) -> int:
    return int(number(dataset, "NumberOfFrames") or 1)


def _unpacked(dataset: Any, samples: int, photometric: str) -> Frame:
    from pydicom import pixels

    bits = dataset.get("BitsStored") or dataset.BitsAllocated
    dataset.NumberOfFrames = _frame_count(dataset)
    values = pixels.pixel_array(
        dataset,
        index=0,
        raw=True,
        correct_unused_bits=False,
        bits_stored=bits,
        samples_per_pixel=samples,
        pixel_representation=dataset.get("PixelRepresentation") or 0,
        planar_configuration=dataset.get("PlanarConfiguration") or 0,
        # pydicom knows the layout of halved chroma by this name only.
        photometric_interpretation="YBR_FULL_422" if photometric == "YBR_PARTIAL_422" else photometric,
    )
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    if values.dtype.kind == "f":
        return Frame(values, bits, photometric)

    # Old devices may keep the value in the upper bits. Some files only say so, and their values show it.
    unused_below = (dataset.get("HighBit") or 0) + 1 - bits
    if unused_below > 0 and (values != _lowest_bits(values, bits)).any():
        values = values >> unused_below
    return Frame(_lowest_bits(values, bits), bits, photometric)


def _decoded(dataset: Any, samples: int, photometric: str) -> Frame:
    from pydicom import encaps

    stream = encaps.get_frame(dataset.PixelData, 0, number_of_frames=_frame_count(dataset))
    values, precision, is_rgb = codestreams.decode(stream, (dataset.Rows, dataset.Columns, samples), photometric)
    if samples == 3 and (is_rgb or photometric in ("YBR_ICT", "YBR_RCT")):
        photometric = "RGB"

    # Only JPEG 2000 knows of signs, and even there it is the DICOM header that is right.
    kind = "i" if dataset.get("PixelRepresentation") else "u"
    bits = min(precision, dataset.get("BitsStored") or precision)
    if values.dtype.kind != kind:
        values = _lowest_bits(values.view(f"{kind}{values.itemsize}"), bits if kind == "i" else precision)
    return Frame(values, bits, photometric)


def _lowest_bits(values: Array, bits: int) -> Array:
    """With their sign, if the type has one. The bits above them may hold an overlay, or anything."""
    unused = max(8 * values.itemsize - bits, 0)
    return values << unused >> unused
