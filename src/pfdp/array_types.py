"""The names of the types that every layer shares."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]
#: One image, or a batch of them.
Images: TypeAlias = ArrayLike | Sequence[ArrayLike]
#: (top, left, bottom, right), half open.
Box: TypeAlias = tuple[int, int, int, int]
#: (height, width), or one number for a square.
Pair: TypeAlias = int | Sequence[int]
