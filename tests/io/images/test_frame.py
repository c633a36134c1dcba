"""Camera frames, against the standards' formulas and OpenCV."""

import pickle
import tracemalloc
from bisect import bisect_left
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pfdp
from pfdp.cli.synthetic import draw_throat
from tests.cameras import FORMATS, MATRICES, arrays_of, frame_of, planes_of

YUV = FORMATS[3:]
THROAT = pfdp.resize(draw_throat(True, seed=0), (301, 403))


def difference(first, second):
    return np.abs(first.astype(int) - second)


def padded(array, padding):
    """With rubbish after each row but the last."""
    rows = np.pad(array, [(0, 0), (0, padding)], constant_values=77)
    return rows.ravel()[:-padding]


@pytest.mark.parametrize(
    ("matrix", "full_range", "red"),
    [("bt601", True, (76, 85, 255)), ("bt601", False, (81, 90, 240)), ("bt709", False, (63, 102, 240))],
)
def test_the_standards_red(matrix, full_range, red, build):
    luma, blue_chroma, red_chroma = red
    data = bytes([luma] * 4 + [blue_chroma, red_chroma])
    pixels = pfdp.read_image(pfdp.Frame(data, 2, 2, "i420", matrix=matrix, full_range=full_range))
    assert difference(pixels, (255, 0, 0)).max() <= 1


@pytest.mark.parametrize("full_range", [True, False])
@pytest.mark.parametrize("matrix", MATRICES)
def test_every_colour_comes_back(matrix, full_range, build):
    for colour in np.mgrid[0:256:51, 0:256:51, 0:256:51].reshape(3, -1).T:
        frame = frame_of(np.full((2, 2, 3), colour, np.uint8), "nv12", matrix=matrix, full_range=full_range)
        assert difference(pfdp.read_image(frame), colour).max() <= 2


@pytest.mark.parametrize("format", YUV)
def test_opencv_agrees(format):
    picture = cv2.GaussianBlur(THROAT[:300, :400], (0, 0), 3)  # OpenCV repeats chroma, and pfdp interpolates it
    block = np.concatenate([array.ravel() for array in arrays_of(picture, format, full_range=False)]).reshape(450, 400)
    expected = cv2.cvtColor(block, getattr(cv2, f"COLOR_YUV2RGB_{format.upper()}"))
    assert difference(pfdp.read_image(pfdp.Frame(block, 400, 300, format, full_range=False)), expected).mean() < 0.7


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("format", FORMATS)
def test_odd_sizes_and_rotations(format, rotation, build):
    frame = frame_of(THROAT, format, rotation=rotation)
    assert frame.size == THROAT.shape[:2]
    assert difference(pfdp.read_image(frame), THROAT).mean() <= (2 if format in YUV else 0)
    assert difference(pfdp.read_image(frame, (40, 50)), pfdp.read_image(THROAT, (40, 50))).max() <= 3
    assert difference(pfdp.read_image(frame, 40, gray=True), pfdp.read_image(THROAT, 40, gray=True)).max() <= 2


@pytest.mark.parametrize("format", FORMATS)
def test_strides_and_planes_change_nothing(format, build):
    arrays = arrays_of(THROAT, format)
    strides = [array.shape[1] + 13 for array in arrays]
    frame = pfdp.Frame([padded(array, 13) for array in arrays], 403, 301, format, row_stride=strides, full_range=True)
    assert np.array_equal(pfdp.read_image(frame), pfdp.read_image(frame_of(THROAT, format)))


