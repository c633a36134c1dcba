"""Inputs that kernels get wrong: widths around a vector's edge, and every kind of stride."""

import subprocess
import sys
import textwrap

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage

widths = st.one_of(st.integers(1, 20), st.sampled_from([31, 32, 33, 63, 64, 65, 127, 128, 129, 140, 200]))
seeds = st.integers(0, 2**32 - 1)
workers = st.sampled_from([1, 2, 3, 7])


def _inside_larger(image, step):
    padded = np.full([side * step + 3 for side in image.shape[:2]] + list(image.shape[2:]), 77, image.dtype)
    view = padded[1:-2:step, 2:-1:step]
    view[...] = image
    return view


def _read_only(image):
    image = image.copy()
    image.flags.writeable = False
    return image


LAYOUTS = {
    "contiguous": np.ascontiguousarray,
    "read-only": _read_only,
    "fortran": np.asfortranarray,
    "crop": lambda image: _inside_larger(image, 1),
    "every other": lambda image: _inside_larger(image, 2),
    "every fifth": lambda image: _inside_larger(image, 5),
    "upside down": lambda image: image[::-1].copy()[::-1],
    "mirrored": lambda image: image[:, ::-1].copy()[:, ::-1],
    "last axis reversed": lambda image: image[..., ::-1].copy()[..., ::-1],
    "last axis cut": lambda image: np.concatenate([image, image[..., :1]], -1)[..., :-1],
    "planar": lambda image: np.moveaxis(np.moveaxis(image, -1, 0).copy(), 0, -1),
    "transposed": lambda image: image.swapaxes(0, 1).copy().swapaxes(0, 1),
}
layouts = st.sampled_from(list(LAYOUTS)).map(LAYOUTS.get)


def run_python(code, **options):
    """Run code in a new interpreter."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def blobs(shape, seed=0, sigma=2.5):
    """Blurred noise as uint8: synthetic texture with keypoints all over it."""
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), sigma, axes=(0, 1))
    return np.clip(128 + 170 * sigma * field, 0, 255).astype(np.uint8)
