import numpy as np
import pytest
from pydicom import uid

import pfdp
from tests.io.images.dicoms import RAMP, SIGNED, WIDE, WINDOW, dicom, item, table

LEVELS = np.arange(256)
BIG, IMPLICIT = uid.ExplicitVRBigEndian, uid.ImplicitVRLittleEndian
#: Stored values that only a table of `LEVELS[::-1]` turns into the ramp.
BACKWARDS = 255 - WIDE
DOWN = LEVELS[::-1]
RESCALE = {"RescaleSlope": 0.25, "RescaleIntercept": -100}
WRONG_WINDOW = {"WindowCenter": 10, "WindowWidth": 5}


def groups(window, **rescale):
    return [item(FrameVOILUTSequence=[item(**window)], PixelValueTransformationSequence=[item(**rescale)])]


WAYS = {
    "8 bits": lambda: dicom(RAMP),
    "12 bits, no window": lambda: dicom(WIDE * 16 + 7),
    "32 bits": lambda: dicom(RAMP.astype("u4") + 2**31),
    "rescaled": lambda: dicom(WIDE * 4 + 400, **RESCALE, **WINDOW),
    "signed, two windows": lambda: dicom(SIGNED - 999, WindowCenter=[-871, 0], WindowWidth=[256, 9]),
    "signed in 12 bits": lambda: dicom((SIGNED - 128) & 0xFFF, BitsStored=12),
    "an overlay above the value": lambda: dicom(WIDE | (WIDE.T % 2 << 15), BitsStored=12, HighBit=11, **WINDOW),
    "in the upper bits": lambda: dicom(WIDE << 8, BitsStored=8, HighBit=15, **WINDOW),
    "wrongly said to be in the upper bits": lambda: dicom(WIDE, BitsStored=12, HighBit=15, **WINDOW),
    "inverted": lambda: dicom(BACKWARDS, "MONOCHROME1", **WINDOW),
    "inverted, said twice": lambda: dicom(BACKWARDS, "MONOCHROME1", PresentationLUTShape="INVERSE", **WINDOW),
    "two frames": lambda: dicom(np.stack([RAMP, ~RAMP])),
    "float": lambda: dicom(RAMP.astype("f4") / 1000 - 3),
    "double, in a window of 1": lambda: dicom(RAMP / 255, WindowCenter=0.5, WindowWidth=1),
    "a window below 1": lambda: dicom(WIDE, RescaleSlope=0.001, WindowCenter=0.1275, WindowWidth=0.255),
    "an exact window": lambda: dicom(WIDE, WindowCenter=127.5, WindowWidth=255, VOILUTFunction="LINEAR_EXACT"),
    "a window of no width": lambda: dicom(WIDE * 9, WindowCenter=0, WindowWidth=0),
    "empty rescale": lambda: dicom(WIDE, RescaleSlope=None, RescaleIntercept=None, **WINDOW),
    "empty window": lambda: dicom(WIDE * 9, WindowCenter=None, WindowWidth=None, PixelPaddingValue=("US", None)),
    "empty tables": lambda: dicom(WIDE * 9, ModalityLUTSequence=[], VOILUTSequence=[item()]),
    "empty layout": lambda: dicom(RAMP, NumberOfFrames=None, SamplesPerPixel=None, BitsStored=None, HighBit=None),
    "shared groups": lambda: dicom(WIDE * 4 + 400, SharedFunctionalGroupsSequence=groups(WINDOW, **RESCALE)),
    "groups for each frame": lambda: dicom(
        np.stack([WIDE * 4 + 400, WIDE]),
        PerFrameFunctionalGroupsSequence=groups(WINDOW, **RESCALE) + groups(WRONG_WINDOW),
        SharedFunctionalGroupsSequence=groups(WRONG_WINDOW),
    ),
    "a table in a group": lambda: dicom(
        BACKWARDS, SharedFunctionalGroupsSequence=groups({"VOILUTSequence": table(DOWN * 257)})
    ),
    "modality table": lambda: dicom(BACKWARDS + 7, ModalityLUTSequence=table(DOWN, first=7), **WINDOW),
    "both tables": lambda: dicom(
        WIDE, ModalityLUTSequence=table(DOWN + 40000), VOILUTSequence=table(DOWN * 257, first=40000)
    ),
    "angiography": lambda: dicom(
        WIDE, SOPClassUID=uid.XRayAngiographicImageStorage, ModalityLUTSequence=table(LEVELS**2), **WINDOW
    ),
    "table of 8 bits in words": lambda: dicom(BACKWARDS, VOILUTSequence=table(DOWN, 8)),
    "table of 8 bits in bytes": lambda: dicom(BACKWARDS, VOILUTSequence=table(DOWN, 8, order="u1")),
    "table of numbers": lambda: dicom(
        BACKWARDS, VOILUTSequence=[item(LUTDescriptor=("US", [256, 0, 8]), LUTData=("US", DOWN.tolist()))]
    ),
    "table narrower than declared": lambda: dicom(BACKWARDS, VOILUTSequence=table(DOWN * 4095 // 255, 16)),
    "table wider than declared": lambda: dicom(BACKWARDS, VOILUTSequence=table(DOWN * 257, 12)),
    "table of 65536": lambda: dicom(BACKWARDS * 257, VOILUTSequence=table(np.arange(2**16)[::-1])),
    "table from below zero": lambda: dicom(-SIGNED, VOILUTSequence=table(DOWN * 257, first=-255)),
    "table from below zero, implicit": lambda: dicom(
        BACKWARDS, syntax=IMPLICIT, RescaleIntercept=-1000, VOILUTSequence=table(DOWN * 257, first=2**16 - 1000)
    ),
    "table, big endian": lambda: dicom(BACKWARDS, syntax=BIG, VOILUTSequence=table(DOWN * 4, 10, order=">u2")),
}


@pytest.mark.parametrize("way", WAYS)
def test_one_picture_however_it_is_stored(way):
    np.testing.assert_allclose(pfdp.read_image(WAYS[way](), gray=True), RAMP, atol=int(way == "table, big endian"))


def greys(file):
    return pfdp.read_image(file, gray=True).ravel()


def test_the_window_clips():
    assert greys(dicom(WIDE, WindowCenter=100, WindowWidth=52))[[0, 74, 75, 125, 255]].tolist() == [0, 0, 5, 255, 255]


def test_a_window_of_one_whole_level_is_a_threshold():
    assert greys(dicom(WIDE, WindowCenter=100, WindowWidth=1))[98:102].tolist() == [0, 0, 255, 255]


def test_sigmoid():
    found = greys(dicom(WIDE, WindowCenter=100, WindowWidth=80, VOILUTFunction="SIGMOID"))
    np.testing.assert_allclose(found, 255 / (1 + np.exp(-4 * (LEVELS - 100) / 80)), atol=0.501)


def test_a_table_holds_its_ends_and_may_stop_short_of_white():
    found = greys(dicom(WIDE, VOILUTSequence=table([10 * 257, 50 * 257, 100 * 257], first=20)))
    assert found[[0, 20, 21, 22, 255]].tolist() == [10, 10, 50, 100, 100]


@pytest.mark.parametrize("fields", [{}, {"RescaleSlope": 1, "RescaleIntercept": 0}])
def test_8_bits_are_not_stretched(fields):
    np.testing.assert_array_equal(greys(dicom(RAMP // 2, **fields)), LEVELS // 2)


PADDINGS = {
    "a value": (SIGNED, [-32768], {"PixelPaddingValue": ("SS", -32768)}),
    "the wrong sign": (SIGNED, [-2000], {"PixelPaddingValue": ("US", 63536)}),
    "a range": (WIDE, [900, 950, 999], {"PixelPaddingValue": ("US", 999), "PixelPaddingRangeLimit": ("US", 900)}),
    "before the rescale": (WIDE * 4 + 400, [4000], {"PixelPaddingValue": ("US", 4000), **RESCALE, **WINDOW}),
    "inverted": (BACKWARDS + 9, [0], {"PixelPaddingValue": ("US", 0), "kind": "MONOCHROME1"}),
    "float": (RAMP.astype("f4"), [-1e9, np.nan, np.inf], {"FloatPixelPaddingValue": -1e9}),
}


@pytest.mark.parametrize("way", PADDINGS)
def test_padding_is_black_and_leaves_the_scale_alone(way):
    pixels, padding, fields = PADDINGS[way]
    border = np.tile(np.array(padding, pixels.dtype), (16, 1))
    found = pfdp.read_image(dicom(np.hstack([pixels, border]), **fields), gray=True)
    np.testing.assert_array_equal(found, np.hstack([RAMP, np.zeros(border.shape)]))


def test_nothing_but_padding():
    assert not greys(dicom(WIDE * 0 + 5, PixelPaddingValue=("US", 5))).any()
