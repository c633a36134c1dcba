"""A photo and its marks, as a page can hold them."""

import base64
import io
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from pfdp.errors import ImageError, MissingExtraError, require
from pfdp.features.base import Unusable
from pfdp.input.image import Masked, Source, name_of, read_photo
from pfdp.kernels.batch import Array
from pfdp.models.model import Model, Result

_COLOURS = ("#00e5ff", "#ffea00", "#00e676", "#2962ff", "#ffffff")  # none occurs in a mouth but the last
_SIDE = 256


@dataclass(frozen=True)
class Picture:
    photo: str
    marks: str | None = None
    #: The colour that goes with each line of text.
    legend: dict[str, str] = field(default_factory=dict)


def illustrator(model: Any, sources: Iterable[Any]) -> tuple[Callable[[Any], list[Picture]], str]:
    """What draws a result's pictures, and a note on them."""
    if not model.per_patient:
        masked = {name_of(source): source for source in sources if isinstance(source, Masked)}
        return lambda result: pictures_of(masked.get(result.path, _again(result.path)), model, result), ""
    try:
        heat = model.chooser and require("pfdp.deep.heat", "deep", "drawing heat maps").HeatMapper(model)
        note = "The marks are Guided Grad-CAM: the pixels that speak for the verdict." if heat else ""
    except (MissingExtraError, ValueError, LookupError, TypeError, RuntimeError) as error:
        heat, note = None, f"There are no heat maps: {error}."

    def draw(result: Any) -> list[Picture]:
        if result.problem or not heat:
            return [one for path in result.frames or [result.path] for one in pictures_of(_again(path))]
        views = [read_photo(path, _SIDE).pixels for path in result.frames]
        layers = np.empty((len(views), _SIDE, _SIDE, 4), np.uint8)
        layers[..., :3] = ImageColor.getrgb(_COLOURS[0])
        layers[..., 3] = 36 * np.floor(7 * heat(views, result.label == model.classes[1]))  # few levels pack well
        return [Picture(data_url(view), data_url(layer)) for view, layer in zip(views, layers, strict=True)]

    return draw, note


def _again(path: str | None) -> str | None:
    return path if os.path.isfile(path or "") else None  # a pipe cannot be read twice


def pictures_of(source: Source | None, model: Model | None = None, result: Result | None = None) -> list[Picture]:
    """The photo if it can be read, with the regions that the model found or the templates in its reasons."""
    if source is None:
        return []
    try:
        shown = read_photo(source, _SIDE)
        if model is None or result is None or result.problem:
            return [Picture(data_url(shown.pixels))]
        named = {name: line for line in result.reasons for name in model.counted if line.startswith(f"{name}: ")}
        marks = model.features.marks(model.read(shown if model.size == (_SIDE, _SIDE) else source), named)
    except (ImageError, Unusable):
        return []
    return [_marked(shown.pixels, {named.get(name, name): mark for name, mark in marks.items()}, not model.counted)]


def _marked(pixels: Array, marks: Mapping[str, Array], faint: bool) -> Picture:
    if not marks:
        return Picture(data_url(pixels))
    legend = {line: _COLOURS[place % len(_COLOURS)] for place, line in enumerate(marks)}
    layer = np.zeros((*next(iter(marks.values())).shape, 4), np.uint8)
    for line in sorted(marks, key=lambda line: -int(marks[line].sum())):  # small marks on top
        layer[marks[line]] = (*ImageColor.getrgb(legend[line]), 70 if faint else 170)
    return Picture(data_url(pixels), data_url(layer), legend)


def data_url(pixels: Array) -> str:
    kind, file = "png" if pixels.shape[2:] == (4,) else "jpeg", io.BytesIO()
    Image.fromarray(pixels).save(file, kind, quality=80, compress_level=3)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
