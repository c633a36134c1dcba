"""The options that say how to read a data set, where it could be read in more than one way."""

import os
from collections.abc import Mapping
from typing import Literal, TypedDict

type Splits = Literal["pool", "keep"]


class ListingOptions(TypedDict, total=False):
    """Those that find a table's images. Screening needs no others."""

    path: str | None
    images: str | os.PathLike[str] | None
    encoding: str | None


class DataOptions(ListingOptions, total=False):
    """`read_labelled` describes each. Fitting and evaluation pass them on."""

    group: str | None
    site: str | None
    relabel: Mapping[str, str | None] | None
    splits: Splits | None