@pytest.mark.parametrize("format", YUV)
def test_one_padded_block(format):
    luma, *chroma = arrays_of(THROAT, format)
    widths = [448] + [448 // len(chroma)] * len(chroma)
    rows = [
        np.pad(array, [(0, 0), (0, width - array.shape[1])])
        for array, width in zip([luma, *chroma], widths, strict=True)
    ]
    frame = pfdp.Frame(b"".join(map(bytes, rows)), 403, 301, format, row_stride=448, full_range=True)
    assert np.array_equal(pfdp.read_image(frame), pfdp.read_image(frame_of(THROAT, format)))


@pytest.mark.parametrize("shared", [True, False])
def test_androids_planes(shared, build):
    """Its chroma planes are two views of one NV21 plane, each a byte short; or copies of those."""
    luma, pairs = arrays_of(THROAT, "nv21")
    blue, red = pairs.ravel()[1:], pairs.ravel()[:-1]
    planes = [luma, blue, red] if shared else [luma, bytes(blue), bytes(red)]
    frame = pfdp.Frame(planes, 403, 301, "i420", row_stride=[403, 404, 404], pixel_stride=[1, 2, 2], full_range=True)
    assert np.array_equal(pfdp.read_image(frame, 64), pfdp.read_image(frame_of(THROAT, "nv21"), 64))


def test_a_frame_can_go_to_another_process():
    frame = frame_of(THROAT, "nv21", rotation=90)
    assert np.array_equal(pfdp.read_image(pickle.loads(pickle.dumps(frame))), pfdp.read_image(frame))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"data": bytes(23)}, ValueError, "23 bytes are too few for a 4x4 nv21 frame"),
        ({"data": [bytes(16), bytes(7)]}, ValueError, "16 and 7 bytes are too few"),
        ({"data": [bytes(16), b""]}, ValueError, "too few"),
        ({"data": [bytes(24), b""]}, ValueError, "too few"),
        ({"data": [bytes(16)] * 3}, ValueError, "one buffer or 2, not in 3"),
        ({"data": bytes(48)}, ValueError, "48 bytes are too many"),
        ({"data": "frame.yuv"}, TypeError, "not str"),
        ({"data": np.zeros(24, np.uint16)}, TypeError, "single bytes"),
        ({"data": np.zeros(48, np.uint8)[::2]}, TypeError, "contiguous"),
        ({"row_stride": 3}, ValueError, "overlap"),
        ({"row_stride": [4, 4]}, ValueError, "a number for each of the 1 buffers"),
        ({"row_stride": -4}, ValueError, "row_stride must be from 0"),
        ({"rotation": 45}, ValueError, "0, 90, 180 or 270"),
        ({"width": 0}, ValueError, "width must be from 1"),
        ({"width": 30000, "height": 30000}, ValueError, "250 megapixels"),
        ({"format": "yuyv"}, ValueError, "format must be one of"),
        ({"matrix": "709"}, ValueError, "matrix must be one of"),
        ({"full_range": None}, ValueError, "give full_range=True"),
    ],
)
def test_what_does_not_fit_is_refused(change, error, message):
    with pytest.raises(error, match=message):
        pfdp.Frame(**{"data": bytes(24), "width": 4, "height": 4, "format": "nv21", "full_range": True} | change)


@given(st.sampled_from(FORMATS), st.integers(1, 7), st.integers(1, 7), st.integers(0, 5), st.integers(0, 3))
def test_the_shortest_buffer_that_is_taken_holds_all_that_is_read(format, width, height, padding, gap):
    pixel_stride = {"rgb": 3, "rgba": 4, "bgra": 4}.get(format, 1) + gap
    options = {"row_stride": (width + 1) * pixel_stride + padding, "pixel_stride": pixel_stride, "full_range": True}
    memory = np.zeros(2000, np.uint8)

    def frame_in(size):
        with suppress(ValueError):
            return pfdp.Frame(memory[500 : 500 + size], width, height, format, **options)

    size = bisect_left(range(1000), True, key=lambda size: frame_in(size) is not None)
    among_zeros = pfdp.read_image(frame_in(size))
    memory[:500] = memory[500 + size :] = 255
    assert np.array_equal(pfdp.read_image(frame_in(size)), among_zeros)


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("format", FORMATS)
def test_screening_gives_the_pictures_answer(format, rotation, build):
    model = pfdp.load_model("throat")
    frame = frame_of(THROAT, format, rotation=rotation)
    result, expected = model.screen([frame, THROAT], workers=1)
    assert (result.label, result.turn) == ("pharyngitis", 0)
    assert result.score == pytest.approx(expected.score, abs=0.05)
    assert result.box == pytest.approx(expected.box, abs=4)
    assert model.finder.find(frame).box == model.prepare(frame).box == result.box
    assert result == expected or format in YUV or rotation


def test_screening_makes_no_rgb_copy():
    model = pfdp.load_model("throat")
    frame = pfdp.Frame(planes_of(pfdp.resize(THROAT, (1080, 1440))), 1440, 1080, "i420", full_range=True)
    tracemalloc.start()
    [result] = model.screen(frame)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.label == "pharyngitis"
    assert peak < 1080 * 1440


def test_real_photos_keep_their_labels_as_nv21(data):
    model = pfdp.load_model("throat")
    photos = [pfdp.read_image(path) for path in sorted(data.glob("throat/**/*.*"))[::6] if path.suffix != ".csv"]
    frames = [frame_of(photo, "nv21", rotation=90, full_range=False) for photo in photos]
    pairs = list(zip(model.screen(photos), model.screen(frames), strict=True))
    assert len(pairs) > 40
    assert all(first.label == second.label for first, second in pairs if not first.uncertain)
