"""Builds an object from the keys and values that a file holds for it."""

import inspect
from collections.abc import Callable
from typing import Any


def from_record[T](build: Callable[..., T], record: Any, what: str) -> T:
    """`build(**record)`, with a message in the file's own terms where the keys do not fit. `what` names the record."""
    if not isinstance(record, dict):
        raise ValueError(f"{what} must hold keys and values")
    parameters = inspect.signature(build).parameters
    for key in record:
        if key not in parameters:
            raise ValueError(f"{what} has the unknown key {key!r}")
    for key, parameter in parameters.items():
        if key not in record and parameter.default is parameter.empty:
            raise ValueError(f"{what} lacks the key {key!r}")
    return build(**record)
