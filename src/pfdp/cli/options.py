"""Options and checks that several commands share."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from pfdp.io.images import formats
from pfdp.io.images.folders import image_paths
from pfdp.io.images.reading import Source
from pfdp.io.tables import table as tables
from pfdp.io.tables.labelled import table_inside
from pfdp.io.tables.listed import listed_images


class Numbers(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """Numbers between commas, colons or x's, such as 2x3. One alone stays a number."""

    name = "numbers"

    def __init__(self, kind: type = int) -> None:
        self.kind = kind

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            numbers = tuple(map(self.kind, re.split("[,:x]", value)))
        except ValueError:
            self.fail(f"expected {'whole ' * (self.kind is int)}numbers between commas, not {value!r}")
        return numbers if len(numbers) > 1 else numbers[0]


paths = click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, readable=False))
workers = click.option("--workers", type=click.IntRange(1), help="Threads to use.  [default: all cores]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
resume = click.option("--resume", is_flag=True, help="Finish an interrupted job with the same --out.")
window = click.option("--window", type=Numbers(), metavar="N|HxW", help="Window size.  [default: 2]")
OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)


def _html(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path:
        ending(path, "--report", ["html", "htm"])
    return path


report = click.option("--report", type=OUTPUT, callback=_html, metavar="FILE.html", help="Also write a report.")


def region(default: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    text = f"Region to search.  [default: {default}]"
    return click.option("--roi", "--region", "roi", type=Numbers(), metavar="TOP,LEFT,BOTTOM,RIGHT", help=text)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that defaults live in the Python functions alone."""
    return {name: value for name, value in options.items() if value is not None}


def ending(path: Path, option: str, allowed: Sequence[str]) -> str:
    found = path.suffix.lower().lstrip(".")
    if found not in allowed:
        raise click.UsageError(f"{option} must end in .{' or .'.join(allowed)}, not {os.fspath(path)!r}")
    return found


def require_safe_output(model: Path) -> None:
    """Fails before a long fit if the model could not be saved, or would replace a table or a photo."""
    if model.name.lower().endswith((*formats.EXTENSIONS, *tables.EXTENSIONS)):
        raise click.UsageError(f"--out names the model to write, such as model.pfdp, not a {model.suffix} file")
    if not os.access(model.resolve().parent, os.W_OK):
        raise click.UsageError(f"--out: the folder {os.fspath(model.parent)!r} is missing or read-only")


def require_separate(outputs: Sequence[Path | None], inputs: Sequence[str | None]) -> None:
    """No output may replace an input, a folder's labels, another output or a photo."""
    taken = {os.path.realpath(path) for path in inputs if path}
    if any(path and os.path.exists(path) for path in outputs):  # otherwise no folder need be listed
        taken |= {os.path.realpath(table) for path in inputs if path and (table := table_inside(Path(path))).is_file()}
    for path in filter(None, outputs):
        if os.path.realpath(path) in taken or path.name.lower().endswith(formats.EXTENSIONS):
            raise click.UsageError(f"writing {os.fspath(path)!r} would replace a photo, or a file of this job")
        taken.add(os.path.realpath(path))


def images_in(places: Sequence[str]) -> Callable[[], Iterable[Source]]:
    """What lists the images among files and folders, or those of one table. An error at once if there is none."""
    if len(places) == 1 and tables.is_table(places[0]):
        listed = listed_images(tables.read_table(places[0], ["path"]), must_exist=False)
        return lambda: listed

    def found() -> Iterator[str]:
        return (path for place in places for path in image_paths(place))

    if next(found(), None) is None:
        raise ValueError(f"there are no images in {', '.join(places)}")
    return found
