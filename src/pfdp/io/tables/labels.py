"""The labels in a table, and the order of the classes that they name."""

import re
from collections.abc import Iterable, Mapping, Sequence

from pfdp.io.tables.cells import MISSING, spelled_alike
from pfdp.io.tables.class_columns import FINDINGS_JOINED_BY, labels_from_columns, named_columns
from pfdp.io.tables.table import Table, key

#: With more, the column is surely not one of labels.
MAX_CLASSES = 100
#: Of two classes, one with such a name is the negative one.
NEGATIVE = frozenset(["normal", "false", "0", "no", "negative", "healthy", "control", "well", "absent", "-"])
#: It keeps a message short enough to read.
_MOST_CLASSES_SHOWN = 20
#: In `relabel`, it stands for every label that is not named.
_EVERY_OTHER = "*"
#: CheXpert's mark for a finding that is uncertain. Beside 1 alone, it is the negative class.
_UNCERTAIN = "-1"
_WHOLE_NUMBER_AS_FLOAT = re.compile(r"^(-?\d+)[.,]0+$")
_SPREADSHEET_ERROR = re.compile(r"#(ref!|value!|div/0!|name\?|num!|null!)")
_BETWEEN_FINDINGS = re.compile(r"[|;,+&/]")
#: A program writes a list of findings as ['A', 'B'].
_STARTS_OF_LIST = ("['", '["')


def labels_in(table: Table, column: str, relabel: Mapping[str, str | None] | None = None) -> list[str | None]:
    """One for each row, with one spelling for each class. None for a row that `relabel` leaves out.

    `column` may name one column for each class, between commas.
    """
    if columns := named_columns(table, column):
        texts = labels_from_columns(table, columns)
    else:
        table.require(column, "--label names the label column")
        texts = table.column(column)
    labels = relabelled([_plain(text) for text in texts], relabel)

    chosen = {compared(new) for new in (relabel or {}).values() if new is not None}
    first_rows: dict[str, int] = {}
    for row, label in enumerate(labels):
        if label is not None:
            first_rows.setdefault(label, row)
    classes = {key(label) for label in first_rows}
    for label, row in first_rows.items():
        if compared(label) not in chosen and (fault := _fault_of(label, classes)):
            raise table.error(row, f"its {column} {fault}")
    return labels


def relabelled(labels: Sequence[str], relabel: Mapping[str, str | None] | None) -> list[str | None]:
    """With one spelling for each class. None for a case to leave out."""
    if relabel is not None and not isinstance(relabel, Mapping):
        raise TypeError(f"relabel must map old labels to new ones, as in {{'flu': 'ill'}}, not {relabel!r}")
    new_by_old = {compared(old): None if new is None else _plain(str(new)) for old, new in (relabel or {}).items()}
    present = {label: compared(label) for label in set(labels)}
    if unknown := new_by_old.keys() - {*present.values(), _EVERY_OTHER}:  # a mistyped one would stay as it is
        raise ValueError(f"--relabel names {min(unknown)!r}, but no case has that label")

    def new_label(label: str) -> str | None:
        if present[label] in new_by_old:
            return new_by_old[present[label]]
        if key(label) in MISSING:  # it takes a pair of its own to give a blank a class
            return None if new_by_old.get(_EVERY_OTHER, label) is None else label
        return new_by_old.get(_EVERY_OTHER, label)

    new_labels = [new_label(label) for label in labels]
    kept = spelled_alike(label for label in new_labels if label is not None)
    if labels and not kept:
        raise ValueError("--relabel leaves out every case")
    spellings = iter(kept)
    return [None if label is None else next(spellings) for label in new_labels]


def _plain(text: str) -> str:
    return _WHOLE_NUMBER_AS_FLOAT.sub(r"\1", text.removesuffix(".") or text)


def compared(label: object) -> str:
    """A label as it is compared: 1.0 is 1, and the order of several findings makes no difference."""
    findings = [key(finding) for finding in _plain(str(label)).split(FINDINGS_JOINED_BY)]
    return FINDINGS_JOINED_BY.join(sorted(findings))


def _fault_of(label: str, classes: set[str]) -> str | None:
    """Why a label can be no class. It is shown only where it is a mere mark, since a column may be private."""
    name = key(label)
    is_minus = name == "-" and "+" in classes
    if (name in MISSING and not is_minus) or _SPREADSHEET_ERROR.fullmatch(name):
        shown = repr(label) if label else "blank"
        return f"is {shown}; label the row, or leave such rows out with --relabel '{label}='"
    if name == _UNCERTAIN and classes == {_UNCERTAIN, "0", "1"}:
        return (
            "is -1, which beside 0 and 1 marks an uncertain case; leave such rows out with --relabel=-1= "
            "or give them a class with --relabel=-1=0 or --relabel=-1=1 (--relabel=-1=-1 keeps three classes)"
        )
    findings = {finding.strip() for finding in _BETWEEN_FINDINGS.split(name)} - {""}
    if len(findings) > 1 and (FINDINGS_JOINED_BY in name or name.startswith(_STARTS_OF_LIST) or findings <= classes):
        return (
            "names several findings, but a case has one class; give each such label a class, as in --relabel 'A|B=A', "
            "or keep the labels you want and leave out the rest, as in --relabel A=A --relabel B=B --relabel '*='"
        )
    return None


def ordered_classes(labels: Iterable[str], positive: object = None) -> tuple[str, ...]:
    """The classes in alphabetical order; but of two, the negative one first."""
    classes = sorted(set(labels), key=key)
    if len(classes) < 2:
        raise ValueError(f"at least two classes are needed, but there is only {', '.join(classes) or 'nothing'}")
    if len(classes) > MAX_CLASSES:
        raise ValueError(f"there are {len(classes)} different labels, over the limit of {MAX_CLASSES} classes")

    if positive is None:
        negatives = [name for name in classes if key(name) in NEGATIVE]
    else:
        negatives = [name for name in classes if key(name) != key(str(positive))]
        if len(negatives) == len(classes):
            shown = ", ".join(classes[:_MOST_CLASSES_SHOWN])
            raise ValueError(f"the positive class {str(positive)!r} is not one of {shown}")
    if len(classes) > 2:
        return tuple(classes)

    first, second = classes
    if negatives == [first]:
        return first, second
    if negatives == [second]:
        return second, first
    raise ValueError(f"say which of {first!r} and {second!r} is the positive class, with --positive")
