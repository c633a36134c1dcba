"""Finds crops, mirrors and recompressed copies, so that they stay in one fold.

KAZE descriptors suggest pairs and align them. A pair is a copy only if its fine detail then agrees,
because different patients' X-rays share their anatomy too. A constant with no other reason was set by trial.
"""

import os
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from pfdp.array_types import Array
from pfdp.io.images.reading import Source, read_photo
from pfdp.kernels.filters import gaussian
from pfdp.kernels.kaze import kaze
from pfdp.kernels.keypoints import Keypoints
from pfdp.learn.inputs import image_list
from pfdp.runtime import pool

#: Images are compared as grey squares of this side, by this many keypoints.
_SIDE = 160
_KEYPOINTS = 120

#: Neighbours are sought within clusters of descriptors, so the cost grows far more slowly than the number of pairs.
_CLUSTER_SIZE = 3000
_MOST_CLUSTERS = 1000
#: The clusters need only be rough, so they come from a sample and a few steps.
_SAMPLES_PER_CLUSTER = 50
_CLUSTERING_STEPS = 5
#: Descriptors that seek their neighbours at once. It bounds the memory.
_QUERIES_AT_ONCE = 500
#: Each votes for its two nearest. The second joins sets of copies that are closer among themselves.
_NEIGHBOURS = 2
#: An image is compared with the views that have the most of its votes.
_CANDIDATES = 6
_LEAST_VOTES = 3

#: An alignment needs this many matches, each within this many pixels of it.
_LEAST_MATCHES = 8
_MATCH_TOLERANCE = 2
_RANSAC_TRIALS = 300
#: It may enlarge or shrink by this much, and stretch one way this much more than the other.
_MOST_ZOOM = 4
_MOST_DISTORTION = 2.5

#: Pixels at the border, where blurs and warps make values up, are not compared.
_MARGIN = 6
_INTERIOR = np.pad(np.ones((_SIDE - 2 * _MARGIN, _SIDE - 2 * _MARGIN), np.uint8), _MARGIN)
#: Copies overlap in this share of the square, and their detail between two blurs has this correlation.
_LEAST_OVERLAP = 0.08
_FINE_SIGMA = 0.8
_COARSE_SIGMA = 1.6
_LEAST_CORRELATION = 0.5


class _View(NamedTuple):
    """An image, as it is or mirrored."""

    gray: Array
    points: Keypoints


class _Candidate(NamedTuple):
    """Two images, by their indices, of which the second may be a copy of the first or of its mirror."""

    first: int
    second: int
    mirrored: bool


