"""The regions that touching range matches form."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from pfdp import arguments
from pfdp.array_types import Array, Box, ImageLike, Images, Pair
from pfdp.kernels import values
from pfdp.kernels.batch import Batch
from pfdp.kernels.match import checked_search
from pfdp.kernels.templates import Templates
from pfdp.runtime import isa

#: The core's `MatchedRegion`.
_RECORD = np.dtype([("template", "i4"), ("area", "i4"), ("box", "i4", 4), ("centre", "f8", 2)])
#: Finding regions takes about this many times as long as counting matches.
_COST_FACTOR = 4


class Region(NamedTuple):
    """Matching windows of one template that touch.

    Attributes
    ----------
    template : int
        The template's index.
    box : (int, int, int, int)
        Around the windows' pixels: (top, left, bottom, right), half open.
    area : int
        The number of windows. A template's areas add up to its count in `count_matches`.
    centre : (float, float)
        The mean of the windows' centres, as (x, y), with pixel centres at whole numbers.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> [region] = pfdp.match_regions(np.zeros((4, 6), np.uint8), pfdp.Templates([0], [9]))
    >>> region
    Region(template=0, box=(0, 0, 4, 6), area=15, centre=(2.5, 1.5))
    """

    template: int
    box: Box
    area: int
    centre: tuple[float, float]


class Regions(Sequence[Region]):
    """The regions of one image, as `match_regions` gives them.

    It is a sequence of `Region`. A photo can have thousands, so each field is also there as an array.

    Parameters
    ----------
    records : numpy.ndarray
        A structured array with the four fields.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> stripes = np.tile(np.uint8([0, 0, 99, 0, 0, 0]), (2, 1))
    >>> regions = pfdp.match_regions(stripes, pfdp.Templates([0], [9]))
    >>> regions[regions.area.argmax()].box
    (0, 3, 2, 6)
    """

    def __init__(self, records: Array) -> None:
        self._records = records

    @property
    def template(self) -> NDArray[np.int32]:
        """(N,): each region's template."""
        return self._records["template"]

    @property
    def box(self) -> NDArray[np.int32]:
        """(N, 4): each region's top, left, bottom and right."""
        return self._records["box"]

    @property
    def area(self) -> NDArray[np.int32]:
        """(N,): each region's number of windows."""
        return self._records["area"]

    @property
    def centre(self) -> NDArray[np.float64]:
        """(N, 2): each region's x and y."""
        return self._records["centre"]

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, index: int) -> Region: ...
    @overload
    def __getitem__(self, index: slice) -> Regions: ...
    def __getitem__(self, index: int | slice) -> Region | Regions:
        if isinstance(index, slice):
            return Regions(self._records[index])
        [region] = Regions(self._records[[index]])
        return region

    def __iter__(self) -> Iterator[Region]:
        fields = self.template.tolist(), self.box.tolist(), self.area.tolist(), self.centre.tolist()
        for template, box, area, centre in zip(*fields, strict=True):
            yield Region(template, tuple(box), area, tuple(centre))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Regions | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self)} regions>"


@overload
def match_regions(
    image: ImageLike,
    templates: Templates,
    window: Pair = 2,
    *,
    min_area: int = 1,
    roi: Sequence[int] | None = None,
    mask: Images | None = None,
    workers: int | None = None,
) -> Regions: ...
@overload
def match_regions(
    image: Sequence[ImageLike],
    templates: Templates,
    window: Pair = 2,
    *,
    min_area: int = 1,
    roi: Sequence[int] | None = None,
    mask: Images | None = None,
    workers: int | None = None,
) -> list[Regions]: ...
def match_regions(
    image: Images,
    templates: Templates,
    window: Pair = 2,
    *,
    min_area: int = 1,
    roi: Sequence[int] | None = None,
    mask: Images | None = None,
    workers: int | None = None,
) -> Regions | list[Regions]:
    """Find the regions where each template matches: the connected components of `match_map`.

    Two windows touch if their places differ by at most one pixel down and across.

    Parameters
    ----------
    image : array_like
        uint8 (H, W) or (H, W, C) with any strides, or a batch: a list of such images or an (N, H, W, C) array.
    templates : Templates
        Colour ranges, with as many channels as the image.
    window : int or (int, int), default 2
        The window's height and width, or one number for a square.
    min_area : int, default 1
        Leave out regions of fewer windows.
    roi : (int, int, int, int), optional
        Only windows wholly inside this box can match: (top, left, bottom, right), half open.
    mask : array_like, optional
        Only windows wholly inside this can match. It is (H, W) and non-zero inside.
        A batch may share one mask or have one for each image.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    Regions or list of Regions
        By template, and then by their first windows in reading order. A batch gives a list.

    Raises
    ------
    TypeError
        If the image is not uint8, or `templates` is not a `Templates`.
    ValueError
        As `count_matches` does, or if `min_area` is under 1.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> image = np.zeros((20, 20, 3), np.uint8)
    >>> image[2:5, 2:5] = image[10:12, 12:18] = (200, 40, 40)
    >>> red = pfdp.Templates(low=[150, 0, 0], high=[255, 80, 80])
    >>> for region in pfdp.match_regions(image, red):
    ...     print(region.box, region.area, region.centre)
    (2, 2, 5, 5) 4 (3.0, 3.0)
    (10, 12, 12, 18) 5 (14.5, 10.5)
    """
    batch = Batch(image)
    size, region, cost = checked_search(batch, templates, window, roi)
    for shape, _ in batch.kinds:
        values.require_addressable(shape)
    least = min(arguments.whole(min_area, "min_area", 1), 2 * values.MAX_PIXELS)
    options = (batch.masks(mask), region, templates.low, templates.high, size, least)
    found = batch.call(isa.core.match_regions, cost * _COST_FACTOR, workers, *options)
    results = []
    for start in range(0, len(found), len(templates)):
        results.append(Regions(np.frombuffer(b"".join(found[start : start + len(templates)]), _RECORD)))
    return results[0] if batch.single else results
