"""Public names whose modules load on first use."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

from pfdp.errors import require


def exports(
    package: str, modules: dict[str, list[str]], extra: Callable[[str], str] | None = None
) -> Callable[[str], Any]:
    """A package's `__getattr__`. `modules` lists its modules' names, and `extra` gives what a module needs."""

    def load(name: str) -> Any:
        for module, names in modules.items():
            if name in names:
                path = f"{package}.{module}"
                value = getattr(require(path, extra(module), name) if extra else import_module(path), name)
                setattr(sys.modules[package], name, value)
                return value
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return load
