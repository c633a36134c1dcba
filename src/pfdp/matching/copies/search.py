"""Joins images into groups of copies."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import ImageError
from pfdp.io.images.reading import Source
from pfdp.matching.copies.candidates import Candidate, Index
from pfdp.matching.copies.likeness import likeness
from pfdp.matching.copies.prints import Prints
from pfdp.runtime import pool

#: Copies that are close among themselves get all of each other's votes. So a group that has grown votes again,
#: for images outside it. Each round at least halves the number of groups that belong together.
_MOST_ROUNDS = 10


class Grouping:
    """Images that are known to belong together, and what else the search has found out about each."""

    def __init__(self, given: Array) -> None:
        """Images with the same number in `given` start in one group."""
        _, firsts, numbers = np.unique(given, return_index=True, return_inverse=True)
        self._leaders: list[int] = firsts[numbers].tolist()
        #: Each image's likeness to its closest copy, or 0.
        self.scores = [0.0] * len(given)
        self.unreadable: dict[int, ImageError] = {}

    def groups(self) -> Array:
        """For each image, the first of its group."""
        return np.array([self._first_of(index) for index in range(len(self._leaders))], np.intp)

    def join(self, one: int, other: int, score: float) -> None:
        earlier, later = sorted([self._first_of(one), self._first_of(other)])
        self._leaders[later] = earlier
        for index in one, other:
            self.scores[index] = max(self.scores[index], score)

    def _first_of(self, index: int) -> int:
        while self._leaders[index] != index:
            self._leaders[index] = self._leaders[self._leaders[index]]
            index = self._leaders[index]
        return index


def search(
    sources: Sequence[Source], given: Array, threads: int, progress: Callable[[], object] | None = None
) -> Grouping:
    """`progress` is called once for each image that has been read."""
    grouping = Grouping(given)
    if not sources:
        return grouping
    prints = _read(sources, grouping, threads, progress)
    index = Index(prints, threads)

    def score(pair: Candidate) -> float:
        return likeness(prints.view(pair.first), prints.view(pair.second, pair.mirrored))

    asked: set[Candidate] = set()
    voting = np.ones(len(sources), bool)
    for _ in range(_MOST_ROUNDS):
        candidates = [pair for pair in index.candidates(voting, grouping.groups()) if pair not in asked]
        asked.update(candidates)
        joined = []
        for pair, found in zip(candidates, pool.stream(score, candidates, threads), strict=True):
            if found:
                grouping.join(pair.first, pair.second, found)
                joined.append(pair.first)
        if not joined:
            break
        groups = grouping.groups()
        voting = np.isin(groups, groups[joined])
    return grouping


def _read(sources: Sequence[Source], grouping: Grouping, threads: int, progress: Callable[[], object] | None) -> Prints:
    """Equal prints are joined here, since some are too plain to have keypoints."""
    prints = Prints(len(sources))

    def digest_of(index: int) -> bytes | ImageError:
        try:
            prints.add(index, sources[index])
        except ImageError as error:
            return ImageError(str(error))  # without its traceback, which holds the file's bytes
        return hashlib.sha256(prints.squares[index].data).digest()

    first_with: dict[bytes, int] = {}
    for index, digest in enumerate(pool.stream(digest_of, range(len(sources)), threads)):
        if isinstance(digest, ImageError):
            grouping.unreadable[index] = digest
        elif first_with.setdefault(digest, index) != index:
            grouping.join(first_with[digest], index, 1.0)
            prints.counts[index] = 0  # the first one stands for both
        if progress:
            progress()
    return prints
