"""A table with one row for each image."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pfdp.io.tables.class_columns import found_columns, named_columns
from pfdp.io.tables.groups import Grouping, grouping_in_words, groups_in, named_group_column, sites_in
from pfdp.io.tables.labels import labels_in
from pfdp.io.tables.layout import Layout
from pfdp.io.tables.levels import names_paths
from pfdp.io.tables.listed import listed_masks, listed_paths, mask_column, path_column
from pfdp.io.tables.options import DataOptions
from pfdp.io.tables.splits import parts_of_rows, places_of_files, split_column
from pfdp.io.tables.table import GROUP, LABEL, PATH, Table, key, read_table


@dataclass(frozen=True, kw_only=True)
class PatientsAndSites:
    """One for each row. Either is None where the table does not give it."""

    grouping: Grouping | None
    sites: list[str] | None


def read_image_table(path: str | os.PathLike[str], label: str, options: DataOptions) -> Table:
    wanted = [PATH, GROUP, label, *label.split(","), *_named_by(options)]
    return read_table(path, wanted, options.get("encoding"), any_header=True)


def table_layout(table: Table, label: str, options: DataOptions) -> Layout:
    """Each image once, in the order of the rows."""
    notes = []
    if key(label) == LABEL and (marked := class_columns_of(table, options)):
        label = ",".join(marked)
        notes.append(f"the columns {', '.join(marked)} are taken for the classes")
    all_labels = labels_in(table, label, options.get("relabel"))
    labels = [name for name in all_labels if name is not None]
    table = table.only([row for row, name in enumerate(all_labels) if name is not None])
    notes += relabelling_in_words(all_labels)

    taken = [*(named_columns(table, label) or [label]), options.get("site")]
    images = options.get("images")
    column = path_column(table, options.get("path"), images=images, taken=taken)
    if column != key(options.get("path") or PATH):
        notes.append(f"the column {column!r} names the images")
    paths = listed_paths(table, column, images=images)
    masks = listed_masks(table, images=images)

    # Whatever gave the labels, they help to tell a patient's column from a measurement.
    with_labels = replace(table, columns={**table.columns, LABEL: labels})
    given = patients_and_sites(with_labels, [*taken, column], options)
    groups = given.grouping.names if given.grouping else None
    rows = _first_row_of_each_image(table, paths, labels, groups)
    parts = parts_of_rows(table, paths)
    places = places_of_files(paths)
    layout = Layout(
        paths=[paths[row] for row in rows],
        labels=[labels[row] for row in rows],
        masks=[masks[row] for row in rows],
        parts=[parts[row] for row in rows],
        levels=[places[row].levels for row in rows],
        grouping=given.grouping,
        sites=[given.sites[row] for row in rows] if given.sites else None,
        notes=notes,
    )
    if given.grouping and groups:
        layout.grouping = given.grouping._replace(names=[groups[row] for row in rows])
    layout.complete_from_paths(options)
    return layout


def class_columns_of(table: Table, options: DataOptions) -> list[str]:
    """Those that stand one for each class, in a table without the column `label`."""
    if LABEL in table.columns:
        return []
    return found_columns(table, [*_named_by(options), named_group_column(table), split_column(table)])


def patients_and_sites(table: Table, taken: Collection[str | None], options: DataOptions) -> PatientsAndSites:
    """The columns that are `taken` have another use. An option that names a level of folders is left to the paths."""
    group, site = options.get("group"), options.get("site")

    def is_for_table(option: str | None) -> bool:
        return option is None or key(option) in table.columns or not names_paths(option)

    taken = [*taken, site, mask_column(table), split_column(table)]
    grouping = None
    is_column_of_files = group is not None and names_paths(group) and key(group) in taken
    if is_for_table(group) and not is_column_of_files and (names := groups_in(table, group, taken=taken)):
        grouping = Grouping(names, grouping_in_words(table, group, taken=taken))
    return PatientsAndSites(grouping=grouping, sites=sites_in(table, site) if is_for_table(site) else None)


def relabelling_in_words(labels: Sequence[str | None]) -> list[str]:
    left_out = labels.count(None)
    return [f"--relabel leaves out {left_out} of the {len(labels)} images"] if left_out else []


def _named_by(options: DataOptions) -> list[str]:
    return [name for name in (options.get("path"), options.get("group"), options.get("site")) if name]


def _first_row_of_each_image(
    table: Table, paths: Sequence[str], labels: Sequence[str], groups: Sequence[str] | None
) -> list[int]:
    first_rows: dict[str, int] = {}
    for row, path in enumerate(paths):
        first = first_rows.setdefault(os.path.abspath(path), row)
        if labels[first] != labels[row] or (groups and groups[first] != groups[row]):
            raise table.error(row, f"row {table.numbers[first]} gives {path} another label or group")
    return list(first_rows.values())
