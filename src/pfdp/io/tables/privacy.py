"""What may be kept of a clinical column: nothing that only a few patients share."""

from collections import Counter
from collections.abc import Hashable, Iterable

#: The usual least count for a published cell of health statistics.
LEAST_PATIENTS = 5
#: The reasons for leaving a column out, in words for a person.
FEW_SHARE_ITS_VALUES = f"most of its values are shared by fewer than {LEAST_PATIENTS} patients, and so are private"
FEW_HAVE_A_VALUE = f"fewer than {LEAST_PATIENTS} patients have a value, or one that differs from the rest"


def shared_values[Value: Hashable](values: Iterable[Value | None], owners: Iterable[Hashable]) -> list[Value]:
    """The values that enough patients have. `owners` holds the patient of each value, and None is a blank.

    There are none if most patients have rarer ones: in a column of names, even the common names are private.
    """
    counts = Counter(value for value, _ in set(zip(values, owners, strict=True)) if value is not None)
    shared = [value for value, count in counts.items() if count >= LEAST_PATIENTS]
    return shared if 2 * sum(counts[value] for value in shared) >= counts.total() else []


def can_be_averaged(numbers: Iterable[float | None], owners: Iterable[Hashable]) -> bool:
    """Whether their mean and spread give nobody's number away, as they do if all but one patient have 0."""
    pairs = {(number, owner) for number, owner in zip(numbers, owners, strict=True) if number is not None}
    shared_by_many = [
        number for number, count in Counter(number for number, _ in pairs).most_common(2) if count >= LEAST_PATIENTS
    ]
    if len(shared_by_many) == 1:
        pairs = {(number, owner) for number, owner in pairs if number not in shared_by_many}
    return len({owner for _, owner in pairs}) >= LEAST_PATIENTS
