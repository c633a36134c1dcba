"""Reads any source of an image as upright 8-bit sRGB."""

import io
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pfdp import arguments
from pfdp.array_types import Pair
from pfdp.errors import ImageError, MissingExtraError, one_line
from pfdp.io.images import masks
from pfdp.io.images.arrays import render_array, render_frame
from pfdp.io.images.depth import checked_depth
from pfdp.io.images.files import File, read_file
from pfdp.io.images.frame import Frame
from pfdp.io.images.limits import LIMIT_IN_WORDS, MAX_PIXELS
from pfdp.io.images.photo import Photo
from pfdp.io.images.pillow_images import stored_from
from pfdp.io.images.quiet import quietly
from pfdp.io.images.render import Rendering, render

type Picture = File | NDArray[np.uint8] | Image.Image | Frame

#: A mask's highest value is white, so that one of 0 and 1 survives.
_AS_MASK = Rendering(stretch=True)


@dataclass(frozen=True, eq=False)
class Masked:
    """An image with your own outline of the region to measure.

    Give it in place of the image to `segment_tongue`, `segment_eye`, or a pallor model or recipe. The outline is then
    used, and no search is made. Neither part is read until then, and a mask that does not fit raises `ImageError`.

    Parameters
    ----------
    image : str, os.PathLike, bytes, binary file, numpy.ndarray or PIL.Image.Image
        The photo.
    mask : str, os.PathLike, bytes, binary file, numpy.ndarray or PIL.Image.Image
        A picture in the upright photo's proportions, at any scale, that is brighter inside the region than outside.
        Of an array, every value other than 0, False or NaN is inside.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> photo = np.full((120, 160, 3), (200, 90, 100), np.uint8)
    >>> outline = np.zeros((120, 160), bool)
    >>> outline[30:90, 40:120] = True
    >>> parts = pfdp.segment_tongue(pfdp.Masked(photo, outline))
    >>> np.array_equal(parts["tongue"], outline)
    True
    """

    image: Picture
    mask: Picture | NDArray[np.bool_]


class Anchored(str):
    """A path as the user wrote it, which opens at `place` whatever the working folder."""

    place: str


type Source = Picture | Photo | Masked


def read_image(
    source: Picture, size: Pair | None = None, *, gray: bool = False, depth: int | None = None
) -> NDArray[np.uint8]:
    """Read an image as upright 8-bit sRGB.

    One scene gives the same pixels, within codec error, however it was saved: the EXIF orientation and the colour
    profile are applied, deeper samples are scaled to 8 bits, and transparency is laid over black.

    Parameters
    ----------
    source : str, os.PathLike, bytes, binary file, PIL.Image.Image, numpy.ndarray or Frame
        A JPEG, PNG, TIFF, BMP, WebP, GIF, AVIF, JPEG 2000, PGM or PPM file; or HEIC or DICOM, with the extras
        ``heic`` and ``dicom``. The content decides, not the extension.
        An open file is read from where it stands, and is left open.
        An array is uint8 grey, RGB or RGBA, and is not copied if it needs no change.
    size : int or (int, int), optional
        Stretch the image to this height and width, or to a square, as `resize` does. A large JPEG is then decoded at
        a smaller scale, which is several times quicker than resizing it afterwards.
    gray : bool, default False
        Give one channel: 0.299 R + 0.587 G + 0.114 B, rounded. At full size, a JPEG gives its own such channel.
    depth : int, optional
        The bits, from 1 to 16, that the samples of a 16-bit file use. By default it is what the file says or,
        where it does not, the least of 8, 10, 12, 14 and 16 that holds its values. DICOM always says.

    Returns
    -------
    numpy.ndarray
        uint8 (H, W, 3), or (H, W) with `gray`. It is writable.

    Raises
    ------
    ImageError
        If the file is missing, damaged, no image or over 250 megapixels, or its colours cannot be known.
    TypeError
        If `source` is none of the above, such as a file that was opened as text.
    ValueError
        If `size` is not positive, or is over 250 megapixels.

    Examples
    --------
    >>> import io, pfdp
    >>> from PIL import Image
    >>> file = io.BytesIO()
    >>> Image.new("RGB", (400, 300), (200, 100, 50)).save(file, "PNG")
    >>> pfdp.read_image(file.getvalue()).shape
    (300, 400, 3)
    >>> pfdp.read_image(file.getvalue(), size=2, gray=True).tolist()
    [[124, 124], [124, 124]]
    """
    pixels = read_as(source, Rendering(size=_checked_size(size), gray=gray, depth=checked_depth(depth))).pixels
    if pixels.flags.writeable:
        return pixels
    return pixels.copy()


