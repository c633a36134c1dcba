"""`pfdp copies`."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from pfdp.cli import options, standard_streams
from pfdp.cli.data_options import listing_options, take_listing_options
from pfdp.cli.destinations import checked_extension, require_separate
from pfdp.cli.jobs.copy_rows import LINES, CopyRow
from pfdp.cli.outputs import kinds
from pfdp.cli.outputs.claims import claimed
from pfdp.cli.status import status_after
from pfdp.cli.terminal import counted, progress_steps, tell
from pfdp.io.images.reading import Source, name_of
from pfdp.io.tables.places import images_in
from pfdp.matching.copies.groups import CopyGroups, find_copies
from pfdp.runtime import pool


@click.command(short_help="Find the copies among many images.")
@options.paths
@click.option("--out", type=options.OUTPUT, help="Write the groups to a .csv or .jsonl file.")
@click.option("--format", "format_name", type=click.Choice(list(LINES)), help="Format of the groups.")
@listing_options
@options.report
@options.force
@options.workers
def copies(
    paths: Sequence[str],
    out: Path | None,
    format_name: str | None,
    report: Path | None,
    force: bool,
    workers: int | None,
    **listing: Any,
) -> None:
    """Find the crops, mirrors, and resized or recompressed copies among the images in files and nested folders,
    or among those that one table lists. No image is changed or removed.

    Each row has a group, a path, and a score that is 1 for equal pictures.
    """
    if not format_name:
        format_name = checked_extension(out, "--out", ["csv", "jsonl"]) if out else "table"
    require_separate([out, report], paths)
    if not out:
        standard_streams.require_output()

    images = _each_once(images_in(paths, **take_listing_options(listing))())
    with ExitStack() as stack:
        table = stack.enter_context(claimed(out, kinds.COPIES, force=force)) if out else None
        page = stack.enter_context(claimed(report, kinds.COPIES_REPORT, force=force)) if report else None
        with progress_steps(len(images), "images") as step:
            groups = find_copies(images, progress=step, workers=workers)
        for problem in groups.unreadable.values():
            tell(f"passed over {problem}")

        rows = _rows_of(groups)
        if table:
            with table.open() as file:
                file.writelines(LINES[format_name](rows))
        elif rows or format_name != "table":
            sys.stdout.writelines(LINES[format_name](rows))
            standard_streams.flush_output()
        if page:
            from pfdp.cli.reports.copies import write_copies

            with page.open() as file:
                write_copies(file, rows, groups.total, list(groups.unreadable.values()), pool.thread_count(workers))
    _warn_of_links([row.path for row in rows])
    tell(_summary(groups))
    sys.exit(status_after(len(groups.unreadable)))


def _each_once(images: Iterable[Source]) -> list[Source]:
    """A file that is named twice is no copy of itself: whoever removed it as one would have none left."""
    by_place: dict[tuple[str, str], Source] = {}
    for image in images:
        folder, name = os.path.split(str(name_of(image)))
        by_place.setdefault((os.path.realpath(folder), name), image)
    return list(by_place.values())


def _rows_of(groups: CopyGroups) -> list[CopyRow]:
    return [
        CopyRow(number, str(name_of(source)), score)
        for number, group in enumerate(groups, 1)
        for source, score in zip(group.sources, group.scores, strict=True)
    ]


def _warn_of_links(paths: Sequence[str]) -> None:
    """Whoever kept a link, and removed the file behind it as a copy, would have neither."""
    files = {os.path.realpath(path): path for path in paths if not os.path.islink(path)}
    for link in filter(os.path.islink, paths):
        if target := files.get(os.path.realpath(link)):
            tell(f"{link} is only a link to {target}, so keep that file")


def _summary(groups: CopyGroups) -> str:
    text = f"{counted(groups.total - len(groups.unreadable), 'image')} compared: "
    if groups:
        text += f"{sum(map(len, groups)):,} of them in {counted(len(groups), 'group')} of copies"
    else:
        text += "no copies"
    if groups.unreadable:
        text += f"; {len(groups.unreadable):,} could not be read"
    return text
