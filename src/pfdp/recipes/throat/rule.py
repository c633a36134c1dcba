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

#: The paper's size and region.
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
    """Build the paper's rule: at 256x256, a photo is positive if any template matches a window in a region.

    The rule is here as published. It flags nearly every real photo, so screen with ``load_model("throat")``.

    Parameters
    ----------
    patches : path, images or Templates
        A folder of exudate patches, the patches as uint8 arrays, or ready templates. Templates are named after their
        files, or else from "1" up.
    window : int or (int, int), default 2
        The height and width of the pixels that must all lie in a template's ranges.
    roi : (int, int, int, int), default (20, 20, 160, 160)
        The region: (top, left, bottom, right), half open.
    chosen : sequence, optional
        The names of the templates to keep. By default, all.
    min_count : int or sequence of int, default 1
        The matches from which a template counts: one number, or one for each.
    at_least : int, default 1
        The templates that must count.

    Returns
    -------
    Model
        With the classes "normal" and "pharyngitis", a score of 0 or 1, and no checks.

    Raises
    ------
    ValueError
        If there are no patches, a chosen name is unknown, or the window does not fit the region.

    References
    ----------
    "A novel approach to classify pharyngitis using potential features based on doctor's perspective".

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> white = np.full((13, 13, 3), 230, np.uint8)
    >>> photo = np.full((256, 256, 3), (180, 80, 80), np.uint8)
    >>> photo[50:53, 50:53] = 230
    >>> [result] = pfdp.paper_rule([white]).screen(photo)
    >>> result.label, result.counts
    ('pharyngitis', {'1': 4})
    """
    names, templates = _named_templates(patches)
    sides = arguments.pair(window, "window")
    region = arguments.box(roi, "the region")
    probes = {
        name: Probe(name, low.tolist(), high.tolist(), sides, [region])
        for name, low, high in zip(names, templates.low, templates.high, strict=True)
    }
    kept = names if chosen is None else list(dict.fromkeys(map(str, chosen)))
    for name in kept:
        if name not in probes:
            raise ValueError(f"there is no template {name!r}; the names are {', '.join(names)}")
    features = MatchCounts([probes[name] for name in kept], SIZE, list(templates.circular.items()))
    minimum = np.full(len(kept), min_count) if np.ndim(min_count) == 0 else np.asarray(min_count)
    return Model(
        size=SIZE,
        features=features,
        decision=Rules(minimum.tolist(), at_least),
        classes=CLASSES,
        about={"recipe": "throat, as published"},
    )


def _named_templates(patches: str | os.PathLike[str] | Images | Templates) -> tuple[list[str], Templates]:
    if isinstance(patches, str | os.PathLike):
        found = read_patches(patches)
        return list(found), Templates.from_patches(list(found.values()))
    templates = patches if isinstance(patches, Templates) else Templates.from_patches(patches)
    return [str(number) for number in range(1, len(templates) + 1)], templates
