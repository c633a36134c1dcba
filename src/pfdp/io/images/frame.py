"""A camera's frame, in the layout that the camera gave it. `core/camera/` reads the pixels."""

from collections.abc import Buffer, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.io.images.limits import require_within_limit
from pfdp.runtime import isa

type PixelFormat = Literal["rgb", "rgba", "bgra", "nv12", "nv21", "i420"]
type Matrix = Literal["bt601", "bt709", "bt2020"]

#: With the planes of each. The order of both tables, and the limits, mirror `core/camera/camera.pxi`.
_FORMATS = {"rgb": 1, "rgba": 1, "bgra": 1, "nv12": 2, "nv21": 2, "i420": 3}
_MATRICES = ("bt601", "bt709", "bt2020")
_LONGEST_SIDE = 32768
_LONGEST_STRIDE = 2**30
#: In the other formats, a pixel of the first plane is one byte.
_PIXEL_BYTES = {"rgb": 3, "rgba": 4, "bgra": 4}


class _Error(IntEnum):
    """Of the core's `CameraError`s. After the checks of each argument, any other is a plane that is too short."""

    BAD_ROTATION = 3
    BAD_STRIDE = 5


class Plane(NamedTuple):
    memory: NDArray[np.uint8]
    #: In bytes; 0 leaves no gaps.
    row_stride: int
    pixel_stride: int


class Description(NamedTuple):
    """A frame as the core takes it."""

    format: int
    matrix: int
    rotation: int
    width: int
    height: int
    planes: tuple[Plane, ...]


class Frame:
    """A camera's frame, in the camera's own layout. Give it wherever an image is read.

    The memory is not copied, so leave it unchanged until the frame has been screened. Screening converts only the
    few pixels that it needs to RGB. `read_image` converts them all.

    Parameters
    ----------
    data : buffer, or list of buffers
        Contiguous bytes, such as ``bytes`` or a uint8 array: one block, or one for each plane.
        In one block, the chroma follows the last row of luma.
    width, height : int
        As stored, before the rotation. Either may be odd.
    format : {"rgb", "rgba", "bgra", "nv12", "nv21", "i420"}
        Alpha is ignored. Android's ``YUV_420_888`` is "i420" with three planes and their strides.
    row_stride : int or list of int, optional
        The bytes from one row to the next, for each buffer in `data`. By default, rows have no padding.
    pixel_stride : int or list of int, optional
        Likewise, from one pixel to the next.
    rotation : {0, 90, 180, 270}, default 0
        The clockwise degrees that make the frame upright, as Android gives them. Boxes are in the upright frame.
    full_range : bool, optional
        Whether luma runs from 0 to 255, as from Android's cameras, or from 16 to 235, as in most video.
        The last three formats need it, since their bytes do not tell.
    matrix : {"bt601", "bt709", "bt2020"}, default "bt601"
        The standard by which those formats hold colour.

    Attributes
    ----------
    size : (int, int)
        The upright height and width.

    Raises
    ------
    TypeError
        If `data` is not contiguous bytes.
    ValueError
        If the size, the strides and the buffers do not fit together, or `full_range` is needed.

    Examples
    --------
    >>> import pfdp
    >>> luma, chroma = bytes([124]) * (640 * 480), bytes([182, 86]) * (320 * 240)
    >>> frame = pfdp.Frame(luma + chroma, 640, 480, "nv21", full_range=True, rotation=90)
    >>> frame.size, pfdp.read_image(frame, size=1).tolist()
    ((640, 480), [[[200, 100, 50]]])
    """

    __slots__ = ("description", "size")

    def __init__(
        self,
        data: Buffer | Sequence[Buffer],
        width: int,
        height: int,
        format: PixelFormat,
        *,
        row_stride: int | Sequence[int] | None = None,
        pixel_stride: int | Sequence[int] | None = None,
        rotation: int = 0,
        full_range: bool | None = None,
        matrix: Matrix = "bt601",
    ) -> None:
        format_number = arguments.choice(format, "format", tuple(_FORMATS))
        matrix_number = arguments.choice(matrix, "matrix", _MATRICES)
        width = arguments.whole(width, "width", 1, _LONGEST_SIDE)
        height = arguments.whole(height, "height", 1, _LONGEST_SIDE)
        require_within_limit(height, width)
        if _FORMATS[format] > 1 and full_range not in (True, False):
            raise ValueError(
                f"the bytes of an {format} frame do not tell their range: give full_range=True for 0 to 255, as from "
                "Android's cameras, or full_range=False for 16 to 235, as in most video"
            )
        self.description = Description(
            format=format_number,
            matrix=2 * matrix_number + (0 if full_range else 1),
            rotation=arguments.whole(rotation, "rotation", 0, 270),
            width=width,
            height=height,
            planes=_planes(data, format, row_stride, pixel_stride),
        )
        _require_readable(self.description, format)
        self.size = (width, height) if rotation % 180 else (height, width)

    def __repr__(self) -> str:
        layout = self.description
        return f"<pfdp.Frame of {layout.width}x{layout.height} {list(_FORMATS)[layout.format]}>"


