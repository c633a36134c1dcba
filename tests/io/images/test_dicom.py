import io

import numpy as np
import pytest
from pydicom import Dataset, uid

import pfdp
from pfdp.io.images.folders import image_paths

RAMP = np.arange(256, dtype=np.uint8).reshape(16, 16)
WIDE = RAMP.astype(np.uint16)


def dicom(pixels, kind="MONOCHROME2", bare=False, **fields):
    data, file = Dataset(), io.BytesIO()
    data.set_pixel_data(pixels, kind, 8 * pixels.itemsize)
    data.update({"SOPClassUID": uid.ComputedRadiographyImageStorage, **fields})
    if bare:
        del data.file_meta
    data.save_as(file, enforce_file_format=not bare, implicit_vr=bare)
    return file.getvalue()


WINDOW = {"WindowCenter": 128, "WindowWidth": 256}
WAYS = {
    "8 bits": lambda: dicom(RAMP),
    "12 bits, no window": lambda: dicom(WIDE * 16 + 7),
    "rescaled": lambda: dicom(WIDE * 4 + 400, RescaleSlope=0.25, RescaleIntercept=-100, **WINDOW),
    "signed, two windows": lambda: dicom(RAMP.astype("i2") - 999, WindowCenter=[-871, 0], WindowWidth=[256, 9]),
    "inverted": lambda: dicom(255 - WIDE, "MONOCHROME1", **WINDOW),
    "inverted, said twice": lambda: dicom(255 - WIDE, "MONOCHROME1", PresentationLUTShape="INVERSE", **WINDOW),
    "no preamble": lambda: dicom(RAMP, bare=True),
    "colour": lambda: dicom(np.dstack([RAMP] * 3), "RGB"),
    "two frames": lambda: dicom(np.stack([RAMP, ~RAMP])),
}


@pytest.mark.parametrize("way", WAYS)
def test_one_picture_however_it_is_stored(way):
    np.testing.assert_array_equal(pfdp.read_image(WAYS[way](), gray=True), RAMP)


def test_the_window_clips():
    found = pfdp.read_image(dicom(WIDE, WindowCenter=100, WindowWidth=52), gray=True).ravel()
    assert found[[0, 74, 75, 125, 255]].tolist() == [0, 0, 5, 255, 255]


def test_damaged_and_oversized():
    with pytest.raises(pfdp.ImageError, match="truncated or damaged"):
        pfdp.read_image(dicom(WIDE)[:-100])
    with pytest.raises(pfdp.ImageError, match="over the limit"):
        pfdp.read_image(dicom(WIDE, Rows=60000, Columns=60000))


def test_found_without_an_extension(tmp_path):
    for name in ("IM0001", "DICOMDIR"):
        (tmp_path / name).write_bytes(dicom(RAMP))
    assert list(image_paths(tmp_path)) == [str(tmp_path / "IM0001")]
