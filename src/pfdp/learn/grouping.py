"""Which cases must stay on one side of a fold: a patient's, and near-copies of one picture."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.learn.copies import near_copy_groups


class Grouping(NamedTuple):
    """Each is a number for every case."""

    patients: Array
    #: Shared by the cases that show the same picture.
    copies: Array
    #: Shared by the cases that either of those links, however indirectly.
    groups: Array


def group_cases(
    photos: Sequence[Sequence[Photo]], patients: Iterable[Hashable] | None, workers: int | None
) -> Grouping:
    """`photos` holds those of each case, which may be none. Without `patients`, each case is its own."""
    cases = np.arange(len(photos))
    owners = np.repeat(cases, [len(own) for own in photos])
    copies = -1 - cases  # numbers that the search never gives
    if len(owners):
        copies[owners] = near_copy_groups([photo for own in photos for photo in own], owners, workers=workers)
    numbers = cases if patients is None else _first_alike(patients)
    links = np.column_stack([np.tile(cases, 2), np.concatenate([numbers, _first_alike(copies.tolist())])])
    graph = sparse.coo_array((np.ones(len(links)), links.T), shape=(len(cases), len(cases)))
    _, groups = connected_components(graph, directed=False)
    return Grouping(numbers, copies, groups)


def _first_alike(names: Iterable[Hashable]) -> Array:
    """For each name, the place at which it first stands."""
    firsts: dict[Hashable, int] = {}
    return np.array([firsts.setdefault(name, place) for place, name in enumerate(names)], int)


def conflicting(copies: Array, labels: Sequence[str]) -> list[list[int]]:
    """The cases of each picture that has more than one label."""
    cases_by_picture: dict[int, list[int]] = {}
    for case, picture in enumerate(copies.tolist()):
        cases_by_picture.setdefault(picture, []).append(case)
    return [cases for cases in cases_by_picture.values() if len({labels[case] for case in cases}) > 1]


def conflict_in_words(copies: Iterable[Mapping[str, str]]) -> str:
    """From the "path" and the "label" of each copy."""
    return "copies with different labels: " + ", ".join(f"{copy['path']} ({copy['label']})" for copy in copies)
