"""The labels in a table, and the order of the classes that they name."""

from collections.abc import Iterable

from pfdp.io.tables.cells import MISSING, plain_number, spelled_alike
from pfdp.io.tables.table import Table, key

#: With more, the column is surely not one of labels.
MAX_CLASSES = 100
#: Of two classes, one with such a name is the negative one.
NEGATIVE = frozenset(["normal", "false", "0", "no", "negative", "healthy", "control", "well", "absent", "-"])
#: It keeps a message short enough to read.
_MOST_CLASSES_SHOWN = 20


def labels_in(table: Table, column: str) -> list[str]:
    """One for each row, with one spelling for each class."""
    texts = table.column(column)
    missing = MISSING
    if "+" in texts:  # then "-" is the other class
        missing = MISSING - {"-"}
    for index, text in enumerate(texts):
        if key(text) in missing:
            shown = repr(text) if text else "blank"
            raise table.error(index, f"its {column} is {shown}; label the row or remove it")
    without_full_stops = [text.removesuffix(".") or text for text in texts]
    return spelled_alike(plain_number(text) for text in without_full_stops)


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
