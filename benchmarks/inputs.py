"""Images to time: real ones from PFDP_DATA where that is set, and synthetic ones otherwise."""

import os
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

import pfdp
from pfdp.cli.synthetic import SPOT, draw_throat
from pfdp.io.images.folders import image_paths

DATA = Path(os.environ["PFDP_DATA"]) if os.environ.get("PFDP_DATA") else None
#: The environment that a user's command would have.
PLAIN = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
BATCH = "64 of 224x224"
SIZES = {"224x224": (224, 224), "1024x1024": (1024, 1024), "12 MP": (3000, 4000)}


@cache
def photos():
    """271 throat photos at 256x256."""
    if DATA is None:
        return np.stack([draw_throat(seed % 2, seed) for seed in range(271)])
    return np.stack([pfdp.read_image(path, 256) for path in image_paths(DATA / "throat")])


def mouth(height, width, throat=True):
    """A frame of an open mouth whose throat is in view, or hidden. At its sides is more of the face."""
    if DATA is None:
        face = np.full((1024, 768, 3), (190, 140, 120), np.uint8)
        face[250:550, 200:560] = pfdp.resize(draw_throat(False, 0) if throat else face, (300, 360))
    else:
        face = pfdp.read_image(min((DATA / "mouths" / ("class1" if throat else "class4")).glob("*[35].jpg")))
    sides = max(round(768 * width / height) - 768, 0) // 2
    framed = np.pad(face[:768], [(0, 0), (sides, sides), (0, 0)], "reflect" if sides < 100 else "edge")
    grain = np.random.default_rng(0).normal(0, 2, (height, width, 1))
    return np.uint8((pfdp.resize(framed, (height, width)) + grain).clip(0, 255))


@cache
def greys():
    """64 grey images of 224x224: X-rays and throats in turn."""
    throats = np.stack(
        [np.asarray(Image.fromarray(photo).convert("L").resize((224, 224))) for photo in photos()[:256:4]]
    )
    if DATA is not None:
        throats[::2] = [pfdp.read_image(path, gray=True) for path in list(image_paths(DATA / "xray"))[::31][:32]]
    return throats


def grey(size):
    """One of `SIZES`, or a batch."""
    return greys()[..., None] if size == BATCH else mosaic(greys(), *SIZES[size])


@cache
def patches():
    if DATA is None:
        return [draw_throat(True, seed)[SPOT[0] : SPOT[2], SPOT[1] : SPOT[3]] for seed in range(5)]
    return [pfdp.read_image(path) for path in image_paths(DATA / "throat_patches")]


@cache
def pairs():
    """Five scenes, each with five other views: the scene's name, two grey images, and the true homography."""
    found = []
    for folder in sorted(path.parent for path in DATA.glob("pairs/*/1.png")):
        first = pfdp.read_image(folder / "1.png", gray=True)
        for number in range(2, 7):
            second = pfdp.read_image(folder / f"{number}.png", gray=True)
            found.append((folder.name, first, second, np.loadtxt(folder / f"{number}.txt")))
    return found


def write_films(folder, count):
    """Synthetic JPEGs that share their anatomy, as a hospital's do. Every tenth is a crop of the one before it."""
    anatomies = [pfdp.gaussian(pfdp.read_image(path, gray=True), 3) for path in image_paths(DATA / "xray")]
    random = np.random.default_rng(0)
    for number in range(count):
        if number % 10 < 9:
            one, other = random.choice(len(anatomies), 2)
            detail = sum(pfdp.gaussian(random.normal(0, 15 * sigma, (224, 224)), sigma) for sigma in (1, 3))
            film = np.uint8(((anatomies[one] + anatomies[other]) / 2 + detail).clip(0, 255))
        else:
            top, left = random.integers(64, size=2)
            film = pfdp.resize(film[top : top + 160, left : left + 160], 224)
        Image.fromarray(film).save(folder / f"{number}.jpg", quality=85)


def mosaic(tiles, height, width):
    down, across = -(-height // tiles.shape[1]), -(-width // tiles.shape[2])
    chosen = tiles[np.arange(down * across).reshape(down, across) % len(tiles)]
    return np.ascontiguousarray(np.vstack([np.hstack(row) for row in chosen])[:height, :width])
