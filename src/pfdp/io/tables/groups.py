"""Finds the columns that say which patient and which site each row belongs to."""

import re
from collections.abc import Collection
from typing import NamedTuple

from pfdp.errors import TableError
from pfdp.io.tables.cells import MISSING, plain_number, spelled_alike
from pfdp.io.tables.identifiers import has_many_values, is_repeating_identifier
from pfdp.io.tables.table import GROUP, LABEL, MASK, PATH, QUALITY, Table, key

#: As the group, it says that each row is a patient by itself.
NO_GROUPS = "none"
PERSON = "patient(?:en)?|paciente|subject|participant|person"
_ID = "id|identifier|no|nr|num|number|code|name|ref|#"
#: Names of the patient's column, less spaces and stops, the surest first. "PT" and "case" alone are other things.
_COLUMN_NAMES = (GROUP, f"pid|mrn|({PERSON})({_ID})?|({_ID})({PERSON})|(group|pat|pt|subj)({_ID})")
#: One patient may be several cases, so this name serves only where nothing else repeats.
_NAME_OF_CASE = re.compile(f"case({_ID})")
#: These may name other things too: the arm of a study, and the number of a picture.
_NAME_OF_ARM = re.compile(f"{GROUP}({_ID})?")
_NAME_OF_PICTURE = "pid"
_SPACES_AND_STOPS = re.compile(r"[ _.:'-]")
#: A title that calls its column an identifier, of whatever thing: "lesion_id", "ID visite" or "StudyID".
_TITLE_OF_ID = re.compile(r"(?i:(^|[\W_])(id|uu?id|identifier)($|[\W_]))|[a-z](ID|Id|UID)$")


class Grouping(NamedTuple):
    #: The patient of each case, or None if each is its own.
    names: list[str] | None
    #: Where they came from.
    words: str


def group_column(
    table: Table, group: str | None = None, *, label: str = LABEL, taken: Collection[str | None] = ()
) -> str | None:
    """The column that `group` names, or else one whose name says that it is the patient.

    Failing that, any column that looks like a repeating identifier is an error, since to pass over it might split
    patients. The `label` column helps to tell, and those `taken` have another use.
    """
    if group is not None:
        if key(group) == NO_GROUPS:
            return None
        table.require(group, "--group names the patient's column, or is none")
        return key(group)

    taken = [label, *taken]
    column = named_group_column(table, taken)
    if column is not None:
        _require_no_rival(table, column, taken)
    if column is None or _is_doubtful(column, table.columns[column]):
        free = [name for name in _free_columns(table, taken) if name not in (column, PATH, LABEL, MASK, QUALITY)]
        _require_no_identifier(table, free, label)
    return column


def named_group_column(table: Table, taken: Collection[str | None] = ()) -> str | None:
    """The column whose name says that it is the patient. Those `taken` have another use."""
    free = _free_columns(table, taken)
    for pattern in _COLUMN_NAMES:
        for name in free:
            if re.fullmatch(pattern, _bare_name(name)):
                return name
    if "id" in free and _repeats(table.columns["id"]):  # so it is not that of the row
        return "id"
    return next(filter(_names_cases, free), None)


def groups_in(
    table: Table, group: str | None = None, *, label: str = LABEL, taken: Collection[str | None] = ()
) -> list[str] | None:
    """The patient of each row, or None if no column gives it."""
    column = group_column(table, group, label=label, taken=taken)
    return None if column is None else _names_in(table, column, "patient")


def grouping_in_words(
    table: Table, group: str | None = None, *, label: str = LABEL, taken: Collection[str | None] = ()
) -> str:
    """Where the groups come from. It names a column, and never a value."""
    column = group_column(table, group, label=label, taken=taken)
    if column is not None:
        return f"the column {column!r} gives the patients"
    if group is not None:
        return "each row is taken for its own patient, as --group none says"
    return "each row is taken for its own patient, since no column names one (--group does)"


def sites_in(table: Table, site: str | None) -> list[str] | None:
    """The site of each row, or None if no column is named."""
    if site is None:
        return None
    table.require(site, "--site names the column of sites")
    return _names_in(table, key(site), "site")


def _free_columns(table: Table, taken: Collection[str | None]) -> list[str]:
    others = {key(name) for name in taken if name}
    filled = [name for name, cells in table.columns.items() if any(cells) or name in table.bare_formulas]
    return [name for name in filled if name not in others]


def _repeats(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return len(set(filled)) < len(filled)


def _names_cases(name: str) -> bool:
    return bool(_NAME_OF_CASE.fullmatch(_bare_name(name)))


def _is_doubtful(name: str, cells: list[str]) -> bool:
    """Whether its cells are those of the other thing that its name may mean."""
    if _NAME_OF_ARM.fullmatch(_bare_name(name)):
        return not has_many_values(cells)
    return (_names_cases(name) or _bare_name(name) == _NAME_OF_PICTURE) and not _repeats(cells)


def _require_no_rival(table: Table, column: str, taken: Collection[str | None]) -> None:
    """A name with two meanings does not overrule another column of patients that disagrees with it."""
    if not (_NAME_OF_ARM.fullmatch(_bare_name(column)) or _bare_name(column) == _NAME_OF_PICTURE):
        return
    rival = named_group_column(table, [*taken, column])
    if rival is None or _names_cases(rival):
        return
    cells = table.columns[column]
    rows = zip(map(key, cells), map(key, table.columns[rival]), strict=True)
    pairs = {(own, other) for own, other in rows if other not in MISSING}
    splits_patients = len(pairs) > len({other for _, other in pairs})
    joins_patients = len(pairs) > len({own for own, _ in pairs})
    if splits_patients or (joins_patients and not has_many_values(cells)):
        raise TableError(
            f"{table.path}: either {column!r} or {rival!r} could be the patient's column, and they disagree; "
            f"add --group {rival!r} or --group {column!r}"
        )


def _bare_name(name: str) -> str:
    """Forms put a question's section in front of its name, as in "intake/patient_id"."""
    question = name.rpartition("/")[2]
    return _SPACES_AND_STOPS.sub("", name if question == GROUP else question)


def _require_no_identifier(table: Table, names: list[str], label: str) -> None:
    labels = [key(text) for text in table.columns.get(key(label), [])]
    named_so = {name for name in names if _TITLE_OF_ID.search(table.titles.get(name, name))}
    repeating = [
        name for name in names if is_repeating_identifier(table.columns[name], labels, named_so=name in named_so)
    ]
    if repeating:
        likeliest = max(repeating, key=lambda name: (name in named_so, len(set(table.columns[name]))))
        others = "".join(f", as does {name!r}" for name in repeating if name != likeliest)
        raise TableError(
            f"{table.path}: the column {likeliest!r} looks like an identifier that repeats{others}. "
            f"If it tells the patient, add --group {likeliest!r}; if each row is its own patient, add --group none"
        )


def _names_in(table: Table, column: str, thing: str) -> list[str]:
    cells = table.column(column)
    for index, cell in enumerate(cells):
        # Merged cells and "same as above" look like this, and a guess could split a patient. "NA" may be initials.
        if key(cell) in MISSING - {"na"}:
            raise table.error(index, f"its {column} is blank; give every row its {thing}")
    return spelled_alike(plain_number(cell) for cell in cells)
