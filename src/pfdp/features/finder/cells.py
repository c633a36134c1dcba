"""Windows on a photo, and the cells that describe them to the finder."""

import numpy as np
from numpy.typing import NDArray

from pfdp.array_types import Array
from pfdp.runtime import isa

#: These mirror `core/finder/cells.pxi`.
CELL_CHANNELS = 16
CELL_DIRECTIONS = 12
#: A window is a row of float32: its box (top, left, bottom, right), its turn and its score.
TURN, SCORE, WINDOW_FIELDS = 4, 5, 6


def cells_of(photo: Array, windows: Array, side: int) -> NDArray[np.uint8]:
    """(windows, side, side, channels): the content of each window of an RGB photo, upright and stretched."""
    cells = np.empty((len(windows), side * side * CELL_CHANNELS), np.int16)
    isa.core.cells_of_windows(photo, np.ascontiguousarray(windows, np.float32), cells)
    return cells.astype(np.uint8).reshape(-1, side, side, CELL_CHANNELS)


def turned_clockwise(cells: Array) -> Array:
    """The cells (side, side, channels, ...) that the image would give after a quarter turn."""
    turned = np.rot90(cells, -1).copy()
    turned[:, :, :CELL_DIRECTIONS] = np.roll(turned[:, :, :CELL_DIRECTIONS], CELL_DIRECTIONS // 4, axis=2)
    return turned
