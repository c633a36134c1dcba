"""Reads a video clip frame by frame, with PyAV."""

import io
import os
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import dropwhile
from typing import IO, TYPE_CHECKING, Any, cast

import numpy as np

from pfdp.errors import ImageError, require
from pfdp.io.images import formats
from pfdp.io.images.colour import Conversion, conversion_for_codes
from pfdp.io.images.frame import Frame, Matrix, PixelFormat
from pfdp.io.images.limits import MAX_PIXELS
from pfdp.io.images.orientations import AS_STORED
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Anchored, cause_of, name_of
from pfdp.io.images.render import Rendering, Stored, render

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer
    from av.video.stream import VideoStream

#: An hour at 30 frames a second.
MAX_FRAMES = 108_000
#: FFmpeg also opens playlists, which name other files and addresses. These are the containers that hold their video.
_CONTAINERS = "mov,matroska,avi,flv,mpeg,mpegts,mpegvideo,asf"
#: A decoder would otherwise paint over damage, and its invention would be judged.
_DECODER_OPTIONS = {"err_detect": "explode", "max_pixels": str(MAX_PIXELS)}

#: The layouts that the core reads as they are, by FFmpeg's names.
_CORE_FORMATS: dict[str, PixelFormat] = {"yuv420p": "i420", "yuvj420p": "i420", "nv12": "nv12", "nv21": "nv21"}
#: By the codes of ITU-T H.273. Encoders that state none, such as FFmpeg's and OpenCV's, use BT.601.
_MATRICES: dict[int, Matrix] = {1: "bt709", 2: "bt601", 5: "bt601", 6: "bt601", 9: "bt2020"}
_FULL_RANGE_CODE = 2
#: The EXIF orientation for each set of signs of a display matrix's a, b, c and d.
_ORIENTATIONS = {
    (1, 0, 0, 1): 1,
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
#: A `Frame`'s rotation for each orientation that has no mirror in it.
_ROTATIONS = {1: 0, 6: 90, 3: 180, 8: 270}
#: Pixels that are further from square than this come of a damaged file.
_MOST_STRETCH = 4


def is_clip(source: Any) -> bool:
    """Whether the first bytes of a source are a video's. A pipe is never one, since a look would use it up."""
    try:
        return formats.identify(_first_bytes(source)) is formats.Unread.VIDEO
    except OSError, ValueError:  # reading it as an image will report the cause
        return False


def read_clip(source: Any, threads: int = 1) -> Generator[Frame | Photo]:
    """The upright frames of a source that `is_clip`. Raises `ImageError` where the rest cannot be read."""
    try:
        av = require("av", "video", "reading a video")
        options = {"format_whitelist": _CONTAINERS}
        with _opened(source) as file, av.open(file, "r", container_options=options) as container:
            yield from _frames_in(container, threads)
    except Exception as error:  # decoders fail in every way on damaged files
        raise ImageError(f"{name_of(source) or 'the clip'}: {cause_of(error)}") from error


def _first_bytes(source: Any) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source[: formats.SIGNATURE_BYTES])
    if isinstance(source, str | os.PathLike):
        can_look = os.path.isfile(source.place if isinstance(source, Anchored) else source)
    else:
        can_look = isinstance(source, io.IOBase) and not isinstance(source, io.TextIOBase)
        can_look = can_look and source.seekable() and source.tell() == 0
    if not can_look:
        return b""
    with _opened(source) as file:
        start = file.read(formats.SIGNATURE_BYTES)
        file.seek(0)
    return start


def _opened(source: Any) -> AbstractContextManager[IO[bytes]]:
    """FFmpeg never gets a path to open, which it might take for an address. The user's own file is left open."""
    if isinstance(source, str | os.PathLike):
        return open(source.place if isinstance(source, Anchored) else source, "rb")
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    return nullcontext(source)


def _frames_in(container: InputContainer, threads: int) -> Iterator[Frame | Photo]:
    stream = cast("VideoStream | None", container.streams.best("video"))
    if stream is None:
        raise ImageError("the file holds no video")
    if stream.cctx is None:
        raise ImageError("its video is in a codec that is not read; save it as H.264")
    _require_short(stream.frames)
    stream.cctx.options = dict(_DECODER_OPTIONS)
    stream.cctx.thread_count = threads
    stretch = _stretch_of(stream)
    count = 0
    for count, decoded in enumerate(_decoded(container, stream), 1):
        _require_short(count)
        if decoded.is_corrupt:
            raise ImageError(f"the file is damaged at frame {count}")
        yield _upright(decoded, stretch)
    if count == 0:
        raise ImageError("the file is truncated or damaged: it holds no frame")


def _decoded(container: InputContainer, stream: VideoStream) -> Iterator[VideoFrame]:
    """A clip that was cut from a longer one may start with frames that depend on what was cut off."""
    for packet in dropwhile(lambda packet: not packet.is_keyframe, container.demux(stream)):
        yield from packet.decode()


def _require_short(frames: int) -> None:
    if frames > MAX_FRAMES:
        raise ImageError(f"it is over the limit of {MAX_FRAMES:,} frames; cut out the part to screen")


def _stretch_of(stream: VideoStream) -> float:
    """The width of a pixel over its height."""
    ratio = stream.sample_aspect_ratio
    stretch = float(ratio) if ratio else 1.0
    return stretch if 1 / _MOST_STRETCH <= stretch <= _MOST_STRETCH else 1.0


def _upright(decoded: VideoFrame, stretch: float) -> Frame | Photo:
    """What phones record goes to the core as it is. The rest is converted first."""
    conversion = _conversion_of(decoded)
    orientation = _orientation_of(decoded)
    is_plain = conversion is None and orientation in _ROTATIONS and stretch == 1
    if is_plain and decoded.format.name in _CORE_FORMATS and decoded.colorspace in _MATRICES:
        return Frame(
            decoded.planes,
            decoded.width,
            decoded.height,
            _CORE_FORMATS[decoded.format.name],
            row_stride=[plane.line_size for plane in decoded.planes],
            rotation=_ROTATIONS[orientation],
            full_range=decoded.color_range == _FULL_RANGE_CODE or decoded.format.name == "yuvj420p",
            matrix=_MATRICES[decoded.colorspace],
        )
    size = decoded.height, max(round(decoded.width * stretch), 1)
    converted = decoded.reformat(size[1], size[0], "rgb24", interpolation=_accurately(), threads=1)
    pixels = np.asarray(converted.to_ndarray(), np.uint8)
    return render(Stored(pixels, size, None, orientation, conversion), Rendering(for_search=True))


def _accurately() -> int:
    """FFmpeg's quick conversion is a level or two too dark, and differs between processors."""
    from av.video.reformatter import Interpolation

    return Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT | Interpolation.BITEXACT


def _conversion_of(decoded: VideoFrame) -> Conversion | None:
    try:
        return conversion_for_codes(decoded.color_primaries, decoded.color_trc)
    except ImageError:
        raise ImageError(
            "it is an HDR video, which has no single sRGB rendering; record it with HDR off, or export it as SDR"
        ) from None


def _orientation_of(decoded: VideoFrame) -> int:
    """Phones store frames as the sensor lies, with a matrix that says how to show them."""
    stated = decoded.side_data.get("DISPLAYMATRIX")
    if stated is None:
        return AS_STORED
    a, b, _, c, d = np.sign(np.frombuffer(bytes(stated), np.int32)[:5]).tolist()
    return _ORIENTATIONS.get((a, b, c, d), AS_STORED)
