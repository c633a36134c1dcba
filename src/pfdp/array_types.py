"""The names of the types that every layer shares."""

from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

type Array = NDArray[Any]
type Shape = tuple[int, ...]


class _HasArrayMethod(Protocol):
    def __array__(self) -> Array: ...


class _HasArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


#: A NumPy array of any dtype, or what converts to one, such as a tensor or a Pillow image. Unlike NumPy's
#: `ArrayLike` it leaves out lists, which are batches: mypy gives `Any` where an array fits two overloads.
type ImageLike = Array | _HasArrayMethod | _HasArrayInterface
#: One image, or a batch of them: a list, a tuple or an (N, H, W, C) array.
type Images = ImageLike | Sequence[ImageLike]
#: (top, left, bottom, right), half open.
type Box = tuple[int, int, int, int]
#: (height, width), or one number for a square.
type Pair = int | Sequence[int]
