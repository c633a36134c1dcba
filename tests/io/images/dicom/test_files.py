import sys

import imagecodecs
import numpy as np
import pytest
from pydicom import uid

import pfdp
from pfdp.io.images.dicom import datasets
from pfdp.io.images.folders import image_paths
from tests.io.images.dicoms import COLOURS, RAMP, SIGNED, WIDE, WINDOW, dicom

PREAMBLE = 132
FILES = {
    "big endian": lambda: dicom(WIDE, syntax=uid.ExplicitVRBigEndian),
    "deflated": lambda: dicom(WIDE, syntax=uid.DeflatedExplicitVRLittleEndian),
    "no preamble": lambda: dicom(WIDE)[PREAMBLE:],
    "no header": lambda: dicom(WIDE, bare=True),
    "no header, implicit": lambda: dicom(WIDE, syntax=uid.ImplicitVRLittleEndian, bare=True),
    "no header, big endian": lambda: dicom(WIDE, syntax=uid.ExplicitVRBigEndian, bare=True),
}
LOSSLESS = {
    uid.JPEGLossless: lambda pixels, bits: imagecodecs.jpeg8_encode(
        pixels, lossless=True, predictor=6, bitspersample=bits
    ),
    uid.JPEGLosslessSV1: lambda pixels, bits: imagecodecs.jpeg8_encode(
        pixels, lossless=True, predictor=1, bitspersample=bits
    ),
    uid.JPEGLSLossless: lambda pixels, bits: imagecodecs.jpegls_encode(pixels),
    uid.JPEG2000Lossless: lambda pixels, bits: imagecodecs.jpeg2k_encode(pixels, codecformat="j2k", bitspersample=bits),
}
LOSSY = {
    uid.JPEGBaseline8Bit: lambda pixels, bits: imagecodecs.jpeg8_encode((pixels >> 4).astype(np.uint8), 95),
    uid.JPEGExtended12Bit: lambda pixels, bits: imagecodecs.jpeg8_encode(pixels, 95, bitspersample=bits),
}
ENCODERS = LOSSLESS | LOSSY
GRAIN = (np.add.outer(np.arange(96), np.arange(96)) * 16 + np.random.default_rng(0).integers(0, 300, (96, 96))).astype(
    "u2"
)


def keyword(syntax):
    return syntax.keyword


@pytest.mark.parametrize("way", FILES)
def test_kinds_of_file(way):
    np.testing.assert_array_equal(pfdp.read_image(FILES[way](), gray=True), RAMP)


@pytest.mark.parametrize("syntax", LOSSLESS, ids=keyword)
@pytest.mark.parametrize(
    ("pixels", "bits", "kind"),
    [(RAMP, 8, "MONOCHROME2"), (WIDE * 16, 12, "MONOCHROME2"), (WIDE * 257, 16, "MONOCHROME2"), (COLOURS, 8, "RGB")],
)
def test_lossless_compression(syntax, pixels, bits, kind):
    file = dicom(pixels, kind, syntax, stream=LOSSLESS[syntax](pixels, bits), BitsStored=bits)
    np.testing.assert_array_equal(pfdp.read_image(file, gray=kind != "RGB"), COLOURS if kind == "RGB" else RAMP)


@pytest.mark.parametrize("syntax", LOSSLESS, ids=keyword)
@pytest.mark.parametrize("bits", [12, 16])
def test_signed_values_in_an_unsigned_stream(syntax, bits):
    pixels = SIGNED - 100
    stream = LOSSLESS[syntax](pixels.view("u2") & (2**bits - 1), bits)
    file = dicom(pixels, syntax=syntax, stream=stream, BitsStored=bits, RescaleIntercept=100, **WINDOW)
    np.testing.assert_array_equal(pfdp.read_image(file, gray=True), RAMP)


@pytest.mark.parametrize(("coded", "kind"), [("YCbCr", "YBR_FULL_422"), ("YCbCr", "RGB"), ("RGB", "RGB")])
def test_the_colours_of_a_jpeg_are_converted_once(coded, kind):
    stream = imagecodecs.jpeg8_encode(COLOURS, 100, outcolorspace=coded, subsampling="444")
    found = pfdp.read_image(dicom(COLOURS, kind, uid.JPEGBaseline8Bit, stream=stream))
    np.testing.assert_allclose(found.astype(int), COLOURS, atol=4)


