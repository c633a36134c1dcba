"""The report of a match: the points that agree, joined across the two images, and one image laid over the other."""

from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np

from pfdp.array_types import Array
from pfdp.cli.reports.match_words import matrix_lines, meaning_of
from pfdp.cli.reports.page import write_page
from pfdp.cli.reports.pictures import shrunk_url
from pfdp.io.images.reading import read_as
from pfdp.io.images.render import Rendering
from pfdp.matching.alignment import Transform
from pfdp.matching.match import Match
from pfdp.matching.placement import Placement

#: In pixels. The overlay is as wide as the page, and the two images share that width.
_OVERLAY_SIDE, _IMAGE_SIDE = 1600, 1000
#: More lines than this would hide the images. Every point still gets its dot.
_MOST_LINES = 24
#: Deep images are shown with the contrast at which they were matched.
_FOR_DISPLAY = Rendering(full_range=True)


@dataclass(frozen=True, kw_only=True)
class Shown:
    """One image. Places on it are (x, y) in percent."""

    name: str
    url: str
    height: int
    width: int
    points: list[list[float]]
    outline: list[list[float]]


class Overlay(NamedTuple):
    """The common part of the images, in the first one's frame."""

    first: str
    second: str
    aspect: float
    outline: list[list[float]]


def write_match(
    file: IO[str],
    names: tuple[str, str],
    sources: tuple[str | bytes, str | bytes],
    match: Match,
    placement: Placement | None,
    *,
    transform: Transform,
    advice: str,
    workers: int | None,
) -> None:
    """`advice` is shown where there is no match."""
    pixels = [read_as(source, _FOR_DISPLAY).pixels for source in sources]
    images = [
        Shown(
            name=names[index],
            url=shrunk_url(pixels[index], _IMAGE_SIDE),
            height=shape[0],
            width=shape[1],
            points=_in_percent(match.points[:, index], shape),
            outline=_in_percent(placement.outlines[index], shape) if placement else [],
        )
        for index, shape in enumerate(match.shapes)
    ]
    if placement is None or match.matrix is None:
        write_page(file, "no_match.html", images=images, advice=advice)
        return
    write_page(
        file,
        "match.html",
        images=images,
        score=match.score,
        meaning=meaning_of(placement),
        transform=transform,
        matrix=matrix_lines(match.matrix),
        hues=_hues(match.points[:, 0], placement.centre),
        joined=_spread_out(match.points[:, 0]),
        overlay=_overlay(pixels[0], match.warp(pixels[1], workers=workers), placement.outlines[0]),
    )


def _in_percent(points: Array, shape: tuple[int, ...]) -> list[list[float]]:
    percents: list[list[float]] = (100 * (points + 0.5) / (shape[1], shape[0])).round(2).tolist()
    return percents


def _hues(points: Array, centre: tuple[float, float]) -> list[int]:
    """A colour wheel around the centre, so that a turn shows without following any line."""
    across, down = (points - centre).T
    hues: list[int] = np.degrees(np.arctan2(down, across)).astype(int).tolist()
    return hues


def _spread_out(points: Array) -> list[int]:
    """The indices of a few points, each the farthest from those before it."""
    chosen = []
    distances = np.full(len(points), np.inf)
    for _ in range(min(_MOST_LINES, len(points))):
        chosen.append(int(distances.argmax()))
        distances = np.minimum(distances, np.hypot(*(points - points[chosen[-1]]).T))
    return chosen


def _overlay(first: Array, aligned: Array, outline: Array) -> Overlay:
    """Cut to the box around the common part, which may be a small detail of the first image."""
    left, top = np.floor(outline.min(axis=0) + 0.5).clip(0).astype(int)
    right, bottom = np.ceil(outline.max(axis=0) + 0.5).astype(int)
    first, aligned = first[top:bottom, left:right], aligned[top:bottom, left:right]
    return Overlay(
        first=shrunk_url(first, _OVERLAY_SIDE),
        second=shrunk_url(aligned, _OVERLAY_SIDE),
        aspect=first.shape[1] / first.shape[0],
        outline=_in_percent(outline - (left, top), first.shape),
    )
