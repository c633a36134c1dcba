"""The options that say how to read a data set, for every command that reads one."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

import click

from pfdp.cli import options
from pfdp.io.tables.options import DataOptions, ListingOptions


def _relabelling(ctx: click.Context, param: click.Parameter, pairs: Sequence[str]) -> dict[str, str | None] | None:
    """A label may itself hold "=", as ">=2" does, so the last one divides a pair."""
    new_labels: dict[str, str | None] = {}
    for pair in pairs:
        old, equals, new = (part.strip() for part in pair.rpartition("="))
        if not equals:
            raise click.BadParameter(f"expected OLD=NEW, or OLD= to leave such cases out, not {pair!r}")
        if pair.count("=") > 1 and "," in pair:
            raise click.BadParameter(f"give it once for each label, not {pair!r}")
        if new_labels.setdefault(old, new or None) != (new or None):
            raise click.BadParameter(f"{old!r} is given two new labels")
    return new_labels or None


group = click.option(
    "--group",
    metavar="COLUMN|none",
    help="The patient's column or level of folders (folder2), or none if each case is its own.  [default: found]",
)

#: For commands that read a table's images, and no labels.
listing_options = options.combined(
    [
        click.option("--path", metavar="COLUMN", help="The table's column of files.  [default: found]"),
        click.option(
            "--images",
            type=click.Path(exists=True, file_okay=False),
            help="The folder that holds a table's files.  [default: the table's own]",
        ),
        click.option("--encoding", metavar="NAME", help="Of a CSV file, such as cp1252.  [default: utf-8]"),
    ]
)

data_options = options.combined(
    [
        group,
        click.option(
            "--site", metavar="COLUMN", help="The column or level of folders that names each clinic or camera."
        ),
        listing_options,
        click.option(
            "--relabel",
            metavar="OLD=NEW",
            multiple=True,
            callback=_relabelling,
            help="Rename a label; OLD= leaves its cases out, and * is every other label. Repeat it as needed.",
        ),
        click.option(
            "--splits",
            type=click.Choice(["pool", "keep"]),
            help="Pool a data set's train and test parts, or keep the test part as the test.  [default: pool]",
        ),
    ]
)


def take_data_options(keywords: dict[str, Any]) -> DataOptions:
    """Removes these options from a command's keywords, and gives those that the user set."""
    return cast(DataOptions, _take(DataOptions.__annotations__, keywords))


def take_listing_options(keywords: dict[str, Any]) -> ListingOptions:
    """As `take_data_options`, for `listing_options`."""
    return cast(ListingOptions, _take(ListingOptions.__annotations__, keywords))


def _take(names: Iterable[str], keywords: dict[str, Any]) -> dict[str, Any]:
    return options.given(**{name: keywords.pop(name, None) for name in names})
