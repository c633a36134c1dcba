"""The files that a table lists: which column names them, and where they are."""

import os
from collections.abc import Collection, Sequence
from typing import Literal, overload

from pfdp.errors import TableError
from pfdp.io.images import formats
from pfdp.io.images.reading import Masked, Source
from pfdp.io.images.special_files import IS_SPECIAL, NeverOpened, is_special
from pfdp.io.tables.file_search import FileSearch
from pfdp.io.tables.table import MASK, PATH, Table, key, words_in

_NAME_THE_COLUMN = "--path names the column of files"
#: So many cells of a column show whether it names files.
_CELLS_TRIED = 50


@overload
def path_column(
    table: Table,
    path: str | None = None,
    *,
    images: str | os.PathLike[str] | None = None,
    taken: Collection[str | None] = (),
    required: Literal[True] = True,
) -> str: ...
@overload
def path_column(
    table: Table,
    path: str | None = None,
    *,
    images: str | os.PathLike[str] | None = None,
    taken: Collection[str | None] = (),
    required: bool,
) -> str | None: ...
def path_column(
    table: Table,
    path: str | None = None,
    *,
    images: str | os.PathLike[str] | None = None,
    taken: Collection[str | None] = (),
    required: bool = True,
) -> str | None:
    """The column that `path` names, or `path` itself, or else the one whose cells name images.

    Only where one is `required` may the cells be bare identifiers. The columns that are `taken` have another use.
    """
    if path is not None or PATH in table.columns:
        table.require(path or PATH, _NAME_THE_COLUMN)
        return key(path or PATH)

    others = {key(name) for name in taken if name} | {mask_column(table)}
    free = [name for name in table.columns if name not in others]
    found = [name for name in free if _has_extensions(table.columns[name])]
    if required and not found:
        search = _search(table, images)
        found = [name for name in free if _are_identifiers_of_files(table.columns[name], search)]
    if len(found) > 1 and len({tuple(table.columns[name]) for name in found}) > 1:
        raise TableError(f"{table.path}: {found[0]!r} and {found[1]!r} could both name the images; {_NAME_THE_COLUMN}")
    if required and not found:
        table.require(PATH, _NAME_THE_COLUMN + ", and --images their folder")
    return found[0] if found else None


def mask_column(table: Table) -> str | None:
    """`mask`, or the one column of files that has the word in its name."""
    if MASK in table.columns:
        return MASK
    named_so = [name for name in table.columns if {MASK, "masks"}.intersection(words_in(table.titles.get(name, name)))]
    found = [name for name in named_so if _has_extensions(table.columns[name])]
    return found[0] if len(found) == 1 else None


def listed_files(
    table: Table, column: str, *, must_exist: bool = True, images: str | os.PathLike[str] | None = None
) -> list[str | None]:
    """A path for each row, or None for a blank cell. Relative paths start at `images`, or else the table's folder."""
    return _files_in(table, column, [_search(table, images)], must_exist)


def listed_masks(
    table: Table, *, must_exist: bool = True, images: str | os.PathLike[str] | None = None
) -> list[str | None]:
    """The path of each row's mask, or None where it has none. Masks may lie by the table, or with the `images`."""
    column = mask_column(table)
    if column is None:
        return [None] * len(table)
    searches = [FileSearch(os.path.dirname(table.path), for_masks=True)]
    if images is not None:
        searches.append(FileSearch(os.fspath(images), for_masks=True))
    return _files_in(table, column, searches, must_exist)


def listed_paths(
    table: Table, column: str, *, must_exist: bool = True, images: str | os.PathLike[str] | None = None
) -> list[str]:
    """As `listed_files`, where every row must name one."""
    paths = listed_files(table, column, must_exist=must_exist, images=images)
    if None in paths:
        raise table.error(paths.index(None), f"its {column} is blank")
    return [path for path in paths if path is not None]


def with_mask(path: str, mask: str | None) -> Source:
    return path if mask is None else Masked(path, mask)


def _search(table: Table, images: str | os.PathLike[str] | None) -> FileSearch:
    if images is None:
        return FileSearch(os.path.dirname(table.path))
    if not os.path.isdir(images):
        raise NotADirectoryError(f"--images names {os.fspath(images)!r}, which is no folder")
    return FileSearch(os.fspath(images), is_named=True)


def _files_in(table: Table, column: str, searches: Sequence[FileSearch], must_exist: bool) -> list[str | None]:
    """The first search that finds any of the files serves for all."""
    cells = table.column(column)
    for search in searches:
        found = search.find_all(set(cells) - {""})
        if any(found.values()):
            break

    paths: list[str | None] = []
    for row, cell in enumerate(cells):
        written = search.as_written(cell)
        if not cell:
            paths.append(None)
        elif len(found[cell]) == 1:
            paths.append(found[cell][0])
        elif found[cell]:
            first, second, *_ = found[cell]
            raise table.error(row, f"{cell!r} could be {first} or {second}; write it in full, or add --images FOLDER")
        elif is_special(written):
            if must_exist:
                raise table.error(row, f"{cell!r} cannot be read: {IS_SPECIAL}")
            paths.append(NeverOpened(written))
        elif must_exist:
            folder = search.folder or os.curdir
            raise table.error(row, f"there is no file {cell!r} in {folder} (--images names the images' folder)")
        else:
            paths.append(written)
    return paths


def _has_extensions(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return sum(cell.lower().endswith(formats.EXTENSIONS) for cell in filled) > len(filled) / 2


def _are_identifiers_of_files(cells: Sequence[str], search: FileSearch) -> bool:
    """Ages and scores may match numbered files too, but they repeat."""
    if len(set(cells)) <= len(cells) / 2:
        return False
    tried = set(cells[:_CELLS_TRIED]) - {""}
    return sum(map(bool, search.find_all(tried).values())) > len(tried) / 2
