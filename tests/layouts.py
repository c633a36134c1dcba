"""Data sets laid out on disk, for the tests of reading them."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

import pfdp


def touch(folder, *names):
    """Empty files, since listing a data set reads no image."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def photos(folder, *names):
    touch(folder, *names)
    for seed, name in enumerate(names):
        Image.fromarray(np.random.default_rng(seed).integers(0, 256, (64, 64, 3), np.uint8)).save(folder / name)


def drawings(folder, *names, level=255):
    touch(folder, *names)
    outline = np.zeros((64, 64), np.uint8)
    outline[13:45, 21:50] = level
    for name in names:
        Image.fromarray(outline).save(folder / name)


def table(folder, *lines, name="table.csv"):
    (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder / name


def names_in(data, folder):
    """Each image's path from the folder, alone or with its mask's."""

    def short(source):
        if isinstance(source, pfdp.Masked):
            return short(source.image), short(source.mask)
        return Path(os.path.relpath(source, folder)).as_posix()

    return [short(source) for source in data.images]
