"""Video files as phones and editors save them."""

import io
import sys
from fractions import Fraction

import av
import numpy as np
import pytest

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.io.images import clips
from pfdp.io.images.clips import is_clip, read_clip
from tests.cameras import clip_of

PICTURE = pfdp.resize(draw_throat(True, seed=0), (96, 128)).copy()
PICTURE[:24, :48] = (30, 200, 60)  # so that no turn or mirror of it is alike
BT709, BT2020, HLG, FULL = 1, 9, 18, 2


def error_of(clip, expected=PICTURE):
    pixels = pfdp.read_image(list(read_clip(clip))[-1])
    assert pixels.shape == expected.shape
    return np.abs(pfdp.resize(pixels, 16).astype(int) - pfdp.resize(expected, 16)).mean()


@pytest.mark.parametrize(
    ("container", "codec", "pixels"),
    [
        ("mp4", "libx264", "yuv420p"),
        ("mov", "libx264", "yuv420p10le"),
        ("matroska", "libx264", "yuv444p"),
        ("webm", "libvpx-vp9", "yuv420p"),
        ("3gp", "mpeg4", "yuv420p"),
        ("avi", "mjpeg", "yuvj420p"),
        ("avi", "mjpeg", "yuvj422p"),
        ("mpegts", "libx264", "yuv420p"),
        ("flv", "libx264", "yuv420p"),
        ("mpeg", "mpeg2video", "yuv420p"),
        ("asf", "wmv2", "yuv420p"),
        ("mov", "png", "rgb24"),
    ],
)
def test_containers_and_codecs(container, codec, pixels):
    tags = {"color_range": FULL} if "yuvj" in pixels else {}
    clip = clip_of([PICTURE] * 4, container, codec, pixels=pixels, **tags)
    assert is_clip(clip)
    assert len(list(read_clip(clip))) == 4
    assert error_of(clip) < 2


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p"])
@pytest.mark.parametrize("color_range", [1, FULL])
@pytest.mark.parametrize("colorspace", [BT709, 5, BT2020])
def test_the_stated_matrix_and_range(colorspace, color_range, pixels):
    assert error_of(clip_of([PICTURE] * 2, pixels=pixels, colorspace=colorspace, color_range=color_range)) < 2


def test_wide_primaries_come_to_srgb():
    in_display_p3 = np.full((32, 32, 3), (187, 105, 62), np.uint8)
    assert error_of(clip_of([in_display_p3], color_primaries=12), np.full_like(in_display_p3, (200, 100, 50))) < 2


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p"])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turn", range(4))
def test_the_rotation_flag(turn, mirrored, pixels):
    """A player turns the stored picture counter-clockwise, and then mirrors it."""
    stored = np.rot90(PICTURE[:, ::-1] if mirrored else PICTURE, -turn)
    clip = clip_of([stored] * 2, pixels=pixels, prepare=lambda stream: stream.set_display_rotation(90 * turn, mirrored))
    assert error_of(clip) < 2


def test_pixels_that_are_not_square():
    def widen(stream):
        stream.cctx.sample_aspect_ratio = Fraction(2)

    assert error_of(clip_of([pfdp.resize(PICTURE, (96, 64))] * 2, prepare=widen)) < 2


def test_hdr_is_refused():
    clip = clip_of([PICTURE], "mov", pixels="yuv420p10le", colorspace=BT2020, color_primaries=BT2020, color_trc=HLG)
    with pytest.raises(pfdp.ImageError, match=r"the clip: it is an HDR video.*HDR off"):
        list(read_clip(clip))


def test_paths_bytes_and_open_files(tmp_path):
    path = tmp_path / "take:1.bin"  # FFmpeg would take what is before the colon for a protocol
    path.write_bytes(clip_of([PICTURE] * 2))
    with path.open("rb") as file:
        for source in (path, str(path), memoryview(path.read_bytes()), file):
            assert is_clip(source)
            assert error_of(source) < 2
        assert not file.closed
    assert not any(map(is_clip, [tmp_path, tmp_path / "missing.mp4", b"", PICTURE, io.StringIO("text"), "a\0b", None]))


def test_a_clip_that_starts_between_key_frames():
    def code_in_fives(stream):
        stream.cctx.options = {"x265-params": "keyint=5:bframes=0:open-gop=0:log-level=none:pools=none"}

    whole, cut = clip_of([PICTURE] * 10, codec="libx265", prepare=code_in_fives), io.BytesIO()
    with av.open(io.BytesIO(whole)) as source, av.open(cut, "w", "matroska") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for packet in list(source.demux())[2:-1]:
            packet.stream = stream
            output.mux(packet)
    assert len(list(read_clip(cut.getvalue()))) == 5


def test_sound_alone_is_refused():
    file = io.BytesIO()
    with av.open(file, "w", "mp4") as output:
        stream = output.add_stream("aac", 8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), "fltp", "mono")
        sound.sample_rate = 8000
        output.mux([*stream.encode(sound), *stream.encode()])
    with pytest.raises(pfdp.ImageError, match="holds no video"):
        list(read_clip(file.getvalue()))


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp4").write_bytes(clip_of([PICTURE]))
    with pytest.raises(pfdp.ImageError, match="damaged"):
        list(read_clip(b"ffconcat version 1.0\nfile other.mp4\n"))


@pytest.mark.parametrize("container", ["mp4", "matroska"])
def test_a_damaged_file_gives_frames_or_an_image_error(container, capfd):
    clip, random = clip_of([PICTURE] * 4, container), np.random.default_rng(0)
    refused = 0
    for attempt in range(60):
        damaged = np.frombuffer(clip, np.uint8).copy()
        damaged[random.integers(12, len(clip), 3)] = random.integers(0, 256, 3)
        try:
            list(read_clip(damaged.tobytes()[: len(clip) if attempt % 2 else random.integers(12, len(clip))]))
        except pfdp.ImageError:
            refused += 1
    assert refused > 20
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("container", "frames_read"), [("mp4", 0), ("matroska", 3)])
def test_the_limit_on_length(container, frames_read, monkeypatch):
    """Only some containers state the number of frames."""
    monkeypatch.setattr(clips, "MAX_FRAMES", 3)
    frames = []
    with pytest.raises(pfdp.ImageError, match="over the limit of 3 frames"):
        frames.extend(read_clip(clip_of([PICTURE] * 5, container)))
    assert len(frames) == frames_read


def test_the_missing_extra_is_named(monkeypatch):
    clip = clip_of([PICTURE])
    monkeypatch.setitem(sys.modules, "av", None)
    [result] = pfdp.load_model("throat").screen(clip)
    assert result.code == "unreadable"
    assert "install pfdp's 'video' extra" in result.problem
