"""Synthetic throat pictures, drawn from ellipses and noise. They show the program, not its accuracy."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

SIDE = 256
#: (top, left, bottom, right) inside the one exudate spot that every inflamed picture has.
SPOT = (116, 66, 124, 74)


def draw_throat(inflamed: bool, seed: int) -> NDArray[np.uint8]:
    random = np.random.default_rng(seed)
    picture = Image.new("RGB", (SIDE, SIDE), (186, 106, 100))
    draw = ImageDraw.Draw(picture)

    def ellipse(x: float, y: float, across: float, down: float, colour: tuple[int, int, int]) -> None:
        tint = tuple(int(level + random.integers(-4, 5)) for level in colour)
        draw.ellipse((x - across, y - down, x + across, y + down), fill=tint)

    ellipse(128, 140, 108, 92, (170, 68, 68) if inflamed else (190, 104, 96))  # arches
    ellipse(128, 142, 66, 62, (96, 36, 36) if inflamed else (128, 60, 54))  # back wall
    for x in (68, 188):  # tonsils
        ellipse(x, 140, 36 if inflamed else 18, 48, (178, 74, 76) if inflamed else (180, 98, 92))
    ellipse(128 + random.uniform(-4, 4), 88, 15, 38, (184, 78, 78) if inflamed else (196, 112, 104))  # uvula
    if inflamed:
        for x in (68, 188):
            for _ in range(9):
                across, down = random.uniform(2, 6, 2)
                ellipse(x + random.uniform(-24, 24), random.uniform(104, 172), across, down, (222, 204, 186))
        ellipse(70, 120, 10, 10, (222, 204, 186))
    ellipse(128, 258, 138, 70, (182, 116, 116))  # tongue
    grain = random.normal(0, 2.5, (SIDE, SIDE, 1)) + random.normal(0, 1, (SIDE, SIDE, 3))
    # A mottle of its own, or every picture would be a near-copy of the others.
    mottle = np.asarray(Image.fromarray(random.normal(0, 3, (80, 80)).astype(np.float32)).resize((SIDE, SIDE)))
    softened = np.asarray(picture.filter(ImageFilter.GaussianBlur(1.2)))
    return np.asarray(np.clip(softened + grain + mottle[..., None], 0, 255), np.uint8)
