"""Turns the plain values of a model file into its parts, and tells damage in the file's own terms."""

from collections.abc import Callable
from typing import Any

from pfdp.models.band import Band
from pfdp.records import from_record

#: What Python raises where a value of the wrong kind is used. Its messages speak of the code, not of the file.
WRONG_KIND = (LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, MemoryError)


def build_shared(content: dict[str, Any]) -> None:
    """The parts that every kind of model has."""
    build_part(content, "classes", tuple)
    build_part(content, "uncertain", lambda band: from_record(Band, band, "the uncertain band"))


def build_part(content: dict[str, Any], key: str, build: Callable[[Any], object], *, may_be_null: bool = False) -> Any:
    """Replace the plain value of a key by the object that it stands for, and return that."""
    if key not in content:
        raise ValueError(f"{key!r} is missing")
    if content[key] is None and may_be_null:
        return None
    try:
        content[key] = build(content[key])
    except KeyError as error:
        raise ValueError(f"in {key!r}, {error} is missing") from None
    except WRONG_KIND:
        raise ValueError(f"in {key!r}, a value is of the wrong kind") from None
    return content[key]
