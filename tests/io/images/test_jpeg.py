import io
import struct

import cv2
import numpy as np
import pytest
import simplejpeg
from numpy.testing import assert_array_equal
from PIL import Image

import pfdp
from pfdp import ImageError, read_image
from pfdp.cli.synthetic import draw_throat
from tests.io.images.scenes import P3, SCENE, assert_same_scene, in_space, profile, saved

PHOTO = np.uint8((draw_throat(True, 0) + np.random.default_rng(0).normal(0, 6, (256, 256, 1))).clip(0, 255))
#: Half of it is black, which fitted Huffman tables code as a long run of zeros.
FLAT = np.vstack([np.zeros((1000, 512), np.uint8), np.tile(PHOTO[..., 0], 2)])
VIDEO = b"\0\0\0\x18ftypmp42" + bytes(2000) + np.random.default_rng(0).bytes(5000)


FILES = {
    "plain": saved(PHOTO, "JPEG"),
    "fine": saved(PHOTO, "JPEG", quality=98),
    "fitted tables": saved(PHOTO, "JPEG", optimize=True),
    "progressive": saved(PHOTO, "JPEG", progressive=True),
    "restarts": saved(PHOTO, "JPEG", restart_marker_rows=1),
    "grey": saved(PHOTO[..., 1], "JPEG"),
    "cmyk": saved(Image.fromarray(PHOTO).convert("CMYK"), "JPEG"),
    "flat": saved(FLAT, "JPEG", optimize=True),
}
ODDITIES = {
    "no end": lambda file: file[:-2],
    "no end, then a video": lambda file: file[:-2] + VIDEO,
    "a video": lambda file: file + VIDEO,
    "another picture": lambda file: file[:-2] + saved(SCENE, "JPEG"),
    "spare bytes": lambda file: file[:-2] + b"spare" * 9 + file[-2:],
    "zeros for padding": lambda file: file[:-2] + bytes(4096) + file[-2:],
    "spare bytes in the header": lambda file: file.replace(b"\xff\xdb", b"spare\xff\xff\xdb", 1),
    "an unknown version": lambda file: file.replace(b"JFIF\0\1", b"JFIF\0\2"),
    "odd scan parameters": lambda file: file.replace(b"\x11\0\x3f\0", b"\x11\0\0\0", 1),
}


def in_pillow(file):
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB"))


@pytest.mark.parametrize("name", FILES)
def test_the_pixels_are_those_of_another_binding(name):
    assert_array_equal(read_image(FILES[name]), in_pillow(FILES[name]))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("oddity", ODDITIES)
def test_whole_pictures_are_read(name, oddity):
    assert_array_equal(read_image(ODDITIES[oddity](FILES[name])), read_image(FILES[name]))
    assert_array_equal(read_image(ODDITIES[oddity](FILES[name]), 40), read_image(FILES[name], 40))


def test_the_flat_picture_does_look_wiped():
    assert bytes(1024) in FILES["flat"]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("oddity", [None, "no end", "spare bytes in the header", "odd scan parameters"])
def test_every_wiped_sector_is_refused(name, oddity):
    file = ODDITIES[oddity](FILES[name]) if oddity else FILES[name]
    sectors = range(1024, len(file) - 600, 512 * (1 + len(file) // 20_000))
    assert sectors
    for start in sectors:
        if file[start : start + 512].count(0) > 400:
            continue
        for damaged in (file[:start] + bytes(512) + file[start + 512 :], file[:start].ljust(len(file), b"\0")):
            with pytest.raises(ImageError, match="truncated or damaged"):
                read_image(damaged, 100)


@pytest.mark.parametrize("name", FILES)
def test_every_cut_is_refused(name):
    file = FILES[name]
    between_scans = [at for at in range(len(file)) if file.startswith((b"\xff\xc4", b"\xff\xda"), at)]
    for end in [*between_scans, *range(3, len(file) - 4, len(file) // 25)]:
        with pytest.raises(ImageError, match="truncated or damaged"):
            read_image(file[:end])


def test_a_harmless_warning_hides_no_later_damage():
    file = FILES["restarts"].replace(b"\xff\xd0", b"spare bytes, as webcams write\xff\xd0", 1)
    assert_array_equal(read_image(file), read_image(FILES["restarts"]))
    lost_interval = file[: file.rindex(b"\xff\xd2")] + file[file.rindex(b"\xff\xd3") :]
    for damaged in (file[:-900], file[: file.rindex(b"\xff\xd4")], lost_interval):
        with pytest.raises(ImageError, match="truncated or damaged"):
            read_image(damaged)


def test_unusual_subsampling():
    # With equal tables, and the same number of blocks in a unit, other factors give a valid if scrambled picture.
    flat = np.full((64, 64, 3), 128, np.uint8)
    file = cv2.imencode(".jpg", flat, [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, 0x221111])[1].tobytes()
    size = file.index(b"\xff\xc0") + 5
    file = file[:size] + struct.pack(">HH", 32, 48) + file[size + 4 :].replace(b"\1\x22\0", b"\1\x31\0", 1)
    with pytest.raises(ValueError, match="subsampling"):
        simplejpeg.decode_jpeg(file)
    assert_array_equal(read_image(file), in_pillow(file))
    with pytest.raises(ImageError, match="truncated or damaged"):
        read_image(file[: file.index(b"\xff\xda") + 20] + b"\xff\xd9")


def test_a_large_one_is_decoded_small(monkeypatch):
    file = saved(Image.fromarray(SCENE).resize((2403, 1801)), "JPEG", quality=90)
    shapes, decode = [], simplejpeg.decode_jpeg

    def watched(*arguments, **options):
        pixels = decode(*arguments, **options)
        shapes.append(pixels.shape)
        return pixels

    monkeypatch.setattr(simplejpeg, "decode_jpeg", watched)
    assert_same_scene(read_image(file, (96, 128)))
    assert shapes == [(226, 301, 3)]


def test_grey_is_the_luma_of_its_colours():
    luma = read_image(FILES["fine"]) @ [0.299, 0.587, 0.114]
    assert np.abs(read_image(FILES["fine"], gray=True) - luma).mean() < 0.3
    assert_array_equal(read_image(FILES["plain"], 64, gray=True), read_image(read_image(FILES["plain"], 64), gray=True))


def test_a_profile_in_several_segments_and_an_orientation_in_xmp():
    assert_same_scene(read_image(saved(in_space(P3), "JPEG", quality=98, icc_profile=profile(P3) + bytes(70_000))))
    xmp = b'<rdf:Description tiff:Orientation="6"/>'
    assert_same_scene(read_image(saved(np.rot90(SCENE), "JPEG", quality=95, xmp=xmp)))


@pytest.mark.parametrize(("frame", "cause"), [(b"\xff\xc1\0\x11\x0c", "12 bits"), (b"\xff\xc3\0\x11\x08", "lossless")])
def test_other_processes_are_named(frame, cause):
    with pytest.raises(ImageError, match=cause):
        read_image(FILES["plain"].replace(b"\xff\xc0\0\x11\x08", frame))


def test_a_damaged_photo_gets_no_verdict():
    file = FILES["fine"]
    results = pfdp.load_model("throat").screen([file[:-2], file[:8192] + bytes(512) + file[8704:]])
    assert [result.label or result.code for result in results] == ["pharyngitis", "unreadable"]
