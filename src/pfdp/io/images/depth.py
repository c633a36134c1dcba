"""Brings samples of more than 8 bits down to 8."""

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import ImageError
from pfdp.io.images.render import Rendering
from pfdp.kernels.values import DEEPEST_BITS, stretched, usual_range, white_of


def checked_depth(depth: int | None) -> int | None:
    return None if depth is None else arguments.whole(depth, "depth", 1, DEEPEST_BITS)


def eight_bits(values: Array, rendering: Rendering, declared_white: int | None = None) -> NDArray[np.uint8]:
    """`declared_white` is the highest value that the file says its samples can have, if it says."""
    if rendering.full_range:
        return stretched(values, *usual_range(values))
    return stretched(values, *_black_and_white(values, rendering, declared_white))


def _black_and_white(values: Array, rendering: Rendering, declared_white: int | None) -> tuple[float, float]:
    lowest, highest = values.min().item(), values.max().item()
    is_float = values.dtype.kind == "f"
    if lowest < 0 and not is_float:  # such as Hounsfield units, which have no black of their own
        return lowest, max(highest, lowest + 1)

    white: float
    if rendering.stretch and highest != 0:
        white = highest
    elif is_float and (highest <= 1 or not rendering.depth):
        white = 1
    elif rendering.depth:
        white = 2**rendering.depth - 1
    elif declared_white:
        # A PNG that follows the standard notes its source's depth, but has scaled the values up to 16 bits.
        white = declared_white if highest <= declared_white else 2**DEEPEST_BITS - 1
    else:
        white = min(white_of(values), np.iinfo(values.dtype).max)  # a sign takes one of the bits
    if not 0 <= lowest <= highest <= white:
        raise ImageError(f"its values span {lowest:g} to {highest:g}, outside 0 to {white}")
    return 0, white
