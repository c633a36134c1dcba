"""Chooses among the builds of the core, one for each instruction set."""

import os
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING


def load(build: str) -> ModuleType:
    return import_module(f"pfdp._core_{build}")


#: The builds that this processor runs, slowest first.
available: list[str] = load("baseline").instruction_sets()
#: The build in use.
name = os.environ.get("PFDP_ISA", "").lower() or available[-1]
if name not in available:
    raise ImportError(f"PFDP_ISA is {name!r}, but this processor runs only: {', '.join(available)}")

if TYPE_CHECKING:
    from pfdp import _core

    core = _core
else:
    core = load(name)
