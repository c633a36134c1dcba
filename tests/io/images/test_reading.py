import io
import struct
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageFile

from pfdp import ImageError, read_image
from pfdp.io.images.reading import read_photo
from tests.io.images.scenes import SCENE, assert_same_scene, saved

FORMATS = {
    "jpeg": ("JPEG", {"quality": 95}),
    "progressive": ("JPEG", {"quality": 95, "progressive": True}),
    "mpo": ("MPO", {"quality": 95, "save_all": True, "append_images": [Image.new("RGB", (9, 9))]}),
    "png": ("PNG", {}),
    "tiff": ("TIFF", {}),
    "lzw": ("TIFF", {"compression": "tiff_lzw"}),
    "bmp": ("BMP", {}),
    "webp": ("WEBP", {"quality": 98}),
    "avif": ("AVIF", {"quality": 95}),
    "heic": ("HEIF", {"quality": 95}),
    "jp2": ("JPEG2000", {}),
    "j2k": ("JPEG2000", {"no_jp2": True}),
    "ppm": ("PPM", {}),
}
# How a camera stores the upright scene under each EXIF orientation.
STORED = {
    1: SCENE,
    2: SCENE[:, ::-1],
    3: SCENE[::-1, ::-1],
    4: SCENE[::-1],
    5: SCENE.swapaxes(0, 1),
    6: np.rot90(SCENE),
    7: SCENE[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(SCENE, -1),
}


def file_of(name, image=SCENE, **more):
    kind, options = FORMATS[name]
    return saved(image, kind, **options, **more)


def exif_for(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif.tobytes()


@pytest.mark.parametrize("name", FORMATS)
def test_formats_under_any_name(name, tmp_path):
    path = tmp_path / "gorge é 喉.JPG"
    path.write_bytes(file_of(name))
    assert_same_scene(read_image(path))


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in ("bmp", "jp2", "j2k", "ppm")])
@pytest.mark.parametrize("orientation", STORED)
def test_orientations(name, orientation):
    file = file_of(name, STORED[orientation], exif=exif_for(orientation))
    assert_same_scene(read_image(file))
    small = read_photo(file, (12, 30))
    assert_same_scene(small.pixels, read_image(saved(SCENE), (12, 30)), error=2)
    assert small.original == (96, 128)


@pytest.mark.parametrize("name", ["jpeg", "png", "webp"])
def test_broken_exif(name):
    for exif in [b"Exif\0\0junk", exif_for(6)[:18], exif_for(0), exif_for(77)]:
        assert_same_scene(read_image(file_of(name, exif=exif)))
    lost_tag = struct.pack(">HHII", 0x0131, 2, 500, 10**6)
    partly = b"Exif\0\0MM\0*\0\0\0\x08\0\2" + struct.pack(">HHIHH", 0x0112, 3, 1, 6, 0) + lost_tag
    assert_same_scene(read_image(file_of(name, STORED[6], exif=partly)))


@pytest.mark.parametrize("orientation", STORED)
def test_turning_changes_no_pixel(orientation):
    assert_array_equal(read_image(file_of("png", STORED[orientation], exif=exif_for(orientation))), SCENE)


def test_sources():
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    file = saved(SCENE)
    offset = io.BytesIO(b"abc" + file)
    offset.read(3)
    for source in (bytearray(file), memoryview(file), io.BytesIO(file), Pipe(file), offset):
        assert_array_equal(read_image(source), SCENE)
    assert not offset.closed
    assert read_image(file).flags.writeable
    with pytest.raises(TypeError, match="binary file"):
        read_image(3)


@pytest.mark.parametrize("name", ["png", "jpeg"])
def test_resizing_is_antialiased(name):
    stripes = np.tile(np.array([0, 255], np.uint8), (1003, 504))
    assert np.abs(read_image(file_of(name, stripes), 37, gray=True) - 127.5).max() < 5


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize("name", FORMATS)
def test_truncated_files(name, lenient, tmp_path, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", lenient)
    whole = file_of(name)
    for kept in (30, len(whole) * 2 // 3):
        (tmp_path / "cut.jpg").write_bytes(whole[:kept])
        with pytest.raises(ImageError, match=r"cut\.jpg: the file is truncated or damaged"):
            read_image(tmp_path / "cut.jpg", 16)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "the file is empty"), (b"BMI,age\n" * 9, "not an image"), (None, "no such file")],
)
def test_non_images(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(ImageError, match=rf"a\.png: {cause}"):
        read_image(tmp_path / "a.png")


def test_size_limit_is_ours_and_leaves_pillows_alone(monkeypatch):
    limit = Image.MAX_IMAGE_PIXELS
    phone = saved(Image.new("L", (16320, 12240), 90), "JPEG")
    assert (read_image(phone, 256) == 90).all()
    larger = phone[:2000].replace(struct.pack(">HH", 12240, 16320), struct.pack(">HH", 16000, 16320))
    with pytest.raises(ImageError, match="16000x16320 pixels is over the limit of 250 megapixels"):
        read_image(larger, 256)
    assert limit == Image.MAX_IMAGE_PIXELS
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert_array_equal(read_image(saved(SCENE)), SCENE)
    assert abs(read_image(saved(SCENE, "JPEG", quality=100, subsampling=0)) - SCENE.astype(int)).mean() < 2


def test_heic_without_its_extra(monkeypatch):
    file = file_of("heic")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ImageError, match="'heic' extra"):
        read_image(file)
