import io
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import pfdp
from pfdp.io.images.reading import read_for_search, read_photo
from tests.io.images.scenes import saved


def noise(shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (*shape, 3), np.uint8)


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("shape", [(1, 1), (37, 51), (400, 409), (400, 410)])  # the last two lie round the spare's size
def test_the_pixels_are_those_that_pillow_decodes(kind, shape):
    file = saved(noise(shape), kind)
    expected = np.asarray(Image.open(io.BytesIO(file)))
    pixels = pfdp.read_image(file)
    assert_array_equal(pixels, expected)
    assert pixels.flags.c_contiguous
    assert_array_equal(pfdp.read_image(file, (300, 200)), pfdp.resize(expected, (300, 200)))


@pytest.mark.parametrize(
    "read", [pfdp.read_image, lambda file: read_photo(file).pixels, lambda file: read_for_search(file).pixels]
)
def test_later_photos_and_other_threads_leave_a_photo_as_it_is(read):
    images = [noise((64, 64), seed) for seed in range(60)]
    with ThreadPoolExecutor(4) as threads:
        assert_array_equal(list(threads.map(read, [saved(image) for image in images])), images)


def test_nothing_of_an_earlier_photo_shows_in_a_png_that_lacks_rows():
    short = bytearray(saved(noise((4, 8))))
    struct.pack_into(">I", short, 20, 8)  # the height in the first chunk, and then that chunk's checksum
    struct.pack_into(">I", short, 29, zlib.crc32(short[12:29]))
    pfdp.read_image(saved(np.full((8, 8, 3), 255, np.uint8)))
    try:
        assert not pfdp.read_image(short)[4:].any()
    except pfdp.ImageError:  # a version of Pillow may refuse the file
        return
