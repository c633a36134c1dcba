"""`pfdp features`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click
import numpy as np

import pfdp
from pfdp import arguments
from pfdp.array_types import Array
from pfdp.cli import options
from pfdp.cli.jobs.arrays import Arrays, export
from pfdp.io.images.reading import MAX_PIXELS
from pfdp.kernels.diffusion import CONDUCTIVITIES
from pfdp.kernels.lbp import METHODS
from pfdp.recipes.throat.rule import read_patches


@click.group()
def features() -> None:
    """Write keypoints, histograms or match counts as CSV or NPZ."""


def _kind(function: Callable[..., None]) -> click.Command:
    shared = [
        options.paths,
        click.option("--out", required=True, type=options.OUTPUT, help="A .csv or .npz file."),
        click.option("--size", type=options.Numbers(), metavar="N|HxW", help="Resize each image first."),
        options.resume,
        options.workers,
        options.scheduler,
    ]

    @wraps(function)
    def command(**given: Any) -> None:
        where = {name: given.pop(name) for name in ("paths", "out", "resume", "workers", "scheduler")}
        function(where | {"job": f"{function.__name__} {sorted(given.items())}"}, **given)

    for decorate in shared:
        decorate(command)
    return features.command()(command)


def _export(
    measure: Callable[[Array], Arrays], gray: bool, size: Any, least: tuple[int, int] = (1, 1), **where: Any
) -> None:
    """A trial on a blank image checks the options once, and gives the columns."""
    shape = least if size is None else arguments.pair(size, "size")
    if shape[0] * shape[1] > MAX_PIXELS:
        raise ValueError(f"{shape[0]}x{shape[1]} pixels is larger than any image that can be read")
    layout = measure(np.zeros(shape if gray else (*shape, 3), np.uint8))
    export(lambda path: measure(pfdp.read_image(path, size, gray=gray)), layout, **where)


@_kind
@click.option("--threshold", type=float, help="Least response.  [default: 0.001]")
@click.option("--max-keypoints", type=int, help="Keep the strongest, however weak.")
@click.option("--upright", is_flag=True, help="Skip the orientation.")
@click.option("--extended", is_flag=True, help="128 values in place of 64.")
@click.option("--conductivity", type=click.Choice(CONDUCTIVITIES), help="[default: g2]")
@click.option("--grid", type=options.Numbers(), metavar="N|HxW", help="Describe a grid; detect nothing.")
@click.option("--point-size", default=8.0, show_default=True, help="Size of the grid's points.")
def kaze(where: dict[str, Any], size: Any, grid: Any, point_size: float, **chosen: Any) -> None:
    """KAZE keypoints and descriptors: a row for each keypoint."""

    def measure(image: Array) -> Arrays:
        points = None if grid is None else pfdp.Keypoints.grid(image.shape, grid, point_size)
        found = pfdp.kaze(image, points=points, workers=1, **options.given(**chosen))
        fields = {name: getattr(found, name) for name in ("size", "angle", "response")}
        return {"x": found.xy[:, 0], "y": found.xy[:, 1], **fields, "descriptors": found.descriptors}

    _export(measure, True, size, arguments.pair(grid or 1, "grid"), **where)


@_kind
@click.option("--points", type=options.Numbers(), help="One number, or one for each radius.  [default: 8]")
@click.option("--radius", type=options.Numbers(float), help="One or more.  [default: 1]")
@click.option("--method", type=click.Choice(METHODS[:-1]), help="[default: uniform]")
@click.option("--grid", type=options.Numbers(), metavar="N|HxW", default="1", help="Cells.  [default: 1]")
@click.option("--square", is_flag=True, help="The 3x3 code.")
@click.option("--normalize", is_flag=True, help="Shares in place of counts.")
@click.option("--colour", "--color", is_flag=True, help="One histogram for each of red, green and blue.")
def lbp(where: dict[str, Any], size: Any, colour: bool, **chosen: Any) -> None:
    """LBP histograms: a row for each image."""

    def measure(image: Array) -> Arrays:
        return {"histogram": pfdp.lbp_histogram(image, workers=1, **options.given(**chosen))[None]}

    _export(measure, not colour, size, arguments.pair(chosen["grid"], "grid"), **where)


@_kind
@click.option("--patches", required=True, type=click.Path(exists=True), help="A folder of patches.")
@options.window
@options.region("the whole image")
def matches(where: dict[str, Any], size: Any, patches: str, **chosen: Any) -> None:
    """Match counts: a row for each image."""
    named, chosen = read_patches(patches), options.given(**chosen)
    templates = pfdp.Templates.from_patches(list(named.values()))

    def measure(image: Array) -> Arrays:
        return {"counts": pfdp.count_matches(image, templates, workers=1, **chosen)[None]}

    least = (
        arguments.box(chosen["roi"], "roi")[2:]
        if "roi" in chosen
        else arguments.pair(chosen.get("window", 2), "window")
    )
    where["job"] += repr(templates)  # the patches may have been edited
    headings = [f"count_{name}" for name in named]
    _export(measure, False, size, least, **where, headings=headings)
