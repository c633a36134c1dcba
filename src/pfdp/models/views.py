"""The pictures that go with a result."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pfdp.array_types import Array, Box
from pfdp.errors import ImageError
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source, read_for_search, read_photo
from pfdp.kernels.resize import resize_region

#: The side of a picture's pixels, which a page stretches to its true shape.
SIDE = 256
#: A photo that stands beside its crop only shows where that lies.
_OVERVIEW_SIDE = 200


@dataclass(frozen=True, kw_only=True)
class View:
    #: uint8 RGB, possibly stretched.
    pixels: Array
    #: Width over height, at which it is undistorted.
    aspect: float
    description: str
    #: Whether the verdict came from this picture, as against one that only shows where that lies.
    judged: bool = False
    #: The subject's top, left, height and width, as shares of the picture.
    outline: tuple[float, float, float, float] | None = None
    #: Boolean maps of any one size that cover the picture, by the line of text that explains each.
    marks: Mapping[str, Array] = field(default_factory=dict)
    #: Whether the marks are large regions, which must not hide the picture, or else small matches.
    marks_are_regions: bool = False


def plain_views(source: Source, box: Box | None = None) -> list[View]:
    """The photo, with a box if it has one; or nothing, if it cannot be read."""
    try:
        if isinstance(source, Photo):
            return [view_of(source)]
        if box is None:
            return [view_of(read_photo(source, SIDE))]
        return [overview(read_for_search(source), box)]
    except ImageError:
        return []


def overview(photo: Photo, box: Box) -> View:
    """All of a photo that was read for a search, with its subject's box."""
    height, width = photo.original
    scale = _OVERVIEW_SIDE / max(height, width)
    size = max(round(height * scale), 1), max(round(width * scale), 1)
    top, left, bottom, right = box
    return View(
        pixels=resize_region(photo.pixels, size),
        aspect=width / height,
        description="The photo, with a box on the subject",
        outline=(top / height, left / width, (bottom - top) / height, (right - left) / width),
    )


def view_of(photo: Photo, *, judged: bool = False) -> View:
    """Stretched pixels, to be shown in the shape that they had."""
    if photo.box is None:
        height, width = photo.original
        return View(pixels=photo.pixels, aspect=width / height, description="The photo", judged=judged)
    top, left, bottom, right = photo.box
    height, width = bottom - top, right - left
    aspect = height / width if photo.turn % 2 else width / height
    return View(pixels=photo.pixels, aspect=aspect, description="The part that was judged", judged=judged)
