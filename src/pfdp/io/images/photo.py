"""A photo's pixels, with what is known of where they came from."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from pfdp.array_types import Box


class Sighting(IntEnum):
    """What a finder made of a photo. It mirrors `core/screening/prepare.pxi`."""

    NOT_SOUGHT = 0
    SEEN = 1
    NOT_SEEN = 2


@dataclass(eq=False, slots=True)
class Photo[Pixels = NDArray[np.uint8]]:
    """Pixels as they were read or, once prepared, as a model sees them. It is never changed."""

    #: On its way to a finder in the core, a camera's `Frame` may stand here unconverted.
    pixels: Pixels
    #: Upright height and width before resizing.
    original: tuple[int, int]
    #: The user's own outline of the subject, if any.
    mask: NDArray[np.bool_] | None = None
    name: str | None = None
    sighting: Sighting = Sighting.NOT_SOUGHT
    #: Where a subject was seen, the pixels are this part of the original, after `turn` counter-clockwise quarter turns.
    box: Box | None = None
    turn: int = 0
    #: Whether the subject was cut out on a plain ground. It then has a mask, and all that is not the subject is black.
    is_cut_out: bool = False
