"""Checks what an estimator is given, and reads it without stopping at the first bad case."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pfdp.errors import ImageError, Unusable, bare
from pfdp.io.images.reading import Source
from pfdp.runtime import pool

#: Why one case cannot be used.
type Problem = ImageError | Unusable
_MOST_CHANNELS = 4


def image_list(images: Any) -> list[Source]:
    """One image is iterable too, by rows or by letters, and is refused."""
    if isinstance(images, str | bytes | os.PathLike) or _is_one_array(images):
        raise ValueError("expected a list of images; put a single one in a list")
    is_one_column = getattr(images, "shape", ())[1:] == (1,)  # of a table
    return list(np.ravel(images) if is_one_column else images)


def _is_one_array(images: Any) -> bool:
    if not isinstance(images, np.ndarray) or images.dtype.kind in "UO":
        return False
    return images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= _MOST_CHANNELS)


def attempts[T, R](read: Callable[[T], R], items: Sequence[T], workers: int | None) -> list[R | Problem]:
    """What `read` gives for each item, or the item's problem."""

    def attempt(item: T) -> R | Problem:
        try:
            return read(item)
        except (ImageError, Unusable) as error:
            return bare(error)

    return list(pool.stream(attempt, items, pool.thread_count(workers)))


def require_subjects(unseen: int, total: int, what: str, subject: str) -> None:
    """A finder that sees nothing in most photos would make a model that refuses them."""
    if 2 * unseen > total:
        raise ValueError(
            f"{unseen} of {total} {what} do not show {subject}; "
            "to fit on whole photos, give --no-finder, or finder=False in Python"
        )
