"""Checks of the arguments that several layers share."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

from pfdp.array_types import Box

#: As in SciPy: c b | a b c, b a | a b c, a a | a b c and 0 0 | a b c. The core's `Border` has the same order.
type Border = Literal["mirror", "reflect", "nearest", "constant"]
BORDERS: tuple[Border, ...] = get_args(Border.__value__)


def whole(value: Any, name: str, least: int, most: float = math.inf) -> int:
    """An integer of any type, from `least` to `most`. Errors call it `name`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        limits = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise ValueError(f"{name} must be {limits}, not {number}")
    return number


def pair(value: Any, name: str) -> tuple[int, int]:
    """(height, width), from that or from one number for a square."""
    if type(value) is int and value > 0:
        return value, value
    is_sequence = hasattr(value, "__len__") and not isinstance(value, str)
    sides = tuple(value) if is_sequence else (value, value)
    if len(sides) != 2:
        raise ValueError(f"{name} must be one number or (height, width), not {value!r}")
    return whole(sides[0], name, 1), whole(sides[1], name, 1)


def box(value: Any, name: str) -> Box:
    """(top, left, bottom, right), half open and not empty."""
    try:
        top, left, bottom, right = map(operator.index, value)
    except TypeError, ValueError:
        raise ValueError(f"{name} must be four whole numbers (top, left, bottom, right), not {value!r}") from None
    if not (0 <= top < bottom and 0 <= left < right):
        raise ValueError(f"{name} needs 0 <= top < bottom and 0 <= left < right, not {tuple(value)}")
    return top, left, bottom, right


def require_inside(region: Box, shape: Sequence[int], name: str) -> None:
    _, _, bottom, right = region
    if bottom > shape[0] or right > shape[1]:
        raise ValueError(f"{name} {region} reaches outside the {shape[0]}x{shape[1]} image")


def require_window_fits(window: tuple[int, int], rows: int, cols: int) -> None:
    height, width = window
    if height > rows or width > cols:
        shown = height if height == width else f"{height}x{width}"
        raise ValueError(f"window {shown} does not fit the {rows}x{cols} region")


def number(value: Any, name: str, least: float, most: float) -> float:
    """A real number of any type, from `least` to `most`. NaN is refused."""
    if isinstance(value, str) or not hasattr(value, "__float__") or getattr(value, "ndim", 0) > 0:
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not least <= value <= most:
        raise ValueError(f"{name} must be from {least:g} to {most:g}, not {value}")
    return float(value)


def choice(value: Any, name: str, choices: Sequence[str]) -> int:
    """The place of `value` among `choices`, which is how the core's enums number them."""
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return choices.index(value)


def several(value: Any, name: str) -> list[Any]:
    """A list, from a sequence that is not empty or from one value."""
    is_scalar = not isinstance(value, Iterable) or getattr(value, "ndim", None) == 0
    listed = [value] if is_scalar else list(value)
    if not listed:
        raise ValueError(f"{name} is empty")
    return listed


def paired(first: object, second: object) -> tuple[list[tuple[Any, Any]], bool]:
    """The pairs that two arguments stand for, and whether neither is a batch.

    A list or tuple is a batch. One item goes with every item of a batch, and two batches go in step.
    """
    lengths = [len(side) for side in (first, second) if isinstance(side, list | tuple)]
    if len(set(lengths)) > 1:
        raise ValueError(f"two batches must be equally long, not {lengths[0]} and {lengths[1]}")
    count = lengths[0] if lengths else 1
    firsts, seconds = (side if isinstance(side, list | tuple) else [side] * count for side in (first, second))
    return list(zip(firsts, seconds, strict=True)), not lengths


def require_grid_fits(cells: tuple[int, int], shape: Sequence[int]) -> None:
    if cells[0] > shape[0] or cells[1] > shape[1]:
        raise ValueError(f"a grid of {cells[0]}x{cells[1]} cells does not fit the {shape[0]}x{shape[1]} image")
