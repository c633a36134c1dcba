import io

import numpy as np
import pytest
from PIL import Image, ImageCms
from pydicom import uid

import pfdp
from tests.io.images.dicoms import COLOURS, RAMP, WIDE, dicom, item, palette

CHANNELS = COLOURS.reshape(256, 3).T.astype(int)
BIG = uid.ExplicitVRBigEndian
PALETTE = "PALETTE COLOR"
YBR = np.asarray(Image.fromarray(COLOURS).convert("YCbCr"))

WAYS = {
    "RGB": lambda: dicom(COLOURS, "RGB"),
    "in planes": lambda: dicom(COLOURS.transpose(2, 0, 1).reshape(16, 16, 3), "RGB", PlanarConfiguration=1),
    "12 bits": lambda: dicom(np.rint(COLOURS / 255 * 4095).astype("u2"), "RGB", BitsStored=12),
    "palette": lambda: dicom(RAMP, PALETTE, **palette(CHANNELS * 257, [256, 0, 16])),
    "palette from 1000": lambda: dicom(WIDE + 1000, PALETTE, **palette(CHANNELS * 257, [256, 1000, 16])),
    "palette of 65536": lambda: dicom(WIDE * 256, PALETTE, **palette(CHANNELS.repeat(256, 1) * 257, [0, 0, 16])),
    "palette of bytes": lambda: dicom(RAMP, PALETTE, **palette(CHANNELS, [256, 0, 8], "u1")),
    "palette of bytes in words": lambda: dicom(RAMP, PALETTE, **palette(CHANNELS, [256, 0, 8])),
    "palette of bytes said to be words": lambda: dicom(RAMP, PALETTE, **palette(CHANNELS, [256, 0, 16])),
    "palette, big endian": lambda: dicom(RAMP, PALETTE, BIG, **palette(CHANNELS * 256 + 128, [256, 0, 16], ">u2")),
}


@pytest.mark.parametrize("way", WAYS)
def test_one_picture_however_it_is_stored(way):
    np.testing.assert_array_equal(pfdp.read_image(WAYS[way]()), COLOURS)


@pytest.mark.parametrize("pixels", [YBR, YBR.astype("u2") * 256])
def test_luminance_and_chroma(pixels):
    np.testing.assert_allclose(pfdp.read_image(dicom(pixels, "YBR_FULL")).astype(int), COLOURS, atol=3)


@pytest.mark.parametrize(
    ("kind", "black_white", "red"),
    [("YBR_FULL_422", [0, 255], [76, 76, 85, 255]), ("YBR_PARTIAL_422", [16, 235], [81, 81, 90, 240])],
)
def test_halved_chroma(kind, black_white, red):
    file = dicom(np.zeros((1, 4, 3), np.uint8), kind, PixelData=("OB", bytes([*black_white, 128, 128, *red])))
    np.testing.assert_allclose(pfdp.read_image(file)[0], [[0] * 3, [255] * 3, [255, 0, 0], [255, 0, 0]], atol=1)


@pytest.mark.parametrize(
    ("order", "bits", "address", "syntax"),
    [
        ("<u2", 16, [6, 0], uid.ExplicitVRLittleEndian),
        (">u2", 16, [6, 0], BIG),
        ("u1", 8, [3, 0, 0, 0], uid.ImplicitVRLittleEndian),
    ],
)
def test_segmented_palette(order, bits, address, syntax):
    unit = 257 if bits == 16 else 1
    # One entry, a line to 90, two entries, and the line again.
    segments = [0, 1, 0, 1, 3, 90 * unit, 0, 2, 200 * unit, 210 * unit, 2, 1, *address]
    fields = palette([segments] * 3, [9, 0, bits], order, "Segmented")
    found = pfdp.read_image(dicom(RAMP, PALETTE, syntax, **fields), gray=True)
    assert found[0, :10].tolist() == [0, 30, 60, 90, 200, 210, 170, 130, 90, 90]


def test_a_palette_that_repeats_itself_for_ever_is_refused():
    fields = palette([[0, 1, 0, 2, 1, 6, 0]] * 3, [9, 0, 16], prefix="Segmented")
    with pytest.raises(pfdp.ImageError, match="segment"):
        pfdp.read_image(dicom(RAMP, PALETTE, **fields))


@pytest.mark.parametrize("place", ["top", "optical path"])
def test_the_colour_profile_is_applied(place):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    fields = {"ICCProfile": swapped} if place == "top" else {"OpticalPathSequence": [item(ICCProfile=swapped)]}
    png = io.BytesIO()
    Image.fromarray(COLOURS).save(png, "PNG", icc_profile=swapped)
    found = pfdp.read_image(dicom(COLOURS, "RGB", **fields))
    np.testing.assert_array_equal(found, pfdp.read_image(png.getvalue()))
    np.testing.assert_allclose(found.astype(int), COLOURS[..., ::-1], atol=1)


def test_other_colours_are_named():
    with pytest.raises(pfdp.ImageError, match="HSV"):
        pfdp.read_image(dicom(COLOURS, "RGB", PhotometricInterpretation="HSV"))
