"""Keeps near-copies in one fold."""

import os
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pfdp.array_types import Array
from pfdp.io.images.reading import Source
from pfdp.learn.inputs import image_list
from pfdp.matching.copies.search import search
from pfdp.runtime import pool


def near_copy_groups(
    images: Iterable[Source], groups: ArrayLike | None = None, *, workers: int | None = None
) -> NDArray[np.int32]:
    """Number images so that crops, mirrors and recompressed copies of one picture share a number.

    The search is that of `pfdp.find_copies`. Give the result to a splitter as its ``groups``, so that
    no picture is both fitted on and tested on.

    Parameters
    ----------
    images : iterable of images
        Paths, bytes, binary files or uint8 arrays. For a folder, give ``pfdp.read_labelled(folder).images``.
    groups : array_like, optional
        A name or number for each image, such as its patient. Images that share one also share their number.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray
        A number for each image, from 0 in the order of first appearance. Links are followed through:
        a copy of one of a patient's images joins all of them.

    Raises
    ------
    ValueError
        If `images` is a folder or a single image, or `groups` does not have one entry for each image.
    ImageError
        If an image cannot be read.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> from pfdp.learn import near_copy_groups
    >>> noise = np.random.default_rng(0).normal(0, 400, (2, 200, 200))
    >>> first, second = (np.uint8(np.clip(128 + pfdp.gaussian(plane, 3), 0, 255)) for plane in noise)
    >>> mirrored_crop = first[20:, :20:-1]
    >>> near_copy_groups([first, second, mirrored_crop]).tolist()
    [0, 1, 0]
    >>> near_copy_groups([first, second, mirrored_crop], groups=["Ann", "Bo", "Bo"]).tolist()
    [0, 0, 0]
    """
    if isinstance(images, str | os.PathLike) and os.path.isdir(images):
        raise ValueError(
            f"expected a list of images, not the folder {images}; pfdp.read_labelled(folder).images lists them"
        )
    sources = image_list(images)
    grouping = search(sources, _group_numbers(groups, len(sources)), pool.thread_count(workers))
    if grouping.unreadable:
        raise grouping.unreadable[min(grouping.unreadable)]
    return np.unique(grouping.groups(), return_inverse=True)[1].astype(np.int32)


def _group_numbers(groups: ArrayLike | None, count: int) -> Array:
    if groups is None:
        return np.arange(count)
    names = np.asarray(groups)
    if names.shape not in ((count,), (count, 1)):
        raise ValueError(f"groups must have one entry for each of the {count} images, not the shape {names.shape}")
    return np.unique(names.ravel(), return_inverse=True)[1]
