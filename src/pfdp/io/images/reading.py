"""Reads an image file as upright 8-bit sRGB."""

import io
import math
import os
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import IO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pfdp import arguments
from pfdp.array_types import Pair
from pfdp.errors import ImageError, MissingExtraError, one_line
from pfdp.io.images import dicom, formats
from pfdp.io.images.photo import Photo
from pfdp.io.images.render import Rendering, Resampler, reduce_while_decoding, render
from pfdp.kernels.resize import resize_region

File: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]
Picture: TypeAlias = File | NDArray[np.uint8] | Image.Image

#: Above the 200 megapixels of the largest phone cameras.
MAX_PIXELS = 250_000_000
_FOR_SEARCH = Rendering(for_search=True)
# glibc keeps twice the largest block that it has seen freed. Without this one, which is never touched, it hands
# each photo's buffers back to the system, and faulting them in again is a third of the time for a small JPEG.
np.empty(2**23, np.uint8)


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


def read_photo(
    source: Source,
    size: Pair | None = None,
    *,
    gray: bool = False,
    stretch: bool = False,
    resampler: Resampler = "pfdp",
) -> Photo:
    """`read_image` with the original size. It also takes pixels that are in memory, and may not copy them."""
    wanted = None if size is None else arguments.pair(size, "size")
    if wanted and math.prod(wanted) > MAX_PIXELS:
        raise ValueError(f"size {wanted} is over the limit of {MAX_PIXELS // 10**6} megapixels")
    return _read(source, Rendering(size=wanted, gray=gray, stretch=stretch, resampler=resampler))


def read_for_search(source: Source) -> Photo:
    """RGB in the photo's own shape, with enough pixels to cut a subject out. A large file is read smaller."""
    return _read(source.image if isinstance(source, Masked) else source, _FOR_SEARCH)


def _read(source: Source, rendering: Rendering) -> Photo:
    if isinstance(source, np.ndarray):
        return _from_array(source, rendering)
    if isinstance(source, Photo):
        pixels = _from_array(source.pixels, rendering).pixels
        if pixels is source.pixels:
            return source
        mask = None if source.mask is None else _shrunk(source.mask, pixels.shape[:2], rendering.resampler)
        return replace(source, pixels=pixels, mask=mask)
    if isinstance(source, Masked):
        return _with_mask(_read(source.image, rendering), source.mask, rendering.resampler)
    is_file = hasattr(source, "read") and not isinstance(source, io.TextIOBase)
    if not (is_file or isinstance(source, str | os.PathLike | bytes | bytearray | memoryview | Image.Image)):
        raise TypeError(f"expected a path, bytes or a binary file, not {type(source).__name__}")
    try:
        with ExitStack() as stack:
            if isinstance(source, Image.Image):
                source.load()
                return render(source, b"", rendering)
            return replace(_from_file(_as_file(source, stack), rendering), name=name_of(source))
    except Exception as error:  # Pillow's plug-ins fail in every way on damaged files
        raise ImageError(f"{name_of(source) or 'the image'}: {_cause(error)}") from error


def name_of(source: object) -> str | None:
    """The path of a source that has one."""
    source = source.image if isinstance(source, Masked) else source
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return str(os.fsdecode(name)) if isinstance(name, str | os.PathLike) else None


def _with_mask(photo: Photo, mask: Picture | NDArray[np.bool_], resampler: Resampler) -> Photo:
    drawn = read_photo((mask != 0) * np.uint8(255) if isinstance(mask, np.ndarray) else mask, stretch=True).pixels
    name = name_of(mask) or "the mask"
    if not math.isclose(drawn.shape[0] / drawn.shape[1], photo.original[0] / photo.original[1], rel_tol=0.03):
        raise ImageError(f"{name}: a mask of {drawn.shape[:2]} pixels does not fit a photo of {photo.original}")
    levels = np.maximum(np.maximum(drawn[..., 0], drawn[..., 1]), drawn[..., 2])
    used = np.flatnonzero(Image.fromarray(levels).histogram())
    # A few levels are labels on a background. Many come from a soft edge or from JPEG, and split halfway.
    edge = used[0] + (used[-1] - used[0]) // 16 if 1 < len(used) <= 16 else used[-1] // 2
    return replace(photo, mask=_shrunk(levels > edge, photo.pixels.shape[:2], resampler))


def _shrunk(mask: NDArray[np.bool_], size: tuple[int, int], resampler: Resampler) -> NDArray[np.bool_]:
    return _from_array(mask * np.uint8(255), Rendering(size=size, gray=True, resampler=resampler)).pixels > 127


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


def _from_file(file: IO[bytes], rendering: Rendering) -> Photo:
    header = file.read(formats.HEADER_BYTES)
    file.seek(0)
    kind = formats.identify(header)
    if kind is None:
        raise ImageError(f"not an image (expected {formats.NAMES})" if header else "the file is empty")
    if kind == "Dicom":
        _require_readable(*dicom.dicom_size(file))
        return render(dicom.read_dicom(file), b"", rendering)
    image = formats.open_image(file, kind)
    _require_readable(image.height, image.width)
    reduction = reduce_while_decoding(image, rendering) if kind == "Jpeg" else None
    formats.decode(image)
    return render(image, header, rendering, reduction)


def _require_readable(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ImageError(f"{height}x{width} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels")


def _from_array(array: NDArray[np.uint8], rendering: Rendering) -> Photo:
    if array.dtype != np.uint8 or array.shape[2:] not in ((), (1,), (3,), (4,)) or array.ndim < 2:
        raise ImageError(f"the image: expected uint8 grey, RGB or RGBA, not {array.dtype} {array.shape}")
    if array.size == 0:
        raise ImageError(f"the image: an array of shape {array.shape} has no pixels")
    original = array.shape[:2]
    if array.shape[2:] == (1,):
        array = array[..., 0]
    elif array.shape[2:] == (4,) and _is_opaque(array):
        array = array[..., :3]
    if array.shape[2:] == (() if rendering.gray else (3,)):
        if rendering.size in (None, original):
            return Photo(array, original)
        if rendering.size and rendering.resampler == "pfdp":
            return Photo(resize_region(array, rendering.size), original)
    return render(Image.fromarray(array), b"", rendering)


def _is_opaque(rgba: NDArray[np.uint8]) -> bool:
    """As a camera's frames are. Whole pixels are several times quicker to go through than every fourth byte."""
    if rgba.strides[1:] == (4, 1):
        return bool(rgba.view("<u4").min() >= 0xFF000000)
    return bool(rgba[..., 3].min() == 255)
