"""Options that several commands share."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from pfdp.cli.destinations import checked_extension

type Callback = Callable[..., Any]
#: What `click.option` returns.
type Decorator = Callable[[Callback], Callback]


class Numbers(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """Numbers between commas, colons or x's, such as 2x3. One alone stays a number."""

    name = "numbers"

    def __init__(self, *, whole: bool = True) -> None:
        self.whole = whole

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        read_number = int if self.whole else float
        try:
            numbers = tuple(read_number(word) for word in re.split("[,:x]", value))
        except ValueError:
            expected = "whole numbers" if self.whole else "numbers"
            self.fail(f"expected {expected} between commas, not {value!r}")
        return numbers if len(numbers) > 1 else numbers[0]


def _checked_report(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path:
        checked_extension(path, "--report", ["html", "htm"])
    return path


OUTPUT = click.Path(dir_okay=False, readable=False, path_type=Path)

# An unreadable file among the paths gets a row with its problem, and does not fail the command.
paths = click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, readable=False))
data = click.argument("data", type=click.Path(exists=True))
label = click.option("--label", default="label", metavar="COLUMN", help="The table's label column.  [default: label]")
workers = click.option("--workers", type=click.IntRange(1), help="Threads to use.  [default: all cores]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
resume = click.option("--resume", is_flag=True, help="Finish an interrupted job with the same --out.")
restart = click.option("--restart", is_flag=True, help="Discard an interrupted job with the same --out.")
force = click.option("--force", is_flag=True, help="Replace a file that is not an earlier output of the same kind.")
depth = click.option(
    "--depth",
    type=click.IntRange(1, 16),
    metavar="BITS",
    help="The bits that 16-bit files use.  [default: as each file or its values say]",
)
window = click.option("--window", type=Numbers(), metavar="N|HxW", help="Window size.  [default: 2]")
report = click.option(
    "--report", type=OUTPUT, callback=_checked_report, metavar="FILE.html", help="Also write a report."
)


def region(default: str) -> Decorator:
    text = f"Region to search.  [default: {default}]"
    return click.option("--roi", "--region", "roi", type=Numbers(), metavar="TOP,LEFT,BOTTOM,RIGHT", help=text)


def combined(decorators: Sequence[Decorator]) -> Decorator:
    """Several options as one decorator. The help lists them in this order."""

    def decorate(callback: Callback) -> Callback:
        for decorator in reversed(decorators):
            callback = decorator(callback)
        return callback

    return decorate


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that defaults live in the Python functions alone."""
    return {name: value for name, value in options.items() if value is not None}
