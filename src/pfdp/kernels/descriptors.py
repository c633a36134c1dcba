"""Exact matching of descriptors."""

from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array, ImageLike
from pfdp.kernels import values
from pfdp.kernels.keypoints import Keypoints
from pfdp.runtime import isa, pool

type Descriptors = ImageLike | Keypoints

#: With more, the errors of rounding could add up to more than the core has room for.
_MAX_LENGTH = 2**16
#: Nanoseconds, roughly: for each value of each pair, and for each value that is read.
_PAIR_COST, _READ_COST = 0.01, 1


@overload
def match_descriptors(
    first: Descriptors,
    second: Descriptors,
    ratio: float | None = 0.8,
    mutual: bool = True,
    *,
    workers: int | None = None,
) -> NDArray[np.intp]: ...
@overload
def match_descriptors(
    first: Sequence[Descriptors],
    second: Descriptors | Sequence[Descriptors],
    ratio: float | None = 0.8,
    mutual: bool = True,
    *,
    workers: int | None = None,
) -> list[NDArray[np.intp]]: ...
@overload
def match_descriptors(
    first: Descriptors,
    second: Sequence[Descriptors],
    ratio: float | None = 0.8,
    mutual: bool = True,
    *,
    workers: int | None = None,
) -> list[NDArray[np.intp]]: ...
def match_descriptors(
    first: Descriptors | Sequence[Descriptors],
    second: Descriptors | Sequence[Descriptors],
    ratio: float | None = 0.8,
    mutual: bool = True,
    *,
    workers: int | None = None,
) -> NDArray[np.intp] | list[NDArray[np.intp]]:
    """Pair each descriptor with its nearest neighbour in another set, by Euclidean distance.

    The result is exact: it is what comparing every pair in double precision gives, with ties going to the lower index.
    Memory grows with the number of descriptors, not of pairs.

    Parameters
    ----------
    first, second : array_like or Keypoints
        (N, D) and (M, D) real numbers, or the `Keypoints` that hold them. Binary descriptors, such as ORB's, first
        need ``np.unpackbits(descriptors, axis=1)``. A batch is a list of sets on one side or on both.
    ratio : float or None, default 0.8
        Keep a pair only if its distance is under this share of the distance to the second nearest in `second`
        (Lowe 2004). None keeps them all.
    mutual : bool, default True
        Keep a pair only if each is the other's nearest.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    numpy.ndarray or list of numpy.ndarray
        int (K, 2): an index into `first` and one into `second`, in the order of `first`. A batch gives a list.

    Raises
    ------
    TypeError
        If a set does not hold real numbers.
    ValueError
        If a set is not (N, D) or holds NaN, the sets differ in D, or `ratio` is not above 0 and at most 1.

    Examples
    --------
    The last descriptor lies halfway between two others, so the ratio test drops it.

    >>> import numpy as np, pfdp
    >>> first = np.float32([[0, 1], [9, 0], [5, 5]])
    >>> second = np.float32([[10, 0], [0, 0]])
    >>> pfdp.match_descriptors(first, second).tolist()
    [[0, 1], [1, 0]]
    """
    given, single = arguments.paired(first, second)
    pairs = [(_checked(one), _checked(other)) for one, other in given]
    core_ratio = 0 if ratio is None else arguments.number(ratio, "ratio", values.MIN_POSITIVE, 1)
    cost = 1.0
    for one, other in pairs:
        if len(one) and len(other) and one.shape[1] != other.shape[1]:
            raise ValueError(f"the descriptors have {one.shape[1]} values in first, but {other.shape[1]} in second")
        cost = max(cost, _PAIR_COST * one.size * len(other) + _READ_COST * (one.size + other.size))
    firsts = [one for one, _ in pairs]
    seconds = [other for _, other in pairs]
    partners = [np.empty(len(one), np.int32) for one in firsts]
    pool.call(isa.core.match_descriptors, firsts, cost, workers, (seconds, core_ratio, bool(mutual), partners))
    results = [_index_pairs(found) for found in partners]
    return results[0] if single else results


def _checked(descriptors: object) -> Array:
    if isinstance(descriptors, Keypoints):
        descriptors = descriptors.descriptors
    array = np.asarray(descriptors)
    if array.dtype.kind not in "buif":
        raise TypeError(f"descriptors must be an array of real numbers or Keypoints, not {type(descriptors).__name__}")
    if array.ndim != 2 or (len(array) and not 1 <= array.shape[1] <= _MAX_LENGTH):
        raise ValueError(
            f"descriptors are (N, D) with D from 1 to {_MAX_LENGTH:,}, not {array.shape}; a batch is a list of sets"
        )
    array = values.readable(array)
    values.extremes(array, "a descriptor")
    return array


def _index_pairs(partners: Array) -> NDArray[np.intp]:
    [matched] = (partners >= 0).nonzero()
    pairs = np.empty((len(matched), 2), np.intp)
    pairs[:, 0] = matched
    pairs[:, 1] = partners[matched]
    return pairs
