"""Which of two labels an estimator takes for the positive class."""

from pfdp.array_types import Array
from pfdp.io.tables.labels import NEGATIVE, ordered_classes
from pfdp.io.tables.table import key

_RECODING = (
    "scikit-learn recodes labels as 0 and 1 in sorted order, in cross_val_predict and in its ensembles; "
    "give labels that are true, or 1, for the positive class, as in y == 'ill', with positive=True"
)


def classes_in_order(labels: Array, positive: object, *, may_choose: bool) -> tuple[str, ...]:
    """From the distinct labels in sorted order. Of two, the negative one comes first.

    Where neither the labels nor `positive` tell, it is the later number or, if it `may_choose`, the later word.
    """
    names = [str(label) for label in labels]
    if len({key(name) for name in names}) < len(names):
        raise ValueError(f"some labels differ only in case or spacing: {names}")
    positive = next((label for label in labels if label == positive), positive)
    is_unclear = positive is None and len(names) == 2 and sum(key(name) in NEGATIVE for name in names) != 1
    if is_unclear and (labels.dtype.kind in "biuf" or may_choose):
        positive = names[1]  # as everywhere in scikit-learn
    return ordered_classes(names, positive)


def refuse_unclear_codes(labels: Array, positive: object, *, is_one_sided: bool) -> None:
    """For an estimator that scikit-learn fits, whose 0 may stand for "ill" and whose 1 for "normal"."""
    if labels.dtype.kind not in "iu" or labels.tolist() != [0, 1]:
        return
    # Even positive=1 is unclear, since of the labels 1 and 2 it is the 2 that becomes 1. True always becomes 1.
    if is_one_sided and not isinstance(positive, bool):
        raise ValueError(f"this fit depends on which class is positive, and 0 and 1 do not tell it here: {_RECODING}")
    if positive not in (None, 0, 1, "0", "1"):
        raise ValueError(f"the positive class {positive!r} is not one of 0, 1: {_RECODING}")
