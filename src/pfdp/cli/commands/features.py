"""`pfdp features`."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any

import click
import numpy as np

import pfdp
from pfdp import arguments
from pfdp.array_types import Array, Pair
from pfdp.cli import options
from pfdp.cli.data_options import listing_options, take_listing_options
from pfdp.cli.destinations import checked_extension, require_separate
from pfdp.cli.jobs.array_files import Arrays, headings_of
from pfdp.cli.jobs.journal import JOURNAL
from pfdp.cli.jobs.measuring import MeasuringJob, run_measuring
from pfdp.cli.jobs.runner import RunOptions
from pfdp.cli.outputs import kinds
from pfdp.cli.outputs.claims import claimed
from pfdp.io.images.limits import MAX_PIXELS
from pfdp.io.tables.places import images_in
from pfdp.kernels.diffusion import CONDUCTIVITIES
from pfdp.kernels.lbp import CODE_METHODS
from pfdp.recipes.throat.rule import read_patches

#: As in `pfdp.count_matches`.
_DEFAULT_WINDOW = 2
_FORMATS = ["csv", "npz"]


@dataclass(frozen=True, kw_only=True)
class _Extractor:
    """One kind of feature, with its options settled."""

    measure: Callable[[Array], Arrays]
    gray: bool
    #: Of the smallest image that the options allow.
    least_shape: tuple[int, int]
    #: Of the columns in CSV, where the arrays' own names will not do.
    headings: Sequence[str] = ()
    #: What decides the numbers besides the options, such as the content of files that they name.
    depends_on: str = ""


@click.group()
def features() -> None:
    """Write keypoints, histograms or match counts as CSV or NPZ."""


def _feature_command(make_extractor: Callable[..., _Extractor]) -> click.Command:
    """A command of `features`, with the shared options, from a function of its own options."""

    @features.command()
    @options.paths
    @click.option("--out", required=True, type=options.OUTPUT, help="A .csv or .npz file.")
    @click.option("--format", "format_name", type=click.Choice(_FORMATS), help="[default: by the extension]")
    @click.option("--size", type=options.Numbers(), metavar="N|HxW", help="Resize each image first.")
    @listing_options
    @options.depth
    @options.force
    @options.resume
    @options.restart
    @options.workers
    @options.scheduler
    @wraps(make_extractor)
    def command(
        paths: Sequence[str],
        out: Path,
        format_name: str | None,
        size: Pair | None,
        depth: int | None,
        force: bool,
        resume: bool,
        restart: bool,
        workers: int | None,
        scheduler: str | None,
        **own_options: Any,
    ) -> None:
        listing = take_listing_options(own_options)
        extractor = make_extractor(**own_options)
        layout = _try_on_a_blank(extractor, size)
        require_separate([out], paths)
        as_npz = (format_name or checked_extension(out, "--out", _FORMATS)) == "npz"
        job = MeasuringJob(
            measure=lambda path: extractor.measure(pfdp.read_image(path, size, gray=extractor.gray, depth=depth)),
            layout=layout,
            headings=extractor.headings or headings_of(layout),
            settings=repr([make_extractor.__name__, size, depth, sorted(own_options.items()), extractor.depends_on]),
            list_images=images_in(paths, **listing),
        )
        with claimed(out, kinds.FEATURES, force=force, resumable=JOURNAL) as output:
            run_options = RunOptions(out=output, resume=resume, restart=restart, workers=workers, scheduler=scheduler)
            status = run_measuring(job, run_options, as_npz=as_npz)
        sys.exit(status)

    return command


def _try_on_a_blank(extractor: _Extractor, size: Pair | None) -> Arrays:
    """This checks the options once, and shows the arrays' types and widths."""
    height, width = extractor.least_shape if size is None else arguments.pair(size, "size")
    if height * width > MAX_PIXELS:
        raise ValueError(f"{height}x{width} pixels is larger than any image that can be read")
    shape = (height, width) if extractor.gray else (height, width, 3)
    return extractor.measure(np.zeros(shape, np.uint8))


@_feature_command
@click.option("--threshold", type=float, help="Least response.  [default: 0.001]")
@click.option("--max-keypoints", type=int, help="Keep the strongest, however weak.")
@click.option("--upright", is_flag=True, help="Skip the orientation.")
@click.option("--extended", is_flag=True, help="128 values in place of 64.")
@click.option("--conductivity", type=click.Choice(CONDUCTIVITIES), help="[default: g2]")
@click.option("--grid", type=options.Numbers(), metavar="N|HxW", help="Describe a grid; detect nothing.")
@click.option("--point-size", default=8.0, show_default=True, help="Size of the grid's points.")
def kaze(grid: Pair | None, point_size: float, **rest: Any) -> _Extractor:
    """KAZE keypoints and descriptors: a row for each keypoint."""
    keywords = options.given(**rest)

    def measure(image: Array) -> Arrays:
        points = None if grid is None else pfdp.Keypoints.grid(image.shape, grid, point_size)
        found = pfdp.kaze(image, points=points, workers=1, **keywords)
        return {
            "x": found.xy[:, 0],
            "y": found.xy[:, 1],
            "size": found.size,
            "angle": found.angle,
            "response": found.response,
            "descriptors": found.descriptors,
        }

    least_shape = (1, 1) if grid is None else arguments.pair(grid, "grid")
    return _Extractor(measure=measure, gray=True, least_shape=least_shape)


@_feature_command
@click.option("--points", type=options.Numbers(), help="One number, or one for each radius.  [default: 8]")
@click.option("--radius", type=options.Numbers(whole=False), help="One or more.  [default: 1]")
@click.option("--method", type=click.Choice(CODE_METHODS), help="[default: uniform]")
@click.option("--grid", type=options.Numbers(), metavar="N|HxW", default="1", help="Cells.  [default: 1]")
@click.option("--square", is_flag=True, help="The 3x3 code.")
@click.option("--normalize", is_flag=True, help="Shares in place of counts.")
@click.option("--colour", "--color", is_flag=True, help="One histogram for each of red, green and blue.")
def lbp(colour: bool, **rest: Any) -> _Extractor:
    """LBP histograms: a row for each image."""
    keywords = options.given(**rest)

    def measure(image: Array) -> Arrays:
        histogram = pfdp.lbp_histogram(image, workers=1, **keywords)
        return {"histogram": histogram[np.newaxis]}

    return _Extractor(measure=measure, gray=not colour, least_shape=arguments.pair(keywords["grid"], "grid"))


@_feature_command
@click.option("--patches", required=True, type=click.Path(exists=True), help="A folder of patches.")
@options.window
@options.region("the whole image")
def matches(patches: str, **rest: Any) -> _Extractor:
    """Match counts: a row for each image."""
    keywords = options.given(**rest)
    patch_by_name = read_patches(patches)
    templates = pfdp.Templates.from_patches(list(patch_by_name.values()))

    def measure(image: Array) -> Arrays:
        counts = pfdp.count_matches(image, templates, workers=1, **keywords)
        return {"counts": counts[np.newaxis]}

    if "roi" in keywords:
        _, _, bottom, right = arguments.box(keywords["roi"], "roi")
        least_shape = (bottom, right)
    else:
        least_shape = arguments.pair(keywords.get("window", _DEFAULT_WINDOW), "window")
    return _Extractor(
        measure=measure,
        gray=False,
        least_shape=least_shape,
        headings=[f"count_{name}" for name in patch_by_name],
        depends_on=repr(templates),
    )