def near_copy_groups(
    images: Iterable[Source], groups: ArrayLike | None = None, *, workers: int | None = None
) -> NDArray[np.int32]:
    """Number images so that crops, mirrors and recompressed copies of one picture share a number.

    Give the result to a splitter as its ``groups``, so that no picture is both fitted on and tested on.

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
    given = _group_numbers(groups, len(sources))
    threads = pool.thread_count(workers)
    if not sources:
        return np.zeros(0, np.int32)

    views = list(pool.stream(_both_views, sources, threads))
    links = _links_between_equals(given.tolist())
    # Exact copies are linked even if they are too plain for keypoints.
    links += _links_between_equals(plain.gray.tobytes() for plain, _ in views)

    def is_copy(candidate: _Candidate) -> bool:
        return _is_copy(views[candidate.first][0], views[candidate.second][candidate.mirrored])

    # pfdp's pool spreads the work. BLAS and OpenMP would take every core, and their sums vary with the threads.
    with threadpool_limits(1):
        candidates = [pair for pair in _candidates(views, threads) if given[pair.first] != given[pair.second]]
        for pair, confirmed in zip(candidates, pool.stream(is_copy, candidates, threads), strict=True):
            if confirmed:
                links.append((pair.first, pair.second))

    graph = sparse.coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(sources), len(sources)))
    _, numbers = connected_components(graph, directed=False)
    return np.asarray(numbers)


def _group_numbers(groups: ArrayLike | None, count: int) -> Array:
    if groups is None:
        return np.arange(count)
    names = np.asarray(groups)
    if names.shape not in ((count,), (count, 1)):
        raise ValueError(f"groups must have one entry for each of the {count} images, not the shape {names.shape}")
    return np.unique(names.ravel(), return_inverse=True)[1]


def _links_between_equals(keys: Iterable[Hashable]) -> list[tuple[int, int]]:
    """Each index, with the first index that has the same key."""
    first_with: dict[Hashable, int] = {}
    return [(index, first_with.setdefault(key, index)) for index, key in enumerate(keys)]


def _both_views(image: Source) -> list[_View]:
    """The image, and then its mirror."""
    plain = read_photo(image, _SIDE, gray=True).pixels
    mirror = plain[:, ::-1].copy()
    return [_View(gray, kaze(gray, max_keypoints=_KEYPOINTS, workers=1)) for gray in (plain, mirror)]


def _candidates(views: Sequence[Sequence[_View]], threads: int) -> list[_Candidate]:
    """For each image, the views that hold the nearest neighbours of most of its descriptors."""
    keypoints = [view.points for pair in views for view in pair]
    descriptors = np.concatenate([points.descriptors for points in keypoints])
    view_of = np.repeat(np.arange(len(keypoints)), [len(points) for points in keypoints])
    (voters, chosen), votes = np.unique(_votes(descriptors, view_of, threads), axis=1, return_counts=True)

    order = np.lexsort((-votes, voters))  # by voter, and then with the most votes first
    rank = np.arange(len(order)) - np.searchsorted(voters, voters)
    kept = order[(rank < _CANDIDATES) & (votes[order] >= _LEAST_VOTES)]
    found = set()
    for image, view in zip(voters[kept].tolist(), chosen[kept].tolist(), strict=True):
        other, mirrored = divmod(view, 2)
        # A pair and its reverse are one question.
        found.add(_Candidate(min(image, other), max(image, other), bool(mirrored)))
    return sorted(found)


def _votes(descriptors: Array, view_of: Array, threads: int) -> Array:
    """(2, votes): the image of an unmirrored descriptor, and the view that holds a neighbour of it.

    Image `n` has view `2 * n`, and its mirror has view `2 * n + 1`.
    """
    image_of, is_mirrored = np.divmod(view_of, 2)

    def votes_within(cluster: Array) -> list[Array]:
        voters = cluster[is_mirrored[cluster] == 0]
        if len(voters) == 0:
            return []
        votes = []
        for queries in np.array_split(voters, 1 + len(voters) // _QUERIES_AT_ONCE):
            # Descriptors have a length of 1, so -1 is the least similarity, and rules a neighbour out.
            similarity = descriptors[queries] @ descriptors[cluster].T
            similarity[image_of[queries, None] == image_of[cluster]] = -1
            for _ in range(_NEIGHBOURS):
                nearest = similarity.argmax(axis=1)
                votes.append(np.array([image_of[queries], view_of[cluster[nearest]]]))
                similarity[np.arange(len(queries)), nearest] = -1
        return votes

    found = [np.zeros((2, 0), int)]
    for votes in pool.stream(votes_within, _clusters(descriptors, threads), threads):
        found += votes
    return np.hstack(found)


def _clusters(descriptors: Array, threads: int) -> list[Array]:
    """The indices of each cluster's descriptors."""
    count = min(len(descriptors) // _CLUSTER_SIZE, _MOST_CLUSTERS)
    if count < 2:
        return [np.arange(len(descriptors))]
    stride = len(descriptors) // (_SAMPLES_PER_CLUSTER * count)
    k_means = KMeans(count, init="random", n_init=1, max_iter=_CLUSTERING_STEPS, random_state=0)
    k_means.fit(descriptors[::stride])
    with threadpool_limits(threads, "openmp"):  # each descriptor's label is found alone, so threads change none
        labels = k_means.predict(descriptors)
    ends = np.cumsum(np.bincount(labels))
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def _is_copy(first: _View, second: _View) -> bool:
    affine = _alignment(first.points, second.points)
    if affine is None:
        return False
    most_scale, least_scale = np.linalg.svd(affine[:, :2], compute_uv=False)
    if most_scale > _MOST_ZOOM or least_scale < 1 / _MOST_ZOOM or most_scale > _MOST_DISTORTION * least_scale:
        return False
    if most_scale * least_scale > 1:  # compare at the coarser of the two scales
        return _detail_agrees(second.gray, first.gray, cv2.invertAffineTransform(affine))
    return _detail_agrees(first.gray, second.gray, affine)


def _alignment(first: Keypoints, second: Keypoints) -> Array | None:
    """The affine map (2, 3) from the first image to the second, if enough mutual nearest neighbours agree on one."""
    similarity = first.descriptors @ second.descriptors.T
    forward = similarity.argmax(axis=1)
    backward = similarity.argmax(axis=0)
    mutual = np.flatnonzero(backward[forward] == np.arange(len(forward)))
    if len(mutual) < _LEAST_MATCHES:
        return None
    affine, inliers = cv2.estimateAffine2D(
        first.xy[mutual], second.xy[forward[mutual]], ransacReprojThreshold=_MATCH_TOLERANCE, maxIters=_RANSAC_TRIALS
    )
    if affine is None or inliers.sum() < _LEAST_MATCHES:
        return None
    return np.asarray(affine)


def _detail_agrees(source: Array, target: Array, affine: Array) -> bool:
    """Whether `source`, once `affine` has moved it, has the fine detail of `target`."""
    overlap = np.logical_and(cv2.warpAffine(_INTERIOR, affine, (_SIDE, _SIDE)), _INTERIOR)
    if overlap.mean() < _LEAST_OVERLAP:
        return False
    moved = cv2.warpAffine(source, affine, (_SIDE, _SIDE), borderMode=cv2.BORDER_REFLECT)
    first = _detail(moved)[overlap]
    second = _detail(target)[overlap]
    return bool(first @ second > _LEAST_CORRELATION * np.linalg.norm(first) * np.linalg.norm(second))


def _detail(gray: Array) -> Array:
    """Fine detail, with strong edges held down so that a shared outline cannot carry the match."""
    band = gaussian(gray, _FINE_SIGMA, workers=1) - gaussian(gray, _COARSE_SIGMA, workers=1)
    return np.asarray(np.tanh(band))
