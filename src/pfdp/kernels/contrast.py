"""Local colour contrast: the pixels that learned templates are matched on."""

from typing import Any

import numpy as np

from pfdp.array_types import Images
from pfdp.kernels.batch import Batch
from pfdp.kernels.values import MAX_SIDE
from pfdp.runtime import isa

#: Levels of output for a difference as large as the mean lightness. Each spreads a throat over about +-30.
GAINS = np.array([300, 490, 820], np.int64)
MIN_SIDE = 20


def local_contrast(image: Images, *, workers: int | None = None) -> Any:
    """How much lighter, redder and yellower each 2x2 block is than its surroundings, around 128.

    `image` is uint8 RGB, and gives uint8 (H // 2, W // 2, 3). Differences are relative to the image's
    mean lightness, so more or less light changes little. The bytes are the same on every processor.
    """
    batch = colour_batch(image)
    planes = batch.allocate(lambda shape: (3, shape[0] // 2, shape[1] // 2), np.uint8, np.empty)
    out = [one.transpose(1, 2, 0) for one in planes] if isinstance(planes, list) else planes.transpose(0, 2, 3, 1)
    batch.call(isa.core.local_contrast, 0.15 * batch.largest, workers, GAINS, out)
    return batch.unwrap(out)


def colour_batch(images: Images) -> Batch:
    batch = Batch(images)
    for shape, dtype in batch.kinds:
        if dtype != np.uint8 or shape[2:] != (3,) or min(shape[:2]) < MIN_SIDE or max(shape) > MAX_SIDE:
            raise ValueError(f"expected uint8 RGB of {MIN_SIDE} to {MAX_SIDE:,} pixels a side, not {dtype} {shape}")
    return batch
