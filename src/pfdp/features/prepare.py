"""The one step from a source to the pixels that a model sees, in fitting, evaluation, screening and reports."""

from dataclasses import dataclass
from functools import cached_property

from pfdp import arguments
from pfdp.features.finder.finder import Finder
from pfdp.features.masking import zoomed_to_mask
from pfdp.features.segmentation.cut_outs import laid_on_black
from pfdp.io.images.depth import checked_depth
from pfdp.io.images.frame import Frame
from pfdp.io.images.photo import Photo, Sighting
from pfdp.io.images.reading import Masked, Source, read_as
from pfdp.io.images.render import RESAMPLERS, Rendering, Resampler


@dataclass(frozen=True, kw_only=True)
class Preparation:
    size: tuple[int, int]
    #: With one, the subject is found, turned upright and cut out.
    finder: Finder | None = None
    gray: bool = False
    #: Whether a conjunctiva on a plain ground gets a mask, and a black ground.
    takes_cut_outs: bool = False
    #: Whether a masked photo is cut down to its region at full size, so that a small one keeps its detail.
    zooms_to_mask: bool = False
    resampler: Resampler = "pfdp"
    #: As in `read_image`.
    depth: int | None = None

    def __post_init__(self) -> None:
        arguments.choice(self.resampler, "the resampler", RESAMPLERS)
        checked_depth(self.depth)
        if self.finder and self.gray:
            raise ValueError("a finder needs a model that sees colour")

    def __call__(self, source: Source) -> Photo:
        """Raises `ImageError`. A photo in which the finder sees nothing comes whole, and says so."""
        if self.finder and isinstance(source, Frame):
            return self.finder.cut_out(self.for_core(source), self.size)
        photo = self.read(source)
        if self.zooms_to_mask:
            photo = zoomed_to_mask(photo, self.size)
        if self.takes_cut_outs:
            photo = laid_on_black(photo)
        if self.finder and photo.sighting is Sighting.NOT_SOUGHT:
            return self.finder.cut_out(photo, self.size)
        return photo

    def read(self, source: Source) -> Photo:
        """As much of the step as needs the file: all of it, unless a search or a zoom is still to come."""
        if self.zooms_to_mask and isinstance(source, Masked):
            return read_as(source, Rendering(depth=self.depth))
        searched = isinstance(source, Photo) and source.sighting is not Sighting.NOT_SOUGHT
        return read_as(source, self._for_search if self.finder and not searched else self._at_size)

    def for_core(self, source: Source) -> Photo | Photo[Frame]:
        """`read`, but a camera's frame that is to be searched stays as it is, for the core to convert what it needs."""
        if self.finder and isinstance(source, Frame):
            return Photo(source, source.size)
        return self.read(source)

    @cached_property
    def _for_search(self) -> Rendering:
        return Rendering(for_search=True, depth=self.depth)

    @cached_property
    def _at_size(self) -> Rendering:
        size = arguments.pair(self.size, "size")
        return Rendering(size=size, gray=self.gray, resampler=self.resampler, depth=self.depth)
