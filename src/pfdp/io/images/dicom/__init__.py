"""Renders a DICOM image as a viewer first shows it. Section numbers are those of the standard's part PS3.3."""

from typing import IO, Any

import numpy as np
from PIL import Image

from pfdp.errors import ImageError
from pfdp.io.images.dicom import colours, greys
from pfdp.io.images.dicom.datasets import first_item, read_dataset
from pfdp.io.images.dicom.frames import first_frame


def dicom_size(file: IO[bytes]) -> tuple[int, int]:
    """Height and width, from the header alone."""
    header = read_dataset(file, with_pixels=False)
    if not header.get("Rows") or not header.get("Columns"):
        raise ImageError("this DICOM file holds no image")
    return int(header.Rows), int(header.Columns)


def read_dicom(file: IO[bytes]) -> Image.Image:
    """The first frame. No other field leaves this function, so nothing about the patient reaches an output."""
    dataset = read_dataset(file, with_pixels=True)
    frame = first_frame(dataset)
    if frame.photometric in greys.PHOTOMETRICS and frame.values.ndim == 2:
        return Image.fromarray(greys.eight_bit_grey(frame, dataset))
    image = Image.fromarray(np.ascontiguousarray(colours.eight_bit_rgb(frame, dataset)))
    if profile := _colour_profile(dataset):
        image.info["icc_profile"] = profile
    return image


def _colour_profile(dataset: Any) -> bytes | None:
    """A microscope keeps it with the description of its optics."""
    profile: bytes | None = dataset.get("ICCProfile") or first_item(dataset, "OpticalPathSequence").get("ICCProfile")
    return profile
