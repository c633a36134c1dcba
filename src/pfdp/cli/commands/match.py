"""`pfdp match`."""

import io
import json
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import numpy as np

from pfdp.array_types import Array
from pfdp.atomic import descriptor_behind
from pfdp.cli import options, standard_streams
from pfdp.cli.destinations import checked_extension, require_separate
from pfdp.cli.outputs import kinds
from pfdp.cli.outputs.claims import Output, claimed
from pfdp.cli.outputs.signed_images import FORMATS, signed_image
from pfdp.cli.reports.match_words import advice_after_no_match, describe_match
from pfdp.cli.status import ExitStatus
from pfdp.cli.terminal import printable, tell
from pfdp.io.images.pillow_files import deep_grey_samples
from pfdp.io.images.reading import read_as
from pfdp.io.images.render import Rendering
from pfdp.matching.alignment import PARAMETERS, Transform
from pfdp.matching.images import match_images
from pfdp.matching.match import Match
from pfdp.matching.placement import Placement, placement_of

_IMAGE = click.Path(exists=True, dir_okay=False, readable=False)
_STANDARD_OUTPUT = 1
#: The types of grey samples over 8 bits that each format can hold.
_DEEP_TYPES = {"PNG": ["uint16"], "TIFF": ["uint16", "int16", "int32", "float32"], "JPEG": []}
#: The fields of `Placement` that --json gives.
_MEASURES = ["turn", "scale", "stretch", "shift", "centre", "overlap"]


@click.command(short_help="Find how two images of one scene lie on each other.")
@click.argument("first", type=_IMAGE)
@click.argument("second", type=_IMAGE)
@click.option(
    "--transform",
    type=click.Choice(list(PARAMETERS)),
    default="homography",
    show_default=True,
    help="An affine map has no perspective, and a similarity only turns, scales and shifts.",
)
@click.option("--quick", is_flag=True, help="Give up on a hard pair, without trying finer and tilted views.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON.")
@click.option(
    "--out",
    type=options.OUTPUT,
    metavar="ALIGNED.png",
    help="Write SECOND as it looks in the frame of FIRST, to a .png, .tif or .jpg file.",
)
@options.report
@options.force
@options.workers
def match(
    first: str,
    second: str,
    transform: Transform,
    quick: bool,
    as_json: bool,
    out: Path | None,
    report: Path | None,
    force: bool,
    workers: int | None,
) -> None:
    """Print the matrix that takes the points of FIRST to those of SECOND, and what it means.

    The exit status is 0 for a match, 1 for no match, and 2 if the command fails.
    """
    image_format = FORMATS[checked_extension(out, "--out", list(FORMATS))] if out else ""
    require_separate([report], [first, second], picture=out)
    standard_streams.require_output()
    names = first, second
    with ExitStack() as stack:
        aligned = stack.enter_context(claimed(out, kinds.ALIGNED_IMAGE, force=force)) if out else None
        page = stack.enter_context(claimed(report, kinds.MATCH_REPORT, force=force)) if report else None
        sources = _rereadable(first), _rereadable(second)
        found = match_images(*sources, transform=transform, quick=quick, workers=workers)
        placement = placement_of(found)
        advice = advice_after_no_match(transform, quick)

        if as_json:
            lines = [json.dumps(_as_json(names, transform, found, placement))]
        else:
            lines = describe_match(names, transform, found, placement) if placement else [f"no match: {advice}"]
        is_taken = any(descriptor_behind(path) == _STANDARD_OUTPUT for path in (out, report) if path)
        click.echo("\n".join(map(printable, lines)), err=is_taken)

        if aligned and found:
            _write_aligned(aligned, found.warp(_pixels_for(image_format, sources[1]), workers=workers), image_format)
        elif aligned:
            tell(f"nothing was written to {aligned.path}, since the images do not match")
        if page:
            from pfdp.cli.reports.match import write_match

            with page.open() as file:
                write_match(file, names, sources, found, placement, transform=transform, advice=advice, workers=workers)
    sys.exit(ExitStatus.SUCCESS if found else ExitStatus.PROBLEMS)


def _rereadable(path: str) -> str | bytes:
    """An image is read again for each output, and a pipe gives its bytes only once."""
    return Path(path).read_bytes() if Path(path).is_fifo() else path


def _as_json(names: tuple[str, str], transform: Transform, found: Match, placement: Placement | None) -> dict[str, Any]:
    """The same keys with a match and without."""
    return {
        "first": names[0],
        "second": names[1],
        "match": bool(found),
        "transform": transform,
        "matrix": None if found.matrix is None else found.matrix.tolist(),
        "score": found.score,
        **{name: getattr(placement, name) if placement else None for name in _MEASURES},
        "points": found.points.round(2).tolist(),
    }


def _pixels_for(image_format: str, source: str | bytes) -> Array:
    """The image's own values if the format can hold them, or else 8 bits: grey if it is grey, and sRGB if not."""
    with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:
        samples = deep_grey_samples(file)
    if samples is not None and samples.dtype.name in _DEEP_TYPES[image_format]:
        return samples
    has_no_white = samples is not None and samples.dtype != np.uint16
    pixels = read_as(source, Rendering(full_range=has_no_white)).pixels
    red, green, blue = np.moveaxis(pixels, 2, 0)
    return red.copy() if np.array_equal(red, green) and np.array_equal(red, blue) else pixels


def _write_aligned(output: Output, pixels: Array, image_format: str) -> None:
    with output.open("wb") as file:
        file.write(signed_image(pixels, image_format))
    height, width = pixels.shape[:2]
    channels = "grey" if pixels.ndim == 2 else "colour"
    tell(f"wrote {output.path}: {width} by {height} pixels, {8 * pixels.itemsize}-bit {channels}")
