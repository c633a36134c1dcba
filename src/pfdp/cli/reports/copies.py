"""The report of a search for copies: each group, with a thumbnail of each image."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import IO

from pfdp.cli.jobs.copy_rows import CopyRow
from pfdp.cli.reports.page import write_page
from pfdp.cli.reports.pictures import shrunk_url
from pfdp.cli.terminal import counted
from pfdp.io.images.reading import read_for_search
from pfdp.runtime import pool

#: In pixels. With the limit on their number, it keeps a page under about 100 MB.
_THUMBNAIL_SIDE = 180
MOST_THUMBNAILS = 10_000
#: A browser lays out only the open parts of the page, so many groups are folded into parts of this many.
_GROUPS_IN_PART = 100


@dataclass(frozen=True, kw_only=True)
class Member:
    """One image of a group. Without a thumbnail, it has no sizes either."""

    row: CopyRow
    url: str | None = None
    height: int = 0
    width: int = 0
    file_size: int = 0
    #: Whether the path only leads to another file, which must then not be removed in its favour.
    is_link: bool = False

    @property
    def pixels(self) -> int:
        return self.height * self.width


@dataclass(frozen=True)
class Group:
    members: list[Member]

    @property
    def largest(self) -> Member | None:
        """The file with more pixels than any other, if there is one. Links count only among links."""
        files = [member for member in self.members if not member.is_link] or self.members
        if len(files) < 2 or not all(member.url for member in files):
            return None
        *_, second, first = sorted(files, key=lambda member: member.pixels)
        return first if first.pixels > second.pixels else None


@dataclass(frozen=True, kw_only=True)
class Part:
    """Some groups that are folded and unfolded together."""

    #: Of each group, its least.
    scores: list[float]
    groups: Iterator[Group]


def write_copies(file: IO[str], rows: Sequence[CopyRow], total: int, problems: Sequence[str], threads: int) -> None:
    """The least alike groups come first, since those are the ones to check. Thumbnails stream into the file."""
    groups = [list(members) for _, members in groupby(rows, key=lambda row: row.group)]
    groups.sort(key=_least_score)
    members = pool.stream(_member_of, enumerate(row for group in groups for row in group), threads)

    def parts() -> Iterator[Part]:
        for start in range(0, len(groups), _GROUPS_IN_PART):
            part = groups[start : start + _GROUPS_IN_PART]
            drawn = (Group(list(islice(members, len(group)))) for group in part)
            yield Part(scores=[_least_score(group) for group in part], groups=drawn)

    write_page(
        file,
        "copies.html",
        counted=counted,
        compared=total - len(problems),
        copies=len(rows),
        groups=len(groups),
        problems=problems,
        parts=parts(),
        is_folded=len(groups) > _GROUPS_IN_PART,
        most_thumbnails=MOST_THUMBNAILS,
    )


def _least_score(group: Sequence[CopyRow]) -> float:
    return min(row.score for row in group)


def _member_of(numbered: tuple[int, CopyRow]) -> Member:
    number, row = numbered
    bare = Member(row=row, is_link=os.path.islink(row.path))
    if number >= MOST_THUMBNAILS or not os.path.isfile(row.path):  # a pipe cannot be read again
        return bare
    try:
        file_size = os.path.getsize(row.path)
        photo = read_for_search(row.path)
    except OSError:  # it has changed since the search
        return bare
    height, width = photo.original
    return replace(bare, url=shrunk_url(photo.pixels, _THUMBNAIL_SIDE), height=height, width=width, file_size=file_size)
