import io

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image

from pfdp import ImageError, read_image
from pfdp.io.images import formats
from tests.io.images.scenes import SCENE, saved


def tiff(*pages, **options):
    file = io.BytesIO()
    with tifffile.TiffWriter(file, **options) as writer:
        for pixels, settings in pages:
            writer.write(pixels, **settings)
    return file.getvalue()


SENSOR = (np.zeros((96, 128), np.uint16), {"photometric": "cfa"})
THUMBNAIL = SCENE[::8, ::8]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (tiff((THUMBNAIL, {"extratags": [(50706, "B", 4, b"\1\4\0\0")]})), "raw file"),
        (tiff((THUMBNAIL, {"subfiletype": 1, "subifds": 1}), SENSOR, byteorder=">"), "raw file"),
        (tiff(SENSOR), "raw file"),
        (b"II*\0\x10\0\0\0CR\2\0", "raw file"),
        (b"FUJIFILMCCD-RAW 0201", "raw file"),
        (b"\0\0\0\x18ftypcrx \0\0\0\1", "raw file"),
        (b"\0\0\0\x18ftypmp42\0\0\0\0", "a video"),
        (b"\x1a\x45\xdf\xa3\x9f", "a video"),
        (b"\xff\x0a\x4f\x06", "JPEG XL"),
        (saved(SCENE, "QOI"), "format that is not read"),
        (tiff((np.ones((8, 8), np.float64), {})), "TIFF whose samples"),
    ],
    ids=range(11),
)
def test_what_is_not_read_is_named(content, cause):
    with pytest.raises(ImageError, match=cause):
        read_image(content)


def test_a_format_without_a_signature_is_named_by_its_extension(tmp_path):
    (tmp_path / "a.TGA").write_bytes(saved(SCENE, "TGA"))
    with pytest.raises(ImageError, match="format that is not read"):
        read_image(tmp_path / "a.TGA")


@pytest.mark.parametrize("text", [b"P2,normal\nP3,ill\n", b"P5 was seen twice", b"%PDF-1.7", b"PK\3\4", b"G" * 500])
def test_documents_are_no_pictures(text):
    assert formats.identify(text) is None


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_ppm_with_any_line_ends(line_end):
    picture = SCENE.copy()
    picture[0, 0, 0] = ord("\n")
    header = line_end.join([b"P6", b"128 96", b"255", b""])
    assert_array_equal(read_image(header + picture.tobytes()), picture)


def test_comments_among_a_pgms_numbers():
    assert read_image(b"P2\n2 2\n255\n# row 1\n0 50\n# row 2\n99 255\n", gray=True).tolist() == [[0, 50], [99, 255]]


def test_a_tiff_that_starts_with_a_thumbnail():
    assert_array_equal(read_image(tiff((THUMBNAIL, {"subfiletype": 1}), (SCENE, {}))), SCENE)
    assert_array_equal(read_image(tiff((SCENE, {}), bigtiff=True)), SCENE)


@pytest.mark.parametrize("shape", [(1, 1), (37, 51), (700, 300), (2, 70_000)])
def test_pixels_come_whole_from_pillow(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert_array_equal(read_image(saved(noise)), noise)
    assert_array_equal(read_image(Image.fromarray(noise[..., 0]), gray=True), noise[..., 0])


def test_a_large_file_that_is_no_picture_is_not_read_whole(tmp_path):
    for name, start, cause in [
        ("a.mov", b"\0\0\0\x14ftypqt  ", "a video"),
        ("a.jpg", b"\xff\xd8\xff", "limit of 2 GB"),
    ]:
        with open(tmp_path / name, "wb") as file:
            file.write(start)
            file.truncate(3 * 10**9)
        with pytest.raises(ImageError, match=cause):
            read_image(tmp_path / name)
