"""A view of a photo with its box and its marks, as a page can hold them."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageColor

from pfdp.array_types import Array
from pfdp.kernels.resize import resize
from pfdp.models.views import View

#: None of them occurs in a mouth but the last.
_COLOURS = ("#00e5ff", "#ffea00", "#00e676", "#2962ff", "#ffffff")
#: Of 255, set by eye. A large region must let the photo through, and a small match must stand out.
_REGION_OPACITY = 70
_MATCH_OPACITY = 170
#: A heat map has this many steps of opacity above none, since few levels pack well.
_HEAT_STEPS = 7
#: Set by trial, for pages that are small and quick to write.
_JPEG_QUALITY = 80
_PNG_COMPRESSION = 3


class Outline(NamedTuple):
    """In percent of the photo."""

    top: float
    left: float
    height: float
    width: float


@dataclass(frozen=True, kw_only=True)
class Picture:
    #: A data URL.
    photo: str
    #: Width over height, at which it is shown undistorted.
    aspect: float
    description: str
    outline: Outline | None = None
    #: The data URL of a transparent layer over the photo.
    marks: str | None = None
    #: The colour that goes with each line of text.
    legend: dict[str, str] = field(default_factory=dict)


def picture_of(view: View, heat: Array | None = None) -> Picture:
    """`heat`, from 0 to 1 for each pixel, is drawn in place of the view's own marks."""
    marks = None
    legend = {}
    if heat is not None:
        marks = _png_url(_heat_layer(heat))
    elif view.marks:
        legend = dict(zip(view.marks, cycle(_COLOURS)))
        opacity = _REGION_OPACITY if view.marks_are_regions else _MATCH_OPACITY
        marks = _png_url(_marks_layer(view.marks, legend, opacity))
    outline = None
    if view.outline:
        outline = Outline(*(round(100 * share, 1) for share in view.outline))
    return Picture(
        photo=_jpeg_url(view.pixels),
        aspect=view.aspect,
        description=view.description,
        outline=outline,
        marks=marks,
        legend=legend,
    )


def _marks_layer(marks: Mapping[str, Array], legend: Mapping[str, str], opacity: int) -> Array:
    largest_first = sorted(marks, key=lambda line: np.count_nonzero(marks[line]), reverse=True)
    height, width = marks[largest_first[0]].shape
    layer = np.zeros((height, width, 4), np.uint8)
    for line in largest_first:  # so that small marks lie on top
        layer[marks[line]] = (*ImageColor.getrgb(legend[line]), opacity)
    return layer


def _heat_layer(heat: Array) -> Array:
    layer = np.empty((*heat.shape, 4), np.uint8)
    layer[..., :3] = ImageColor.getrgb(_COLOURS[0])
    layer[..., 3] = np.floor(_HEAT_STEPS * heat) * (255 // _HEAT_STEPS)
    return layer


def _jpeg_url(pixels: Array) -> str:
    return _data_url(pixels, "jpeg", quality=_JPEG_QUALITY)


def shrunk_url(pixels: Array, longest_side: int) -> str:
    """As a JPEG in its own shape, made smaller if it has a longer side than that."""
    zoom = longest_side / max(pixels.shape[:2])
    if zoom < 1:
        pixels = resize(pixels, [max(round(side * zoom), 1) for side in pixels.shape[:2]], workers=1)
    return _jpeg_url(pixels)


def _png_url(pixels: Array) -> str:
    return _data_url(pixels, "png", compress_level=_PNG_COMPRESSION)


def _data_url(pixels: Array, image_format: str, **settings: Any) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, image_format, **settings)
    return f"data:image/{image_format};base64,{base64.b64encode(file.getvalue()).decode()}"
