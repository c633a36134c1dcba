"""The options that say how to read a data set, where it could be read in more than one way."""

import os
from collections.abc import Mapping
from typing import Literal, TypedDict


class DataOptions(TypedDict, total=False):
    """`read_labelled` describes each. Fitting and evaluation pass them on."""

    group: str | None
    site: str | None
    path: str | None
    images: str | os.PathLike[str] | None
    encoding: str | None
    relabel: Mapping[str, str | None] | None
    splits: Literal["pool", "keep"] | None
