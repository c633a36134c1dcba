"""The erythema index of the conjunctiva, in a photo of an eye or in a cut-out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.base import Features
from pfdp.features.masking import check_mask
from pfdp.features.segmentation.eye import eye_regions
from pfdp.features.segmentation.steps import SIDE, opencv
from pfdp.io.images import masks
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import read_photo

#: What a model says of the form of image that it was not fitted on.
_OTHER_FORM = {
    "photo": "this is not a conjunctiva cut out on a plain ground, which the model was fitted on; "
    "cut it out, or fit a model on whole photos",
    "cut-out": "this is a cut-out, and the model was fitted on whole photos of eyes; "
    "give the whole photo, or fit a model on cut-outs",
}
FORMS = tuple(_OTHER_FORM)
#: In the file's own pixels. JPEG mixes the ground's colour right through a smaller cut-out, which then reads as pale.
_LEAST_CUT_OUT_PIXELS = 500


def form_of(photo: Photo) -> str:
    """Which of `FORMS` a prepared photo is."""
    return "cut-out" if photo.is_cut_out else "photo"


@dataclass(frozen=True)
class Erythema(Features):
    """The medians of log(red / green), which is the index, and of log(blue / green) and log(red).

    Haemoglobin absorbs green and not red, and their ratio cancels the exposure. The other two complete the colour.
    """

    kind: ClassVar = "erythema"
    takes_cut_outs = True
    #: Those that a model judges. Its limits on light and focus, and the look that it knows, hold for these alone.
    forms: Sequence[str] = FORMS

    def __post_init__(self) -> None:
        object.__setattr__(self, "forms", tuple(self.forms))  # a file holds a list, and a step must be hashable
        if not self.forms:
            raise ValueError("a model judges at least one form of image")
        for form in self.forms:
            arguments.choice(form, "a form of image", FORMS)
        opencv()  # a missing extra is reported when a model is opened, not in the middle of a job

    @cached_property
    def names(self) -> list[str]:
        return [f"{quality} of the conjunctiva" for quality in ("redness", "blueness", "lightness")]

    def problem(self, photo: Photo) -> Unusable | None:
        form = form_of(photo)
        return None if form in self.forms else Unusable(_OTHER_FORM[form], "no_subject")

    def __call__(self, photo: Photo) -> Array:
        red, green, blue = np.log(photo.pixels[_conjunctiva(photo)].T + 1.0)  # 0 has no logarithm
        return np.asarray(np.median([red - green, blue - green, red], axis=1), np.float32)

    def marks(self, photo: Photo, names: Collection[str]) -> dict[str, Array]:
        return {"conjunctiva": _conjunctiva(photo)}


def _conjunctiva(photo: Photo) -> Array:
    """The pixels to measure. Raises `Unusable`."""
    if photo.mask is None:
        found = eye_regions(read_photo(photo, SIDE))["conjunctiva"]
        return masks.resized(found, photo.pixels.shape[:2], "pfdp")
    check_mask(photo.mask)
    if not photo.is_cut_out:
        return photo.mask
    measured = photo.pixels.any(axis=2)  # a user's mask may take in some of the ground
    if measured.mean() * np.prod(photo.original) < _LEAST_CUT_OUT_PIXELS:
        raise Unusable("the cut-out conjunctiva has too few pixels to measure; give a larger copy", "too_small")
    return np.asarray(measured)
