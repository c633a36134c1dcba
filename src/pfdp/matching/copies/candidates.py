"""Suggests pairs of images that may be copies: each descriptor votes for the image that holds its nearest neighbour.

Neighbours are sought within clusters of descriptors, so the cost grows far more slowly than the number of pairs.
"""

import math
from typing import NamedTuple

import numpy as np

from pfdp.array_types import Array
from pfdp.kernels.descriptors import match_descriptors
from pfdp.matching.copies.prints import KEYPOINTS, Prints, mirror_descriptors
from pfdp.runtime import isa, pool

#: A cluster has at least this many descriptors, on average.
_CLUSTER_SIZE = 1200
#: The clusters need only be rough, so they come from a sample and a few steps.
_SAMPLES_PER_CLUSTER = 30
_CLUSTERING_STEPS = 3
#: Descriptors that are given their clusters at once. It bounds the memory.
_AT_ONCE = 8192
#: The core reads owners in whole tiles, of at most this many.
_TILE = 32
#: An image is compared with the few that have the most of its votes. These were set by trial.
_CANDIDATES = 4
_LEAST_VOTES = 3


class Candidate(NamedTuple):
    """Two images, by their indices, of which the second may be a copy of the first or of its mirror."""

    first: int
    second: int
    mirrored: bool


class Index:
    """Every descriptor, in its cluster and in that of its mirror."""

    def __init__(self, prints: Prints, threads: int) -> None:
        self._threads = threads
        # A descriptor is known by its place here, from which its image follows.
        self._descriptors = prints.descriptors.reshape(len(prints.counts) * KEYPOINTS, -1)
        places = np.flatnonzero(np.arange(KEYPOINTS) < prints.counts[:, None]).astype(np.int32)
        centres = self._centres(places)
        self._members = self._clustered(places, centres)
        self._mirrored_members = self._clustered(places, centres, mirrored=True)

    def candidates(self, voting: Array, groups: Array) -> list[Candidate]:
        """For each image that is `voting`, the likeliest copies of it outside its group. The likeliest come first."""
        images = len(groups)

        def votes_in(cluster: int) -> Array:
            """A pair is one question, whichever of the two asks it. Here it is one number."""
            voters, views = self._votes(cluster, voting, groups)
            others, mirrored = np.divmod(views.astype(np.int64), 2)
            return np.asarray(2 * (np.minimum(voters, others) * images + np.maximum(voters, others)) + mirrored)

        ballots = np.concatenate(list(pool.stream(votes_in, range(len(self._members)), self._threads)))
        pairs, votes = np.unique(ballots, return_counts=True)
        pairs, votes = pairs[votes >= _LEAST_VOTES], votes[votes >= _LEAST_VOTES]
        pairs = pairs[np.argsort(-votes, kind="stable")]
        firsts, seconds = np.divmod(pairs // 2, images)

        wanted = np.where(voting, _CANDIDATES, 0).tolist()
        found = []
        for first, second, mirrored in zip(firsts.tolist(), seconds.tolist(), (pairs % 2 == 1).tolist(), strict=True):
            if wanted[first] > 0 or wanted[second] > 0:
                found.append(Candidate(first, second, mirrored))
            wanted[first] -= 1
            wanted[second] -= 1
        return found

    def _votes(self, cluster: int, voting: Array, groups: Array) -> tuple[Array, Array]:
        """The image of each vote, and the view that it is for: image `n` is `2 * n`, and its mirror `2 * n + 1`."""
        plain, mirrored = self._members[cluster], self._mirrored_members[cluster]
        queries = plain[voting[plain // KEYPOINTS]]
        voters = queries // KEYPOINTS
        if len(queries) == 0:
            return voters, voters
        views = np.concatenate([2 * (plain // KEYPOINTS), 2 * (mirrored // KEYPOINTS) + 1])
        others = np.concatenate([self._descriptors[plain], mirror_descriptors(self._descriptors[mirrored])])
        nearest = np.empty(len(queries), np.int32)
        own, theirs = (np.pad(groups[images], (0, _TILE)).astype(np.int32) for images in (voters, views // 2))
        isa.core.nearest_strangers(self._descriptors[queries], others, own, theirs, nearest)
        return voters[nearest >= 0], views[nearest[nearest >= 0]]

    def _centres(self, places: Array) -> Array:
        """By k-means, in whole numbers. At the square root of the descriptors, both steps cost alike."""
        count = min(len(places) // _CLUSTER_SIZE, math.isqrt(len(places)))
        if count < 2:
            return self._descriptors[:1]
        sample = places[np.linspace(0, len(places) - 1, _SAMPLES_PER_CLUSTER * count).astype(int)]
        centres: Array = self._descriptors[sample[::_SAMPLES_PER_CLUSTER]]
        for _ in range(_CLUSTERING_STEPS):
            for cluster, members in enumerate(self._clustered(sample, centres)):
                if len(members):
                    centres[cluster] = self._descriptors[members].sum(axis=0) // len(members)
        return centres

    def _clustered(self, places: Array, centres: Array, mirrored: bool = False) -> list[Array]:
        """For each centre, the places of the descriptors that are nearest to it."""
        clusters = np.zeros(len(places), np.uint16)

        def assign(start: int) -> None:
            part = self._descriptors[places[start : start + _AT_ONCE]]
            pairs = match_descriptors(mirror_descriptors(part) if mirrored else part, centres, None, False, workers=1)
            clusters[start : start + _AT_ONCE] = pairs[:, 1]

        list(pool.stream(assign, range(0, len(places), _AT_ONCE), self._threads))
        ends = np.cumsum(np.bincount(clusters, minlength=len(centres)))
        return np.split(places[np.argsort(clusters, kind="stable")], ends[:-1])
