"""Reads an image file as upright 8-bit sRGB."""

import io
import math
import os
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import IO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from pfdp.errors import ImageError, MissingExtraError, one_line
from pfdp.input import colour, dicom, formats
from pfdp.kernels import arguments
from pfdp.kernels.arguments import Pair

File: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]
Picture: TypeAlias = File | NDArray[np.uint8] | Image.Image

#: Above the 200 megapixels of the largest phone cameras.
MAX_PIXELS = 250_000_000
# A JPEG is decoded at least this much larger than wanted, so that the final filter hides its blocky scaling.
_DRAFT_MARGIN = 1.4
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# glibc keeps twice the largest block that it has seen freed. Without this one, which is never touched, it hands
# each photo's buffers back to the system, and faulting them in again is a third of the time for a small JPEG.
np.empty(2**23, np.uint8)


@dataclass(frozen=True, eq=False)
class Photo:
    """Pixels at a model's size."""

    pixels: NDArray[np.uint8]
    #: Upright height and width before resizing.
    original: tuple[int, int]
    #: The user's own outline of the subject, if any.
    mask: NDArray[np.bool_] | None = None
    name: str | None = None


@dataclass(frozen=True, eq=False)
class Masked:
    """An image with a mask of the same shape, which is not black inside the region to measure."""

    image: Picture
    mask: Picture | NDArray[np.bool_]


class Anchored(str):
    """A path as the user wrote it, which opens at `place` whatever the working folder."""

    place: str


Source: TypeAlias = Picture | Photo | Masked


def read_image(source: File | Image.Image, size: Pair | None = None, *, gray: bool = False) -> NDArray[np.uint8]:
    """Read a path, bytes or a binary file as upright sRGB: uint8 (H, W, 3), or (H, W) with `gray`.

    `size` is (height, width), or one number for a square; the image is stretched to it, antialiased.
    A file that is missing, damaged, no image or over 250 megapixels raises `ImageError`.
    """
    pixels = read_photo(source, size, gray=gray).pixels
    return pixels if pixels.flags.writeable else pixels.copy()


def read_photo(source: Source, size: Pair | None = None, *, gray: bool = False, stretch: bool = False) -> Photo:
    """`read_image` with the original size. It also takes pixels that are in memory, and may not copy them."""
    wanted = None if size is None else arguments.pair(size, "size")
    if wanted and math.prod(wanted) > MAX_PIXELS:
        raise ValueError(f"size {wanted} is over the limit of {MAX_PIXELS // 10**6} megapixels")
    if isinstance(source, np.ndarray):
        return _from_array(source, wanted, gray)
    if isinstance(source, Photo):
        pixels = _from_array(source.pixels, wanted, gray).pixels
        if pixels is source.pixels:
            return source
        resized = Photo(pixels, source.original, name=source.name)
        return resized if source.mask is None else replace(resized, mask=_shrunk(source.mask, pixels.shape[:2]))
    if isinstance(source, Masked):
        return _with_mask(read_photo(source.image, wanted, gray=gray), source.mask)
    is_file = hasattr(source, "read") and not isinstance(source, io.TextIOBase)
    if not (is_file or isinstance(source, str | os.PathLike | bytes | bytearray | memoryview | Image.Image)):
        raise TypeError(f"expected a path, bytes or a binary file, not {type(source).__name__}")
    try:
        with ExitStack() as stack:
            if isinstance(source, Image.Image):
                source.load()
                return _render(source, b"", wanted, gray, stretch)
            return replace(_from_file(_as_file(source, stack), wanted, gray, stretch), name=name_of(source))
    except Exception as error:  # Pillow's plug-ins fail in every way on damaged files
        raise ImageError(f"{name_of(source) or 'the image'}: {_cause(error)}") from error


def name_of(source: object) -> str | None:
    """The path of a source that has one."""
    source = source.image if isinstance(source, Masked) else source
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return str(os.fsdecode(name)) if isinstance(name, str | os.PathLike) else None


def _with_mask(photo: Photo, mask: Picture | NDArray[np.bool_]) -> Photo:
    drawn = read_photo((mask != 0) * np.uint8(255) if isinstance(mask, np.ndarray) else mask, stretch=True).pixels
    name = name_of(mask) or "the mask"
    if not math.isclose(drawn.shape[0] / drawn.shape[1], photo.original[0] / photo.original[1], rel_tol=0.03):
        raise ImageError(f"{name}: a mask of {drawn.shape[:2]} pixels does not fit a photo of {photo.original}")
    levels = np.maximum(np.maximum(drawn[..., 0], drawn[..., 1]), drawn[..., 2])
    used = np.flatnonzero(Image.fromarray(levels).histogram())
    # A few levels are labels on a background. Many come from a soft edge or from JPEG, and split halfway.
    edge = used[0] + (used[-1] - used[0]) // 16 if 1 < len(used) <= 16 else used[-1] // 2
    return replace(photo, mask=_shrunk(levels > edge, photo.pixels.shape[:2]))


