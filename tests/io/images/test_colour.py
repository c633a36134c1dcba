import struct

import imagecodecs
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, PngImagePlugin

from pfdp import ImageError, read_image
from tests.io.images.scenes import (
    ADOBE,
    P3,
    SCENE,
    SRGB,
    assert_same_scene,
    in_space,
    ink_profile,
    light,
    profile,
    saved,
)  # fmt: skip

GREY = SCENE[..., 0]


def chunks(**contents):
    info = PngImagePlugin.PngInfo()
    for name, content in contents.items():
        info.add(name.encode(), content)
    return info


def test_ignoring_the_colour_space_would_fail_these_tests():
    assert min(np.abs(in_space(*space).astype(int) - SCENE).mean() for space in [(P3,), (ADOBE, 2.2)]) > 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("space", [(P3, None), (ADOBE, 2.2), (SRGB, 1.5)])
def test_icc_profiles(kind, space):
    file = saved(in_space(*space), kind, icc_profile=profile(*space), **({} if kind == "TIFF" else {"quality": 98}))
    assert_same_scene(read_image(file), error=1.8)
    assert_same_scene(read_image(file, 32), read_image(saved(SCENE), 32))


@pytest.mark.parametrize("widening", [np.uint8(1), np.uint16(257)])
def test_the_profile_of_a_jpeg_2000_is_applied_once(widening):
    file = bytes(imagecodecs.jpeg2k_encode(in_space(P3) * widening, codecformat="jp2"))
    start, colour_box, end = (file.index(name) - 4 for name in (b"jp2h", b"colr", b"jp2c"))
    content = b"colr\2\0\0" + profile(P3)
    header = file[start + 4 : colour_box] + (len(content) + 4).to_bytes(4) + content
    assert_same_scene(read_image(file[:start] + (len(header) + 4).to_bytes(4) + header + file[end:]))


def test_an_srgb_profile_changes_nothing():
    assert_array_equal(read_image(saved(SCENE, icc_profile=profile(SRGB))), SCENE)


def test_spaces_declared_without_a_profile():
    assert_same_scene(read_image(saved(in_space(P3), pnginfo=chunks(cICP=bytes([12, 13, 0, 1])))))
    assert_same_scene(read_image(saved(in_space(SRGB, 1.0), pnginfo=chunks(gAMA=struct.pack(">I", 100000)))))
    assert_array_equal(read_image(saved(SCENE, pnginfo=chunks(gAMA=struct.pack(">I", 45455)))), SCENE)
    tags = {
        "color_primaries": 12,
        "transfer_characteristics": 13,
        "matrix_coefficients": 6,
        "full_range_flag": 1,
    }
    assert_same_scene(read_image(saved(in_space(P3), "HEIF", quality=98, **tags)))
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    assert_same_scene(read_image(saved(in_space(ADOBE, 2.2), "JPEG", quality=98, exif=exif)))


def test_cicp_outranks_every_other_chunk_wherever_it_stands():
    others = {"tEXt": b"Comment\0" + b"long " * 2000, "gAMA": struct.pack(">I", 100000)}
    for junk in ({}, {"icc_profile": profile(ADOBE, 2.2)}, {"icc_profile": b"junk" * 50}):
        assert_same_scene(read_image(saved(in_space(P3), pnginfo=chunks(**others, cICP=b"\x0c\x0d\0\1"), **junk)))
        with pytest.raises(ImageError, match="HDR"):
            read_image(saved(SCENE, pnginfo=chunks(**others, cICP=bytes([9, 16, 0, 1])), **junk))
    assert_array_equal(read_image(saved(SCENE, pnginfo=chunks(tEXt=b"a\0\0\0\0\4cICP\x09\x10\0\1"))), SCENE)


def test_a_narrow_range_is_widened():
    narrow = np.round(16 + SCENE * (219 / 255)).astype(np.uint8)
    assert_same_scene(read_image(saved(narrow, pnginfo=chunks(cICP=bytes([1, 13, 0, 0])))), error=0.3)


def test_unknown_colours_are_refused():
    with pytest.raises(ImageError, match="colour profile is damaged"):
        read_image(saved(SCENE, icc_profile=b"junk" * 50))
    with pytest.raises(ImageError, match="HDR"):
        read_image(saved(SCENE, pnginfo=chunks(cICP=bytes([9, 16, 0, 1]))))


def test_grey_profiles_and_leftover_profiles():
    linear = np.round(255 * light(GREY / 255)).astype(np.uint8)
    assert_same_scene(read_image(saved(linear, icc_profile=profile(gamma=1.0)), gray=True), GREY)
    assert_same_scene(read_image(saved(GREY, icc_profile=profile(P3)), gray=True), GREY, error=0.1)
    assert_array_equal(read_image(saved(SCENE, icc_profile=ink_profile())), SCENE)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk(kind):
    options = {"quality": 98} if kind == "JPEG" else {}
    assert_same_scene(read_image(saved(Image.fromarray(SCENE).convert("CMYK"), kind, **options)))
    inks = np.dstack([255 - np.round(255 * light(SCENE / 255)), 0 * GREY]).astype(np.uint8)
    file = saved(Image.frombytes("CMYK", (128, 96), inks.tobytes()), kind, icc_profile=ink_profile(), **options)
    assert_same_scene(read_image(file))
    assert_same_scene(read_image(file, 32), read_image(saved(SCENE), 32))


def test_palette_and_lab():
    palette = Image.fromarray(SCENE).quantize()
    assert_array_equal(read_image(saved(palette), 40), read_image(saved(palette.convert("RGB")), 40))
    assert_same_scene(read_image(saved(Image.fromarray(SCENE).convert("LAB"), "TIFF")))


def test_transparency_lies_over_black():
    pixels = np.array([[[200, 100, 50, 255], [200, 100, 50, 128], [200, 100, 50, 0]]], np.uint8)
    assert read_image(saved(pixels)).tolist() == [[[200, 100, 50], [100, 50, 25], [0, 0, 0]]]
    assert read_image(saved(pixels[..., ::3].copy()), gray=True).tolist() == [[200, 100, 0]]
    assert not read_image(saved(Image.new("RGB", (2, 2), "red").quantize(), transparency=0)).any()