@pytest.mark.parametrize("syntax", ENCODERS, ids=keyword)
def test_damage_inside_the_compressed_pixels(syntax):
    stream = bytes(ENCODERS[syntax](GRAIN, 12))
    middle = len(stream) // 2
    found = pfdp.read_image(dicom(GRAIN, syntax=syntax, stream=stream, WindowCenter=2048, WindowWidth=4096), gray=True)
    if syntax != uid.JPEGBaseline8Bit:
        np.testing.assert_allclose(found, GRAIN / 4095 * 255, atol=2)
    damaged = [stream[:middle], stream[:middle] + stream[-2:]]
    if syntax != uid.JPEG2000Lossless:  # which has no means to tell
        damaged.append(stream[:middle] + bytes(512) + stream[middle + 512 :])
    for part in damaged:
        with pytest.raises(pfdp.ImageError, match="truncated or damaged"):
            pfdp.read_image(dicom(GRAIN, syntax=syntax, stream=part))


@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, *LOSSY], ids=keyword)
@pytest.mark.parametrize("ending", [b"", b"\0" * 99 + b"\xff\xd9", b"\xff\xff\xff\xd9spare"])
@pytest.mark.parametrize("pixels", [GRAIN, GRAIN * (np.arange(96) < 40)[:, None], GRAIN[:1, :1]])
def test_a_whole_jpeg_is_read_however_it_ends(syntax, ending, pixels):
    stream = bytes(ENCODERS[syntax](pixels, 12))
    found = pfdp.read_image(dicom(pixels, syntax=syntax, stream=stream[:-2] + ending))
    np.testing.assert_array_equal(found, pfdp.read_image(dicom(pixels, syntax=syntax, stream=stream)))


@pytest.mark.parametrize("syntax", LOSSLESS, ids=keyword)
def test_a_stream_cannot_be_larger_than_the_header_says(syntax):
    with pytest.raises(pfdp.ImageError, match=r"compressed pixels have \(96, 96, 1\)"):
        pfdp.read_image(dicom(WIDE, syntax=syntax, stream=LOSSLESS[syntax](GRAIN, 12)))


@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, uid.JPEGBaseline8Bit], ids=keyword)
def test_a_blank_area_that_is_coded_as_zeros_is_no_damage(syntax):
    pixels = np.zeros((512, 512), np.uint8)
    pixels[-16:, -16:] = RAMP
    stream = bytes(imagecodecs.jpeg8_encode(pixels, 95, optimize=True, lossless=syntax == uid.JPEGLosslessSV1))
    assert bytes(512) in stream
    np.testing.assert_allclose(
        pfdp.read_image(dicom(pixels, syntax=syntax, stream=stream), gray=True), pixels / 1, atol=3
    )


def test_damaged_and_oversized(monkeypatch):
    with pytest.raises(pfdp.ImageError, match="truncated or damaged"):
        pfdp.read_image(dicom(WIDE)[:-100])
    with pytest.raises(pfdp.ImageError, match="over the limit"):
        pfdp.read_image(dicom(WIDE, Rows=60000, Columns=60000))
    monkeypatch.setattr(datasets, "_MOST_UNPACKED", 500)
    with pytest.raises(pfdp.ImageError, match="unpacks to over the limit"):
        pfdp.read_image(FILES["deflated"]())


def test_what_is_not_read_is_named(monkeypatch):
    with pytest.raises(pfdp.ImageError, match="holds no image"):
        pfdp.read_image(dicom(WIDE, Rows=None))
    with pytest.raises(pfdp.ImageError, match="MPEG2"):
        pfdp.read_image(dicom(RAMP, syntax=uid.MPEG2MPML, stream=b"video!"))
    file = dicom(RAMP, syntax=uid.JPEGLSLossless, stream=imagecodecs.jpegls_encode(RAMP))
    monkeypatch.setitem(sys.modules, "imagecodecs", None)
    with pytest.raises(pfdp.ImageError, match="'dicom' extra"):
        pfdp.read_image(file)


def test_found_without_an_extension(tmp_path):
    for name in ("IM0001", "DICOMDIR"):
        (tmp_path / name).write_bytes(dicom(RAMP))
    assert list(image_paths(tmp_path)) == [str(tmp_path / "IM0001")]
