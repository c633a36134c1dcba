import json
import struct
import sys
import zlib
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal

import pfdp
from pfdp import ImageError, read_image
from tests.io.images.scenes import SCENE, saved
from tests.io.images.test_colour import chunks
from tests.io.images.test_formats import tiff

FIXTURES = Path(__file__).parents[2] / "models/fixtures"
RAMP = np.tile(np.arange(256, dtype=np.uint8), (8, 1))
COLOURS = np.dstack([RAMP, RAMP[:, ::-1], RAMP // 2])


def deep(image, bits):
    return np.round(image * ((2**bits - 1) / 255)).astype(np.uint16)


def encoded(extension, image):
    return cv2.imencode(extension, image if image.ndim == 2 else image[..., ::-1])[1].tobytes()


WRITERS = {
    "png": lambda image: saved(image),
    "tiff": lambda image: saved(image, "TIFF"),
    "big-endian tiff": lambda image: saved(image.astype(">u2"), "TIFF"),
    "32-bit tiff": lambda image: saved(image.astype("i4"), "TIFF"),
    "jp2": lambda image: saved(image, "JPEG2000"),
    "pgm": lambda image: encoded(".pgm", image),
}


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("name", WRITERS)
def test_the_values_give_the_depth(name, bits):
    for picture in (RAMP, RAMP[:, :100]):
        assert_array_equal(read_image(WRITERS[name](deep(picture, bits)), gray=True), picture)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("extension", [".png", ".tif", ".ppm"])
def test_likewise_in_colour(extension, bits):
    assert_array_equal(read_image(encoded(extension, deep(SCENE, bits))), SCENE)


def test_twelve_bits_with_alpha():
    samples = np.dstack([deep(RAMP, 12), np.full(RAMP.shape, 65535)]).astype(">u2")
    parts = {
        b"IHDR": struct.pack(">IIBBBBB", 256, 8, 16, 4, 0, 0, 0),
        b"IDAT": zlib.compress(b"".join(b"\0" + row.tobytes() for row in samples)),
        b"IEND": b"",
    }
    file = b"\x89PNG\r\n\x1a\n"
    for name, content in parts.items():
        file += len(content).to_bytes(4) + name + content + zlib.crc32(name + content).to_bytes(4)
    assert_array_equal(read_image(file, gray=True), RAMP)


def test_a_dark_picture_that_was_widened_stays_dark():
    assert_array_equal(read_image(saved(deep(RAMP[:, :12], 16)), gray=True), RAMP[:, :12])


def test_the_file_outranks_the_values(tmp_path):
    dark = RAMP[:, :40]
    tifffile.imwrite(tmp_path / "a.tif", deep(dark, 12), extratags=[(281, "H", 1, 4095)])
    files = [
        saved(deep(dark, 12), pnginfo=chunks(sBIT=b"\x0c")),
        saved(deep(dark, 16), pnginfo=chunks(sBIT=b"\x0c")),  # scaled up, as the standard asks
        tmp_path / "a.tif",
        b"P5 # a comment\n40 8\n4095\n" + deep(dark, 12).astype(">u2").tobytes(),
        b"P2\n40 8\n1000\n" + " ".join(str(round(level * 1000 / 255)) for level in dark.ravel().tolist()).encode(),
    ]
    for file in files:
        assert_array_equal(read_image(file, gray=True), dark)


def test_the_option_outranks_both():
    file = saved(deep(RAMP[:, :40], 12), pnginfo=chunks(sBIT=b"\x10"))
    assert read_image(file).max() == 2
    assert_array_equal(read_image(file, gray=True, depth=12), RAMP[:, :40])
    assert_array_equal(read_image(encoded(".png", deep(SCENE, 13)), depth=13), SCENE)
    with pytest.raises(ImageError, match="span 0 to 626, outside 0 to 255"):
        read_image(file, depth=8)
    with pytest.raises(ValueError, match="depth"):
        read_image(file, depth=17)


def test_values_below_zero_are_stretched(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", deep(RAMP, 12).astype(np.int16) - 1024)
    assert_array_equal(read_image(tmp_path / "a.tif", gray=True), RAMP)


@pytest.mark.parametrize("bits", [9, 12, 16])
@pytest.mark.parametrize("container", ["jp2", "j2k"])
@pytest.mark.parametrize("picture", [RAMP, COLOURS], ids=["grey", "colour"])
def test_deep_jpeg_2000_keeps_its_white(picture, container, bits):
    file = imagecodecs.jpeg2k_encode(deep(picture, bits), codecformat=container, bitspersample=bits)
    assert_array_equal(read_image(file, gray=picture is RAMP), picture)
    assert_array_equal(read_image(file, gray=picture is RAMP, depth=bits), picture)


def test_jpeg_2000_with_twelve_bits_of_colour_in_sixteen(monkeypatch):
    alpha = np.where(RAMP < 200, 65535, 0).astype(np.uint16)
    file = imagecodecs.jpeg2k_encode(np.dstack([deep(COLOURS, 12), alpha]))
    assert_array_equal(read_image(file), COLOURS * (alpha > 0)[..., None])
    monkeypatch.setitem(sys.modules, "imagecodecs", None)
    with pytest.raises(ImageError, match="'dicom' extra"):
        read_image(file)


@pytest.mark.parametrize("bits", [12, 16])
@pytest.mark.parametrize("compression", [None, "lzw"])
def test_a_tiff_with_a_plane_for_each_colour(compression, bits):
    planes = deep(COLOURS, bits).transpose(2, 0, 1)
    file = tiff((planes, {"photometric": "rgb", "planarconfig": "separate", "compression": compression}))
    assert_array_equal(read_image(file), COLOURS)


def test_a_tiffs_sign_is_heeded():
    for samples in [(RAMP - np.int16(128)).astype(np.int8), deep(RAMP, 15).astype(np.int16)]:
        assert_array_equal(read_image(tiff((samples, {})), gray=True), RAMP)
    with pytest.raises(ImageError, match=r"span 0 to 4\.29497e\+09"):
        read_image(tiff((RAMP * np.uint32(0x01010101), {})))


def test_floats():
    assert_array_equal(read_image(saved((RAMP / 255).astype("f4"), "TIFF"), gray=True), RAMP)
    assert_array_equal(read_image(saved(RAMP.astype("f4"), "TIFF"), gray=True, depth=8), RAMP)
    with pytest.raises(ImageError, match="outside 0 to 1"):
        read_image(saved(RAMP.astype("f4"), "TIFF"))


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_kaze_has_the_same_rule(bits):
    chest = read_image(FIXTURES / "chest.png", gray=True)
    expected, found = pfdp.kaze(chest), pfdp.kaze(deep(chest, bits))
    assert len(found) == pytest.approx(len(expected), rel=0.05)
    assert found.response[0] == pytest.approx(expected.response[0], rel=0.02)


def test_an_older_model_sees_deep_files_as_it_was_fitted(tmp_path):
    chest = read_image(FIXTURES / "chest.png", gray=True)
    twelve_bits, as_it_was_read = saved(deep(chest, 12)), np.uint8(np.round(deep(chest, 12) / 257))
    usual = pfdp.load_model(FIXTURES / "v1-xray.json")
    assert usual.screen(twelve_bits) == usual.screen(chest)

    content = json.loads((FIXTURES / "v1-xray.json").read_text())
    content["checks"]["limits"] = {"brightness": 4}
    (tmp_path / "dark.json").write_text(json.dumps(content))
    pfdp.load_model(tmp_path / "dark.json").save(tmp_path / "again.json")
    for name in ("dark.json", "again.json"):
        dark = pfdp.load_model(tmp_path / name)
        assert dark.screen(twelve_bits)[0].label
        assert dark.screen(twelve_bits) == dark.screen(as_it_was_read) != dark.screen(chest)
    assert dark.with_depth(12).screen(twelve_bits) == dark.screen(chest)
