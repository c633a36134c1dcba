"""Reads what a `Cohort` holds from a table or from a folder of classes."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pfdp.io.images.reading import Source, name_of
from pfdp.io.tables import column_choice
from pfdp.io.tables.class_columns import named_columns
from pfdp.io.tables.groups import NO_GROUPS, group_column, grouping_in_words, sites_in
from pfdp.io.tables.labelled import read_labelled
from pfdp.io.tables.listed import listed_files, mask_column, path_column
from pfdp.io.tables.options import DataOptions
from pfdp.io.tables.patient_rows import Cases, agreed_value, cases_of, grades_of_frames, labels_of_cases
from pfdp.io.tables.patients import VISIT, Patient, patients_in, with_words_for_blanks
from pfdp.io.tables.splits import held_out_rows, split_column
from pfdp.io.tables.table import GROUP, PATH, QUALITY, Table, key, read_table


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """The options of `read_cohort` that `read_labelled` lacks. The lists hold the `key` of each name."""

    ignore: Sequence[str]
    kinds: Mapping[str, str] | None
    columns: Sequence[str] | None
    keep_extremes: Sequence[str]
    visit: str | None
    frames: bool


@dataclass(frozen=True, kw_only=True)
class _Roles:
    """The columns of a table that are not clinical data."""

    labels: list[str]
    group: str | None
    path: str | None
    #: All of them, with the site, the visit and the like.
    taken: set[str | None]
    grouping: str


def fields_of_table(data: str | os.PathLike[str], label: str, wishes: Wishes, options: DataOptions) -> dict[str, Any]:
    table = read_table(data, [PATH, GROUP, label, *label.split(",")], options.get("encoding"))
    for name in [*wishes.ignore, *wishes.keep_extremes, *(wishes.columns or [])]:
        table.require(name)  # a mistyped name would leave its column in, or out
    roles = _roles_in(table, label, wishes, options)

    cases = cases_of(table, roles.group, wishes.visit)
    labels = labels_of_cases(table, cases, label, roles.labels, options.get("relabel"))
    table = table.only(sorted(row for name in labels for row in cases.rows[name]))
    cases = cases_of(table, roles.group, wishes.visit)

    candidates = [name for name in table.columns if name not in roles.taken and name not in wishes.ignore]
    choice = _choice(table, candidates, cases, roles, wishes)
    kinds = wishes.kinds
    notes: list[str] = []
    if kinds is None:
        table, notes = column_choice.without_codes(table, [c for c in choice.used if c not in wishes.keep_extremes])
        kinds = column_choice.kinds_of(table, choice.used)
    identifier = column_choice.identifier_among(table, [c for c in candidates if c not in choice.used], cases)
    cases = cases_of(table, roles.group, wishes.visit, identifier)

    paths = listed_files(table, roles.path, images=options.get("images")) if wishes.frames and roles.path else None
    patients = patients_in(table, cases.rows, kinds, paths, strict=True)
    if wishes.kinds is not None:
        patients = with_words_for_blanks(patients, table, cases.rows, kinds)
    if paths and QUALITY in table.columns and QUALITY not in [*wishes.ignore, *roles.labels]:
        patients = [
            replace(patient, quality=grades_of_frames(table, paths, rows))
            for patient, rows in zip(patients, cases.rows.values(), strict=True)
        ]

    site = options.get("site")
    return {
        "patients": patients,
        "labels": labels.values(),
        "kinds": kinds,
        "left_out": {name: why.value for name, why in choice.left_out.items()},
        "identifier": identifier,
        "groups": _of_each_case(table, cases, GROUP, cases.people) if wishes.visit else None,
        "sites": _of_each_case(table, cases, key(site or ""), sites_in(table, site)),
        "held_out": _of_each_case(table, cases, "split", held_out_rows(table, options.get("splits"), paths)),
        "grouping": roles.grouping,
        "key_columns": _key_columns(table, roles, wishes, options),
        "notes": notes,
    }


def _roles_in(table: Table, label: str, wishes: Wishes, options: DataOptions) -> _Roles:
    labels = named_columns(table, label) or [key(label)]
    named = [key(name) for name in (options.get("site"), wishes.visit) if name]
    clinical = [key(name) for name in wishes.kinds or []]
    taken: set[str | None] = {*labels, *named, split_column(table)}

    path = None
    if PATH not in wishes.ignore:
        not_paths = [*taken, *wishes.ignore, *clinical, *(wishes.columns or [])]
        images = options.get("images")
        path = path_column(table, options.get("path"), images=images, taken=not_paths, required=images is not None)
    if path or PATH in table.columns:  # without frames, a mask is something that a patient wears
        taken |= {path, PATH, mask_column(table), QUALITY}

    # A column that is ignored may still be the patient's, and to pass over it would split patients.
    not_groups = [*taken, *clinical]
    group = group_column(table, options.get("group"), label=label, taken=not_groups)
    grouping = grouping_in_words(table, options.get("group"), label=label, taken=not_groups)
    if wishes.visit:
        grouping += f", and {key(wishes.visit)!r} their visits"
    return _Roles(labels=labels, group=group, path=path, taken={*taken, GROUP, group}, grouping=grouping)


def _choice(
    table: Table, candidates: Sequence[str], cases: Cases, roles: _Roles, wishes: Wishes
) -> column_choice.Choice:
    if wishes.kinds is not None:
        return column_choice.Choice([key(name) for name in wishes.kinds], {})
    if wishes.columns is None:
        return column_choice.found_columns(table, candidates, cases, has_frames=roles.path is not None)
    chosen = [name for name in wishes.columns if name not in wishes.ignore]
    column_choice.require_usable(table, chosen, roles.taken, cases)
    return column_choice.Choice(chosen, {})


def _of_each_case[Value](
    table: Table, cases: Cases, column: str, values: Sequence[Value] | None
) -> list[Value | None] | None:
    """From a value for each row."""
    if values is None:
        return None
    return [agreed_value(table, name, rows, column, values, is_text=True) for name, rows in cases.rows.items()]


def _key_columns(table: Table, roles: _Roles, wishes: Wishes, options: DataOptions) -> dict[str, str]:
    # A column `group` that holds the labels or the sites must not become the patient in screening.
    was_passed_over = options.get("group") or any(table.columns.get(GROUP, []))
    group = roles.group or (NO_GROUPS if was_passed_over else None)
    found = {GROUP: group, VISIT: key(wishes.visit or ""), PATH: roles.path}
    return {role: name for role, name in found.items() if name}


def fields_of_folder(
    folder: str | os.PathLike[str], label: str, wishes: Wishes, options: DataOptions
) -> dict[str, Any]:
    if wishes.columns or (wishes.visit and wishes.kinds is None):
        raise ValueError("--columns and --visit name columns, so give a table in place of the folder")
    labelled = read_labelled(folder, label, **options)
    names = labelled.groups or [name_of(image) or "" for image in labelled.images]
    frames: dict[str, list[Source]] = {}
    for name, image in zip(names, labelled.images, strict=True):
        frames.setdefault(name, []).append(image)
    return {
        "patients": [Patient(frames[name], name=name) for name in frames],
        "labels": _of_each_patient(names, labelled.labels, "labels"),
        "sites": _of_each_patient(names, labelled.sites, "sites"),
        "held_out": _of_each_patient(names, labelled.held_out, "splits"),
        "grouping": labelled.grouping,
        "notes": labelled.notes,
    }


def _of_each_patient[Value](
    names: Sequence[str], values: Sequence[Value] | None, what: str
) -> Collection[Value] | None:
    """From a value for each image."""
    if values is None:
        return None
    found: dict[str, Value] = {}
    for name, value in zip(names, values, strict=True):
        if found.setdefault(name, value) != value:
            raise ValueError(
                f"patient {name!r} has two {what}: {found[name]} and {value}; "
                "if they are two people with one name, --group folder1,folder2 keeps them apart"
            )
    return found.values()
