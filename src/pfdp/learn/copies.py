"""Finds crops, mirrors and recompressed copies, so that they stay in one fold.

KAZE descriptors suggest pairs and align them. A pair is a copy only if its fine detail then agrees,
because different patients' X-rays share their anatomy too.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans

from pfdp.array_types import Array
from pfdp.io.images.reading import Source, read_photo
from pfdp.kernels.filters import gaussian
from pfdp.kernels.kaze import kaze
from pfdp.kernels.keypoints import Keypoints
from pfdp.runtime import pool

_SIDE, _POINTS, _SUSPECTS = 160, 120, 6
_LEAST_AGREEMENT = 0.5


class _View(NamedTuple):
    gray: Array
    points: Keypoints


def near_copy_groups(images: Sequence[Source], groups: Any = None, *, workers: int | None = None) -> Array:
    """A number for each image, shared by near-copies and by images with the same entry in `groups`."""
    threads, count = pool.thread_count(workers), len(images)
    views = [view for pair in pool.stream(_views, images, threads) for view in pair]  # each, then its mirror
    given = np.arange(count) if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
    pairs = [(a, b) for a, b in _suspects(views) if given[a // 2] != given[b // 2]]
    same = pool.stream(lambda pair: _same(views[pair[0]], views[pair[1]]), pairs, threads)
    links = [(a // 2, b // 2) for (a, b), yes in zip(pairs, same, strict=True) if yes]
    first: dict[Any, int] = {}
    for index in range(count):  # exact copies are linked even if they are too plain for keypoints
        links += [(index, first.setdefault(mark, index)) for mark in (given[index], views[2 * index].gray.tobytes())]
    graph = sparse.coo_array((np.ones(len(links)), np.transpose(links)), (count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def _views(image: Source) -> list[_View]:
    gray = read_photo(image, _SIDE, gray=True).pixels
    return [_View(one, kaze(one, max_keypoints=_POINTS, workers=1)) for one in (gray, gray[:, ::-1].copy())]


def _suspects(views: Sequence[_View]) -> list[tuple[int, int]]:
    """For each image, the views that hold the nearest neighbours of most of its descriptors.

    Neighbours are sought within clusters, so the cost grows far more slowly than the number of pairs.
    """
    vectors = np.concatenate([view.points.descriptors for view in views])
    owner = np.repeat(np.arange(len(views)), [len(view.points) for view in views])
    clusters, cluster = min(len(vectors) // 3000, 1000), np.zeros(len(vectors), int)
    if clusters > 1:
        sample = vectors[:: len(vectors) // (50 * clusters)]
        cluster = KMeans(clusters, init="random", n_init=1, max_iter=5, random_state=0).fit(sample).predict(vectors)
    votes = [np.zeros((2, 0), int)]
    for members in np.split(np.argsort(cluster, kind="stable"), np.cumsum(np.bincount(cluster))[:-1]):
        asking = members[owner[members] % 2 == 0]
        for part in np.array_split(asking, 1 + len(asking) // 500) if len(asking) else []:
            closeness = vectors[part] @ vectors[members].T
            closeness[owner[part, None] // 2 == owner[members] // 2] = -1
            for _ in range(2):  # the second neighbour joins sets of copies that are closer among themselves
                nearest = closeness.argmax(axis=1)
                votes.append(np.array([owner[part], owner[members[nearest]]]))
                closeness[np.arange(len(part)), nearest] = -1
    (askers, others), tally = np.unique(np.hstack(votes), axis=1, return_counts=True)
    order = np.lexsort((-tally, askers))
    rank = np.arange(len(order)) - np.searchsorted(askers, askers)
    kept = order[(rank < _SUSPECTS) & (tally[order] >= 3)]
    # A pair and its reverse are one question.
    found = {(min(a, b & ~1), max(a, b & ~1) + b % 2) for a, b in zip(askers[kept], others[kept], strict=True)}
    return sorted(found)


def _same(one: _View, other: _View) -> bool:
    closeness = one.points.descriptors @ other.points.descriptors.T
    nearest = closeness.argmax(axis=1)
    mutual = np.flatnonzero(closeness.argmax(axis=0)[nearest] == np.arange(len(nearest)))
    if len(mutual) < 8:
        return False
    ends = one.points.xy[mutual], other.points.xy[nearest[mutual]]
    move, inliers = cv2.estimateAffine2D(*ends, ransacReprojThreshold=2, maxIters=300)
    if move is None or inliers.sum() < 8:
        return False
    stretch = np.linalg.svd(move[:, :2], compute_uv=False)
    if stretch[0] > 4 or stretch[1] < 0.25 or stretch[0] > 2.5 * stretch[1]:
        return False
    if stretch.prod() > 1:  # compare at the coarser of the two scales
        one, other, move = other, one, cv2.invertAffineTransform(move)
    moved = cv2.warpAffine(one.gray, move, (_SIDE, _SIDE), borderMode=cv2.BORDER_REFLECT)
    inner = np.pad(np.ones((_SIDE - 12,) * 2, np.uint8), 6)
    overlap = np.logical_and(cv2.warpAffine(inner, move, (_SIDE, _SIDE)), inner)
    if overlap.mean() < 0.08:
        return False
    first, second = (_detail(image)[overlap] for image in (moved, other.gray))
    return bool(first @ second > _LEAST_AGREEMENT * np.linalg.norm(first) * np.linalg.norm(second))


def _detail(gray: Array) -> Array:
    """Fine detail, with strong edges held down so that a shared outline cannot carry the match."""
    return np.asarray(np.tanh(gaussian(gray, 0.8, workers=1) - gaussian(gray, 1.6, workers=1)))
