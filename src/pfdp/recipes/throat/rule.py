"""The PFDP paper's own rule, which needs patches of exudate and no fitting."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array, Images, Pair
from pfdp.features.counts import MatchCounts, Probe
from pfdp.io.images.folders import image_paths
from pfdp.io.images.reading import read_image
from pfdp.kernels.templates import Templates
from pfdp.models.image.decisions import Rules
from pfdp.models.image.model import Model

SIZE = (256, 256)
REGION = (20, 20, 160, 160)
CLASSES = ("normal", "pharyngitis")


def read_patches(folder: str | os.PathLike[str]) -> dict[str, Array]:
    """The images below a folder, named by their paths from it, less the extension where that is unique."""
    paths = [Path(path) for path in image_paths(folder)]
    if not paths:
        raise ValueError(f"there are no patch images in {folder}")
    names = [path.relative_to(folder) if path != Path(folder) else Path(path.name) for path in paths]
    if len({name.with_suffix("") for name in names}) == len(names):
        names = [name.with_suffix("") for name in names]
    return {name.as_posix(): read_image(path) for name, path in zip(names, paths, strict=True)}


def paper_rule(
    patches: str | os.PathLike[str] | Images | Templates,
    *,
    window: Pair = 2,
    roi: Sequence[int] = REGION,
    chosen: Sequence[str | int] | None = None,
    min_count: int | Sequence[int] = 1,
    at_least: int = 1,
) -> Model:
    """The paper's rule: at 256x256, positive if any template matches a window in the region.

    `patches` is a folder of exudate patches, the patches as arrays, or ready templates. Templates are
    named after their files, or else from "1" up, and `chosen` keeps those it names. A template counts
    once it has `min_count` matches (one number, or one for each), and `at_least` templates must count.
    """
    names = None
    if isinstance(patches, str | os.PathLike):
        found = read_patches(patches)
        names, patches = list(found), list(found.values())
    templates = patches if isinstance(patches, Templates) else Templates.from_patches(patches)
    names = names or [str(number + 1) for number in range(len(templates))]
    where = arguments.pair(window, "window"), [arguments.box(roi, "the region")]
    probes = {
        name: Probe(name, low.tolist(), high.tolist(), *where)
        for name, low, high in zip(names, templates.low, templates.high, strict=True)
    }
    kept = names if chosen is None else list(dict.fromkeys(map(str, chosen)))
    for name in kept:
        if name not in probes:
            raise ValueError(f"there is no template {name!r}; the names are {', '.join(names)}")
    features = MatchCounts([probes[name] for name in kept], SIZE, list(templates.circular.items()))
    minimum = np.full(len(kept), min_count) if np.ndim(min_count) == 0 else np.asarray(min_count)
    return Model(SIZE, features, Rules(minimum.tolist(), at_least), CLASSES, {"recipe": "throat, as published"})
