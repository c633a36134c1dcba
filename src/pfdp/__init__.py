"""Fast, exact image matching and medical image screening on CPUs."""

from importlib import import_module
from typing import Any

from pfdp import lazy
from pfdp.runtime import isa  # noqa: F401  (a build that cannot run is reported now, not in the middle of a job)

_load, __all__ = lazy.attach(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("pfdp")
    return _load(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