def _shrunk(mask: NDArray[np.bool_], size: tuple[int, int]) -> NDArray[np.bool_]:
    return _from_array(mask * np.uint8(255), size, True).pixels > 127


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, MemoryError):
        return "there is not enough memory to decode it"
    if isinstance(error, Image.DecompressionBombError):
        return "it has more pixels than Pillow opens in this format; save it as JPEG or PNG"
    if isinstance(error, ImageError | MissingExtraError):
        return str(error)
    return f"the file is truncated or damaged ({one_line(error)})"


def _as_file(source: File, stack: ExitStack) -> IO[bytes]:
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    if isinstance(source, str | os.PathLike):
        # One read serves a small file; each call to the system hands the GIL to another thread.
        place = source.place if isinstance(source, Anchored) else source
        source = stack.enter_context(open(place, "rb", buffering=2**18))  # noqa: SIM115
    # Pillow seeks, and counts from the file's start.
    return source if getattr(source, "seekable", bool)() and source.tell() == 0 else io.BytesIO(source.read())


def _from_file(file: IO[bytes], wanted: tuple[int, int] | None, gray: bool, stretch: bool) -> Photo:
    header = file.read(formats.HEADER_BYTES)
    file.seek(0)
    kind = formats.identify(header)
    if kind is None:
        raise ImageError(f"not an image (expected {formats.NAMES})" if header else "the file is empty")
    if kind == "Dicom":
        _require_readable(*dicom.dicom_size(file))
        return _render(dicom.read_dicom(file), b"", wanted, gray)
    image = formats.open_image(file, kind)
    _require_readable(image.height, image.width)
    stored, box = image.size, None
    if wanted and kind == "Jpeg":
        height, width = wanted[::-1] if _orientation(_exif(image)) > 4 else wanted
        draft = image.draft(None, (math.ceil(width * _DRAFT_MARGIN), math.ceil(height * _DRAFT_MARGIN)))
        box = draft[1] if draft else None
    formats.decode(image)
    return _render(image, header, wanted, gray, stretch, box, stored if box else None)


def _require_readable(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ImageError(f"{height}x{width} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels")


def _from_array(array: NDArray[np.uint8], wanted: tuple[int, int] | None, gray: bool) -> Photo:
    if array.dtype != np.uint8 or array.shape[2:] not in ((), (1,), (3,), (4,)) or array.ndim < 2:
        raise ImageError(f"the image: expected uint8 grey, RGB or RGBA, not {array.dtype} {array.shape}")
    if array.size == 0:
        raise ImageError(f"the image: an array of shape {array.shape} has no pixels")
    if array.shape[2:] == (() if gray else (3,)) and wanted in (None, array.shape[:2]):
        return Photo(array, array.shape[:2])
    return _render(Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array), b"", wanted, gray)


def _exif(image: Image.Image) -> Image.Exif:
    try:
        exif = image.getexif()
        exif.get(ExifTags.Base.Orientation)  # tags are parsed when asked for
    except Exception:  # broken EXIF is common, and leaves the pixels as stored
        return Image.Exif()
    return exif


def _orientation(exif: Image.Exif) -> int:
    value = exif.get(ExifTags.Base.Orientation, 1)
    return int(value) if value in _UPRIGHT else 1


def _render(
    source: Image.Image,
    header: bytes,
    wanted: tuple[int, int] | None,
    gray: bool,
    stretch: bool = False,
    box: tuple[float, float, float, float] | None = None,
    stored: tuple[int, int] | None = None,
) -> Photo:
    """Resizing comes first, so that the colour and turning steps see few pixels."""
    exif = _exif(source)
    orientation = _orientation(exif)
    width, height = stored or source.size
    image = colour.eight_bit(source, stretch)
    if image.mode == "CMYK":  # inks do not average as colours do
        image, source = colour.to_srgb(image, source, header, exif), Image.Image()
    size = wanted and (wanted if orientation > 4 else wanted[::-1])
    if size and size != (width, height):
        image = image.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=3)
    image = colour.to_srgb(image, source, header, exif)
    if orientation in _UPRIGHT:
        image = image.transpose(_UPRIGHT[orientation])
    mode = "L" if gray else "RGB"
    pixels = np.asarray(image if image.mode == mode else image.convert(mode))
    return Photo(pixels, (width, height) if orientation > 4 else (height, width))
