"""A synthetic scene, and the ways that devices save it."""

import io
import struct

import numpy as np
from PIL import Image

_y, _x = np.mgrid[0:1:96j, 0:1:128j]
SCENE = np.dstack([70 + 160 * _x, 60 + 120 * _y, 110 + 50 * np.sin(5 * _x + 3 * _y)]).astype(np.uint8)

# Linear RGB to XYZ under D50, as ICC profiles hold it.
SRGB = np.array([[0.43607, 0.38515, 0.14307], [0.22249, 0.71687, 0.06061], [0.01392, 0.09708, 0.71410]])
P3 = np.array([[0.51512, 0.29198, 0.15710], [0.24120, 0.69225, 0.06657], [-0.00105, 0.04189, 0.78407]])
ADOBE = np.array([[0.60974, 0.20528, 0.14919], [0.31111, 0.62567, 0.06322], [0.01947, 0.06087, 0.74457]])
_LEVELS = np.linspace(0, 1, 1024)


def light(values, gamma=None):
    srgb = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    return values**gamma if gamma else srgb


def in_space(matrix, gamma=None):
    linear = light(SCENE / 255) @ np.linalg.solve(matrix, SRGB).T
    return np.round(255 * np.interp(linear, light(_LEVELS, gamma), _LEVELS)).astype(np.uint8)


def _xyz(values):
    return b"XYZ \0\0\0\0" + np.round(np.multiply(values, 65536)).astype(">i4").tobytes()


def _profile(kind, space, tags):
    start, table, body = 132 + 12 * len(tags), b"", b""
    for name, content in tags.items():
        table += name + struct.pack(">II", start + len(body), len(content))
        body += content
    head = struct.pack(">I4xI4s4s4s12x4s28x", start + len(body), 0x02100000, kind, space, b"XYZ ", b"acsp")
    return (head + _xyz(SRGB.sum(1))[8:]).ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + body


def profile(matrix=None, gamma=None):
    """An ICC profile for RGB, or for grey without a matrix."""
    curve = b"curv\0\0\0\0\0\0\4\0" + np.round(light(_LEVELS, gamma) * 65535).astype(">u2").tobytes()
    if matrix is None:
        return _profile(b"mntr", b"GRAY", {b"kTRC": curve})
    tags = {name + b"XYZ": _xyz(column) for name, column in zip([b"r", b"g", b"b"], matrix.T, strict=True)}
    return _profile(b"mntr", b"RGB ", tags | dict.fromkeys([b"rTRC", b"gTRC", b"bTRC"], curve))


def ink_profile():
    """A press whose inks each remove one primary's light in proportion."""
    inks = np.mgrid[:2, :2, :2, :2].reshape(4, -1).T
    grid = ((1 - inks[:, :3]) * (1 - inks[:, 3:])) @ SRGB.T
    ramp = struct.pack(">HH", 0, 65535)
    table = b"mft2\0\0\0\0\4\3\2\0" + (np.eye(3) * 65536).astype(">i4").tobytes() + struct.pack(">HH", 2, 2)
    table += ramp * 4 + np.round(grid * 32768).astype(">u2").tobytes() + ramp * 3
    return _profile(b"prtr", b"CMYK", {b"A2B0": table})


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def assert_same_scene(found, expected=SCENE, error=1.5):
    assert (found.shape, found.dtype) == (expected.shape, np.uint8)
    assert np.abs(found.astype(int) - expected).mean() <= error
