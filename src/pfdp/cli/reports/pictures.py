"""A photo, its box and its marks, as a page can hold them."""

import base64
import io
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from pfdp.array_types import Array, Box
from pfdp.errors import ImageError, MissingExtraError, Unusable, require
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Masked, Source, name_of, read_for_search, read_photo
from pfdp.kernels.resize import resize_region
from pfdp.models.image.model import Model
from pfdp.models.result import Result

_COLOURS = ("#00e5ff", "#ffea00", "#00e676", "#2962ff", "#ffffff")  # none occurs in a mouth but the last
_SIDE = 256
#: A photo that stands beside its crop only shows where that lies.
_OVERVIEW_SIDE = 200


@dataclass(frozen=True)
class Picture:
    photo: str
    #: Width over height, at which it is shown undistorted.
    aspect: float
    description: str = "The photo"
    marks: str | None = None
    #: The colour that goes with each line of text.
    legend: dict[str, str] = field(default_factory=dict)
    #: The subject's top, left, height and width, in percent of the photo.
    outline: tuple[float, ...] | None = None


def illustrator(model: Any, sources: Iterable[Any]) -> tuple[Callable[[Any], list[Picture]], str]:
    """What draws a result's pictures, and a note on them."""
    if not model.per_patient:
        masked = {name_of(source): source for source in sources if isinstance(source, Masked)}
        return lambda result: pictures_of(masked.get(result.path, _again(result.path)), model, result), ""
    try:
        heat = model.chooser and require("pfdp.recipes.influenza.heat", "deep", "drawing heat maps").HeatMapper(model)
        note = "The marks are Guided Grad-CAM: the pixels that speak for the verdict." if heat else ""
    except (MissingExtraError, ValueError, LookupError, TypeError, RuntimeError) as error:
        heat, note = None, f"There are no heat maps: {error}."

    def draw(result: Any) -> list[Picture]:
        if result.problem or not model.chooser:
            return pictures_of(_again(result.path))
        views = [model.chooser.prepare(path) for path in result.frames if _again(path)]
        pictures = [_as_seen(view) for view in views]
        if heat and views:
            strengths = heat([view.pixels for view in views], result.label == model.classes[1])
            pictures = [replace(one, marks=_heat_layer(own)) for one, own in zip(pictures, strengths, strict=True)]
        return [*(pictures_of(_again(result.path), box=result.box) if result.box else []), *pictures]

    return draw, note


def _again(path: str | None) -> str | None:
    return path if os.path.isfile(path or "") else None  # a pipe cannot be read twice


def pictures_of(
    source: Source | None, model: Model | None = None, result: Result | None = None, box: Box | None = None
) -> list[Picture]:
    """The photo if it can be read. With a verdict, what the model saw: the regions or templates that it went by."""
    if source is None:
        return []
    box = result.box if result else box
    try:
        if isinstance(source, Photo):
            return [_as_seen(source)]
        if model is None or result is None or result.problem:
            return [_overview(read_for_search(source), box) if box else _as_seen(read_photo(source, _SIDE))]
        photo = model.prepare.read(source)
        prepared = model.prepare(photo)
        marks = _marks(model, prepared, result)
        # A model that sees fewer pixels, or grey ones, is still shown on the photo as a person would see it.
        shown = prepared if box or prepared.pixels.shape == (_SIDE, _SIDE, 3) else read_photo(source, _SIDE)
    except (ImageError, Unusable):
        return []
    seen = _marked(_as_seen(shown), marks, faint=not model.counted)
    return [_overview(photo, box), seen] if box else [seen]


def _marks(model: Model, photo: Photo, result: Result) -> dict[str, Array]:
    """By the line of text that explains each."""
    if not model.counted or result.label is None:
        return model.features.marks(photo, [])
    reasons = model.explain(np.array([*result.counts.values()]), model.classes.index(result.label))
    lines = {reason.template: reason.text for reason in reasons if reason.template}
    return {lines[name]: mark for name, mark in model.features.marks(photo, lines).items()}


def _overview(photo: Photo, box: Box) -> Picture:
    height, width = photo.original
    scale = _OVERVIEW_SIDE / max(height, width)
    small = resize_region(photo.pixels, (max(round(height * scale), 1), max(round(width * scale), 1)))
    top, left, bottom, right = box
    shares = top / height, left / width, (bottom - top) / height, (right - left) / width
    outline = tuple(round(100 * share, 1) for share in shares)
    return Picture(data_url(small), width / height, "The photo, with a box on the subject", outline=outline)


def _as_seen(photo: Photo) -> Picture:
    """Stretched pixels, to be shown in the shape that they had."""
    if photo.box is None:
        return Picture(data_url(photo.pixels), photo.original[1] / photo.original[0])
    top, left, bottom, right = photo.box
    aspect = (right - left) / (bottom - top)
    return Picture(data_url(photo.pixels), 1 / aspect if photo.turn % 2 else aspect, "The part that was judged")


def _marked(picture: Picture, marks: Mapping[str, Array], faint: bool) -> Picture:
    if not marks:
        return picture
    legend = {line: _COLOURS[place % len(_COLOURS)] for place, line in enumerate(marks)}
    layer = np.zeros((*next(iter(marks.values())).shape, 4), np.uint8)
    for line in sorted(marks, key=lambda line: -int(marks[line].sum())):  # small marks on top
        layer[marks[line]] = (*ImageColor.getrgb(legend[line]), 70 if faint else 170)
    return replace(picture, marks=data_url(layer), legend=legend)


def _heat_layer(strengths: Array) -> str:
    layer = np.empty((*strengths.shape, 4), np.uint8)
    layer[..., :3] = ImageColor.getrgb(_COLOURS[0])
    layer[..., 3] = 36 * np.floor(7 * strengths)  # few levels pack well
    return data_url(layer)


def data_url(pixels: Array) -> str:
    kind, file = "png" if pixels.shape[2:] == (4,) else "jpeg", io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=80, compress_level=3)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
