"""Synthetic throat pictures, drawn from shaded ellipses and noise. They show the program, not its accuracy."""

import numpy as np
from numpy.typing import NDArray

from pfdp.kernels.filters import gaussian

SIDE = 256
#: (top, left, bottom, right) inside the one exudate spot that every inflamed picture has.
SPOT = (116, 66, 124, 74)
_EXUDATE = (216, 198, 176)


def draw_throat(inflamed: bool, seed: int) -> NDArray[np.uint8]:
    random = np.random.default_rng(seed)
    rows, cols = np.ogrid[:SIDE, :SIDE]
    picture = np.full((SIDE, SIDE, 3), (200, 116, 108), np.float32)

    def ellipse(
        x: float, y: float, across: float, down: float, colour: tuple[int, int, int], edge: float = 3, rim: float = 0
    ) -> None:
        """`edge` is the width of its outline's blur, in pixels. `rim` darkens it towards the outline, as on a ball."""
        reach = 1 + edge / min(across, down)
        top, left = max(int(y - down * reach), 0), max(int(x - across * reach), 0)
        bottom, right = int(y + down * reach) + 1, int(x + across * reach) + 1
        distance = np.hypot((cols[:, left:right] - x) / across, (rows[top:bottom] - y) / down)[..., None]
        opacity = (0.5 + (1 - distance) * min(across, down) / edge).clip(0, 1)
        paint = (colour + random.integers(-2, 3, 3)) * (1 - rim * np.minimum(distance, 1) ** 2)
        picture[top:bottom, left:right] += opacity * (paint - picture[top:bottom, left:right])

    ellipse(128, 190, 128, 150, (166, 72, 72) if inflamed else (182, 94, 90), edge=30)  # the soft palate
    for x in (100, 156):  # behind the front arches lie the tonsils
        ellipse(x, 205, 76, 140, (140, 50, 54) if inflamed else (160, 74, 72), edge=5, rim=0.2)
    for x in (110, 146):  # the back arches, on either side of the uvula
        ellipse(x, 160, 32, 80, (92, 30, 34) if inflamed else (84, 30, 34), edge=3)
    ellipse(128, 170, 36, 60, (116, 44, 48) if inflamed else (120, 52, 52), edge=36)  # the back wall
    for side in (-1, 1):  # the tonsils
        if inflamed:
            ellipse(128 + 60 * side, 150, 37, 54, (190, 84, 86), edge=6, rim=0.2)
        else:
            ellipse(128 + 72 * side, 155, 20, 40, (186, 104, 98), edge=6, rim=0.2)
    uvula = (196, 90, 90) if inflamed else (216, 140, 128)
    middle = 128 + random.uniform(-4, 4)
    ellipse(middle, 80, 21, 54, uvula, rim=0.15)
    ellipse(middle, 50, 30, 36, uvula, edge=30)
    if inflamed:
        for x in (68, 188):
            for _ in range(9):
                across, down = random.uniform(3, 7, 2)
                ellipse(x + random.uniform(-22, 22), random.uniform(112, 178), across, down, _EXUDATE)
        ellipse(70, 120, 10, 10, _EXUDATE)
    for x in (40, 216):  # the tongue, with a groove down its middle
        ellipse(x, 262, 120, 70, (206, 146, 140), edge=8, rim=0.2)

    vessels = gaussian(random.normal(0, 90, (SIDE, SIDE, 1)), 4, workers=1) * (0.4, 1, 1)
    grain = random.normal(0, 2.5, (SIDE, SIDE, 1)) + random.normal(0, 1, (SIDE, SIDE, 3))
    # A mottle of its own, or every picture would be a near-copy of the others.
    mottle = gaussian(random.normal(0, 14, (SIDE, SIDE, 1)), 1.4, workers=1)
    return np.asarray(np.clip(picture + vessels + grain + mottle, 0, 255), np.uint8)