def rgb_of(frame: Frame, size: tuple[int, int]) -> NDArray[np.uint8]:
    """All of the upright frame, stretched to a size."""
    pixels = np.empty((*size, 3), np.uint8)
    isa.core.read_frame(frame, pixels)
    return pixels


def _planes(
    data: Buffer | Sequence[Buffer],
    format: PixelFormat,
    row_stride: int | Sequence[int] | None,
    pixel_stride: int | Sequence[int] | None,
) -> tuple[Plane, ...]:
    buffers = data if isinstance(data, list | tuple) else [data]
    if len(buffers) not in (1, _FORMATS[format]):
        expected = "one buffer" if _FORMATS[format] == 1 else f"one buffer or {_FORMATS[format]}"
        raise ValueError(f"an {format} frame comes in {expected}, not in {len(buffers)}")
    rows = _strides(row_stride, "row_stride", len(buffers))
    pixels = _strides(pixel_stride, "pixel_stride", len(buffers))
    return tuple(map(Plane, map(_bytes_of, buffers), rows, pixels, strict=True))


def _strides(given: int | Sequence[int] | None, name: str, buffers: int) -> list[int]:
    if given is None:
        return [0] * buffers
    strides = given if isinstance(given, Sequence) else [given]
    if len(strides) != buffers:
        raise ValueError(f"{name} needs a number for each of the {buffers} buffers, not {given}")
    return [arguments.whole(stride, name, 0, _LONGEST_STRIDE) for stride in strides]


def _bytes_of(buffer: object) -> NDArray[np.uint8]:
    if not isinstance(buffer, Buffer):
        raise TypeError(f"a frame's data must be bytes or a uint8 array, not {type(buffer).__name__}")
    view = memoryview(buffer)
    if view.itemsize != 1:
        raise TypeError(f"a frame's samples must be single bytes, not of {view.itemsize} bytes each")
    if not view.c_contiguous:
        raise TypeError("a frame's data must be contiguous: give the whole buffer, with row_stride and pixel_stride")
    return np.frombuffer(view, np.uint8)


def _require_readable(layout: Description, format: PixelFormat) -> None:
    error = isa.core.camera_error(layout)
    frame = f"a {layout.width}x{layout.height} {format} frame"
    if error == _Error.BAD_ROTATION:
        raise ValueError(f"rotation must be 0, 90, 180 or 270, not {layout.rotation}")
    if error == _Error.BAD_STRIDE:
        raise ValueError(f"with these strides, the rows or pixels of {frame} would overlap; strides are in bytes")
    sizes = " and ".join(str(plane.memory.size) for plane in layout.planes)
    if error:
        raise ValueError(f"{sizes} bytes are too few for {frame} with these strides")
    if _has_room_for_padding(layout, format):
        raise ValueError(f"{sizes} bytes are too many for {frame}; check the size and format, or give row_stride")


def _has_room_for_padding(layout: Description, format: PixelFormat) -> bool:
    """Padding that is not stated would shear the picture, and a wrong format scramble it, with no other sign."""
    first, *others = layout.planes
    if first.row_stride or layout.height == 1:
        return False
    row_bytes = layout.width * (first.pixel_stride or _PIXEL_BYTES.get(format, 1))
    padded = first._replace(row_stride=row_bytes + 1)
    return not isa.core.camera_error(layout._replace(planes=(padded, *others)))
