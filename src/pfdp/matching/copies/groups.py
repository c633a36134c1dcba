"""The groups of copies among many images, as users get them."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from pfdp.io.images.folders import image_paths
from pfdp.io.images.reading import Source, as_several
from pfdp.matching.copies.search import search
from pfdp.runtime import pool


@dataclass(frozen=True, kw_only=True, eq=False)
class Copies:
    """Two or more images that show the same picture. It has a length, and iterating gives its sources.

    Parameters
    ----------
    sources : list of images
        As they were given, and in that order. A folder's images are paths.
    indices : list of int
        Their places among all the images, with a folder's counted one by one.
    scores : list of float
        For each, how well its fine detail correlates with that of its closest copy: from 0.55, to 1 for equal pixels.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> image = np.random.default_rng(0).integers(0, 256, (50, 50), np.uint8)
    >>> [group] = pfdp.find_copies([image, image.copy()])
    >>> len(group), group.scores
    (2, [1.0, 1.0])
    """

    sources: list[Source]
    indices: list[int]
    scores: list[float]

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[Source]:
        return iter(self.sources)


class CopyGroups(list[Copies]):
    """The list that `find_copies` gives. It also says what was passed over.

    Parameters
    ----------
    groups : iterable of Copies
        In the order of their first images.
    unreadable : dict of int to str
        For the index of each image that could not be read, a message with its name and the cause.
    total : int
        The number of images, with those.

    Examples
    --------
    >>> import pfdp
    >>> groups = pfdp.find_copies(["missing.jpg"])
    >>> groups, groups.total, groups.unreadable
    ([], 1, {0: 'missing.jpg: no such file or directory'})
    """

    def __init__(self, groups: Iterable[Copies], unreadable: dict[int, str], total: int) -> None:
        super().__init__(groups)
        self.unreadable = unreadable
        self.total = total


def find_copies(
    sources: Source | Iterable[Source], *, progress: Callable[[], object] | None = None, workers: int | None = None
) -> CopyGroups:
    """Find the images that are crops, mirrors, turned, resized or recompressed copies of each other.

    Keypoints suggest pairs and align them, and a pair counts only if its fine detail then agrees all over.
    So images that share only an outline, a backdrop or their anatomy stay apart. Colour is not compared.

    Parameters
    ----------
    sources : folder, or iterable of images and folders
        Paths, bytes, binary files or uint8 arrays. A folder stands for all the images below it.
    progress : callable, optional
        It is called without arguments each time that an image has been read, which is most of the work.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    CopyGroups
        A list of `Copies`. An image with no copy is in none, and a copy of a copy joins the same group.
        An image that cannot be read is passed over, and listed in the result's ``unreadable``.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> noise = np.random.default_rng(0).normal(0, 400, (2, 200, 200))
    >>> first, second = (np.uint8(np.clip(128 + pfdp.gaussian(plane, 3), 0, 255)) for plane in noise)
    >>> mirrored_crop = first[20:, :20:-1]
    >>> [group.indices for group in pfdp.find_copies([first, second, mirrored_crop])]
    [[0, 2]]
    """
    images: list[Source] = []
    for source in as_several(sources):
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):
            images += image_paths(source)
        else:
            images.append(source)
    grouping = search(images, np.arange(len(images)), pool.thread_count(workers), progress)

    members: dict[int, list[int]] = {}
    for index, first in enumerate(grouping.groups().tolist()):
        members.setdefault(first, []).append(index)
    groups = [
        Copies(
            sources=[images[index] for index in indices],
            indices=indices,
            scores=[grouping.scores[index] for index in indices],
        )
        for indices in members.values()
        if len(indices) > 1
    ]
    return CopyGroups(groups, {index: str(error) for index, error in grouping.unreadable.items()}, len(images))
