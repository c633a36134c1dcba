"""Public names whose modules load on first use."""

import sys
from collections.abc import Callable
from typing import Any

import lazy_loader

from pfdp.errors import missing_extra


def attach(
    package: str, file: str, extra_for: Callable[[str], str] | None = None
) -> tuple[Callable[[str], Any], list[str]]:
    """A package's `__getattr__` and `__all__`, from the imports in its `__init__.pyi`.

    `extra_for` gives the extra that a name needs, for the message where that is not installed.
    """
    load, _, names = lazy_loader.attach_stub(package, file)

    def load_once(name: str) -> Any:
        try:
            value = load(name)
        except ModuleNotFoundError as error:
            if extra_for is None:
                raise
            raise missing_extra(error, extra_for(name), name) from None
        setattr(sys.modules[package], name, value)  # a look-up through here costs as much as a small kernel
        return value

    return load_once, names
