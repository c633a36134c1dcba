"""What differs between the two sites of pallor, the eye and the tongue."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pfdp.array_types import Array
from pfdp.features.segmentation.eye import eye_regions
from pfdp.features.segmentation.tongue import tongue_outline, tongue_regions, tongue_zones
from pfdp.io.images.photo import Photo

type SiteName = Literal["eye", "tongue"]


@dataclass(frozen=True, kw_only=True)
class Site:
    #: All of the subject, as one mask.
    find_outline: Callable[[Photo], Array]
    #: The paper's regions, and the two of them that it measures.
    find_regions: Callable[[Photo], dict[str, Array]]
    regions: tuple[str, str]
    #: pfdp's own zones, those of them that it measures, and the percentiles that it takes in each.
    find_zones: Callable[[Photo], dict[str, Array]]
    zones: tuple[str, ...]
    percentiles: tuple[int, ...]


def _eye_outline(photo: Photo) -> Array:
    return np.asarray(np.any(list(eye_regions(photo).values()), axis=0))


SITES = {
    "eye": Site(
        find_outline=_eye_outline,
        find_regions=eye_regions,
        regions=("conjunctiva", "sclera"),
        find_zones=eye_regions,
        zones=("conjunctiva",),
        percentiles=(50,),  # sets of eyes are small, and more values than these only fit their noise
    ),
    "tongue": Site(
        find_outline=tongue_outline,
        find_regions=tongue_regions,
        regions=("inner tongue", "outer tongue"),
        find_zones=tongue_zones,
        zones=("tongue", "root", "middle", "tip", "sides"),
        percentiles=(5, 25, 50, 75, 95),
    ),
}
