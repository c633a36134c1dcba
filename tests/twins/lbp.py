"""Local binary patterns in exact arithmetic, one pixel at a time."""

import math
from fractions import Fraction

import numpy as np

PADS = {"mirror": "reflect", "reflect": "symmetric", "nearest": "edge", "constant": "constant"}


def excesses(image, points, radius, border="mirror"):
    """Each sample less its centre, as (points, H, W) fractions."""
    reach = math.ceil(radius) + 1
    padded = np.vectorize(Fraction, otypes=[object])(np.pad(image, reach, PADS[border]).astype(object))

    def shifted(row, col):
        return padded[reach + row :, reach + col :][: image.shape[0], : image.shape[1]]

    found = []
    for point in range(points):
        angle = 2 * math.pi * point / points
        row, down = divmod(Fraction(f"{-radius * math.sin(angle):.5f}"), 1)
        col, along = divmod(Fraction(f"{radius * math.cos(angle):.5f}"), 1)
        upper, lower = ((1 - along) * shifted(r, col) + along * shifted(r, col + 1) for r in (row, row + 1))
        found.append((1 - down) * upper + down * lower - shifted(0, 0))
    return np.array(found)


def value_of(bits):
    return sum(bit << place for place, bit in enumerate(bits))


def number(bits, method):
    points, ones = len(bits), sum(bits)
    if method == "default":
        return value_of(bits)
    if method == "ror":
        return min(value_of(bits[turn:] + bits[:turn]) for turn in range(points))
    changes = sum(bits[place] != bits[place - 1] for place in range(points))
    if method == "uniform":
        return ones if changes <= 2 else points + 1
    if changes > 2:
        return points * (points - 1) + 2
    if ones == points:
        return points * (points - 1) + 1
    if ones == 0:
        return 0
    rotation = ones - bits.index(0) if bits[0] else points - bits.index(1)
    return 1 + (ones - 1) * points + rotation


def codes(excess, method):
    return np.apply_along_axis(lambda bits: np.int64(number(bits.tolist(), method)), 0, (excess >= 0).astype(int))