def read_photo(source: Source, size: Pair | None = None, *, gray: bool = False) -> Photo:
    """`read_image` with the original size and the mask. The pixels may be read-only."""
    return read_as(source, Rendering(size=_checked_size(size), gray=gray))


def read_for_search(source: Source) -> Photo:
    """RGB in the photo's own shape, with enough pixels to cut a subject out. A large file is read smaller."""
    return read_as(source, Rendering(for_search=True))


def name_of(source: object) -> str | None:
    """The path of a source that has one."""
    if type(source) is str:
        return source
    if isinstance(source, Masked):
        source = source.image
    if isinstance(source, str | os.PathLike):
        return str(os.fsdecode(source))
    name = getattr(source, "name", None)
    if isinstance(name, str | os.PathLike):
        return str(os.fsdecode(name))
    return None


def is_one_source(value: object) -> bool:
    """Whether this is one image rather than a collection of them. Many kinds of source are iterable too."""
    if isinstance(value, np.ndarray):
        holds_paths = value.dtype.kind in "UO"
        has_image_shape = value.ndim == 2 or value.shape[2:] in ((1,), (3,), (4,))
        return has_image_shape and not holds_paths
    if isinstance(value, str | os.PathLike | bytes | bytearray | memoryview | Image.Image | Frame | Photo | Masked):
        return True
    return hasattr(value, "read")


def as_several(sources: Any) -> Iterable[Source]:
    """A path, bytes, a file and an array are iterable too, but each is one source."""
    if isinstance(sources, np.ndarray):
        is_one = sources.ndim != 4 and sources.dtype.kind not in "UO"
    elif isinstance(sources, str | bytes | bytearray | memoryview) or hasattr(sources, "read"):
        is_one = True
    else:
        is_one = not isinstance(sources, Iterable)
    several: Iterable[Source] = [sources] if is_one else sources
    return several


def _checked_size(size: Pair | None) -> tuple[int, int] | None:
    if size is None:
        return None
    sides = arguments.pair(size, "size")
    if math.prod(sides) > MAX_PIXELS:
        raise ValueError(f"size {sides} is over {LIMIT_IN_WORDS}")
    return sides


def read_as(source: Source, rendering: Rendering) -> Photo:
    if isinstance(source, str):
        return _read_picture(source, rendering)
    if isinstance(source, np.ndarray):
        return render_array(source, rendering)
    if isinstance(source, Frame):
        return render_frame(source, rendering)
    if isinstance(source, Photo):
        return _read_again(source, rendering)
    if isinstance(source, Masked):
        return read_as(source.image, rendering) if rendering.for_search else _read_masked(source, rendering)
    if not is_one_source(source) or isinstance(source, io.TextIOBase):
        raise TypeError(f"expected a path, bytes or a binary file, not {type(source).__name__}")
    return _read_picture(source, rendering)


def _read_picture(source: File | Image.Image, rendering: Rendering) -> Photo:
    name = name_of(source)
    try:
        if isinstance(source, Image.Image):
            with quietly():
                source.load()
                return render(stored_from(source, rendering), rendering)
        file = source.place if isinstance(source, Anchored) else source
        return render(read_file(file, name, rendering), rendering, name)
    except Exception as error:  # decoders fail in every way on damaged files
        raise ImageError(f"{name or 'the image'}: {cause_of(error)}") from error


def _read_again(photo: Photo, rendering: Rendering) -> Photo:
    pixels = render_array(photo.pixels, rendering).pixels
    if pixels is photo.pixels:
        return photo
    if photo.mask is None:
        return replace(photo, pixels=pixels)
    return replace(photo, pixels=pixels, mask=masks.resized(photo.mask, pixels.shape[:2], rendering.resampler))


def _read_masked(source: Masked, rendering: Rendering) -> Photo:
    photo = read_as(source.image, rendering)
    mask = masks.as_picture(source.mask) if isinstance(source.mask, np.ndarray) else source.mask
    try:
        drawing = read_as(mask, _AS_MASK).pixels
        masks.require_fit(drawing, photo.original, name_of(source.mask) or "the mask")
    except ImageError as error:  # like every other, it starts with the image's name
        raise ImageError(f"{name_of(source) or 'the image'}: its mask cannot be used: {error}") from error
    inside = masks.region_in(drawing)
    return replace(photo, mask=masks.resized(inside, photo.pixels.shape[:2], rendering.resampler))


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, MemoryError):
        return "there is not enough memory to decode it"
    if isinstance(error, Image.DecompressionBombError):
        return "it has more pixels than Pillow opens in this format; save it as JPEG or PNG"
    if isinstance(error, ImageError | MissingExtraError):
        return str(error)
    return f"the file is truncated or damaged ({one_line(error)})"
