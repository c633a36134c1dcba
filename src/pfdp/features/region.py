"""Steps that look at one region of a photo, wherever it lies and however large it is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, get_args

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.base import Features, Joined
from pfdp.features.masking import box_around, is_masked, painted_outside, usable_mask
from pfdp.features.segmentation.sites import SITES
from pfdp.features.segmentation.steps import SIDE, opencv
from pfdp.io.images import masks
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import read_photo
from pfdp.kernels.resize import resize

#: Whether a photo must have a mask, may have one, or must have none. Weights that were fitted on whole photos mean
#: nothing within a mask, nor the other way round.
type MaskRule = Literal["required", "allowed", "refused"]


@dataclass(frozen=True)
class InRegion(Features):
    """`steps` on the box around a photo's mask, stretched to fill the frame. Nothing outside the mask is seen.

    A photo without a mask is measured whole, unless there is a `site`, whose outline is then found.
    """

    kind: ClassVar = "in-region"
    steps: tuple[Features, ...]
    site: str | None = None
    masks: MaskRule = "allowed"
    zooms_to_mask: bool = False

    def __post_init__(self) -> None:
        if any(isinstance(step, InRegion) for step in self.steps):
            raise ValueError("a region is measured by plain steps")
        arguments.choice(self.masks, "masks", get_args(MaskRule.__value__))
        if self.site is not None:
            arguments.choice(self.site, "site", list(SITES))
            opencv()  # a missing extra is reported when a model is opened, not in the middle of a job

    @cached_property
    def _joined(self) -> Joined:
        return Joined(*self.steps)

    @cached_property
    def names(self) -> Sequence[str]:
        return self._joined.names

    def problem(self, photo: Photo) -> Unusable | None:
        if self.masks == "required" and photo.mask is None:
            return Unusable("it has no mask, and the model was fitted on masked images; give it one", "bad_mask")
        if self.masks == "refused" and is_masked(photo):
            advice = "screen it without the mask, or fit a model on masked images"
            return Unusable(f"it has a mask, and the model was fitted on whole images; {advice}", "bad_mask")
        return None

    def __call__(self, photo: Photo) -> Array:
        if problem := self.problem(photo):
            raise problem
        return self._joined(self.cut_out(photo))

    def cut_out(self, photo: Photo) -> Photo:
        """What the steps are given. Raises `Unusable`."""
        mask = usable_mask(self._outlined(photo))
        if mask is None:
            return photo
        top, left, bottom, right = box = box_around(mask)
        inside = mask[top:bottom, left:right]
        pixels = painted_outside(photo.pixels[top:bottom, left:right], inside)
        size = (mask.shape[0], mask.shape[1])
        stretched = masks.resized(inside, size, "pfdp")
        return Photo(resize(pixels, size, workers=1), size, stretched, box=box)

    def _outlined(self, photo: Photo) -> Photo:
        if photo.mask is not None or self.site is None:
            return photo
        outline = SITES[self.site].find_outline(read_photo(photo, SIDE))
        # The outline is no finer than the pixels that it was found in, and so needs their margin.
        return replace(photo, original=(SIDE, SIDE), mask=masks.resized(outline, photo.pixels.shape[:2], "pfdp"))

    def marks(self, photo: Photo, names: Collection[str]) -> dict[str, Array]:
        mask = self._outlined(photo).mask
        return {} if mask is None else {"the region measured": mask}

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> Features:
        return super().from_json(data | {"steps": tuple(data["steps"])}, size)
