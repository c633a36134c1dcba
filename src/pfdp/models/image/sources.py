"""Turns what a user gives to `screen` into one source for each image."""

import os
from collections.abc import Iterable

from pfdp.io.images.reading import Source, name_of


def is_one_case(sources: Iterable[object]) -> bool:
    """Whether that is known without going through them."""
    if not isinstance(sources, list | tuple) or len(sources) != 1:
        return False
    return not (isinstance(sources[0], str | os.PathLike) and os.path.isdir(sources[0]))


def can_be_read_again(source: Source) -> bool:
    """A pipe cannot, and trying would wait for ever."""
    path = name_of(source)
    return path is None or os.path.isfile(path)
