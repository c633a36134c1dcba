"""What each recipe tells the command line about itself, without loading the libraries that fit it."""

import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Option:
    """A keyword of a classifier. `pfdp fit` and `pfdp evaluate` offer it with dashes for its underscores."""

    name: str
    help: str
    #: `int`, `float` or `str`; `Path` for a file or folder that exists; `bool` for --name and --no-name;
    #: `list` for names between commas.
    type: type = str
    #: The values that it may take, if they are few.
    choices: Sequence[str] = ()
    #: What stands for the value in the help.
    metavar: str | None = None


@dataclass(frozen=True, kw_only=True)
class RecipeEntry:
    #: On the command line.
    name: str
    #: Its estimator's name in `pfdp.recipes`.
    classifier: str
    summary: str
    #: Besides those of every recipe: paper, positive, sensitivity, seed and workers.
    options: Sequence[Option] = ()
    extra: str = "learn"


#: Options that several recipes have.
FINDER = Option(name="finder", type=bool, help="Find the throat in each photo.  [default: find it]")
WEIGHTS = Option(name="weights", type=Path, help="A local file of the backbone's weights.")


@cache
def recipes() -> dict[str, RecipeEntry]:
    """By name. Each folder beside this file lists its own in `ENTRIES`."""
    found = {}
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.ispkg:
            for entry in import_module(f"pfdp.recipes.{module.name}").ENTRIES:
                found[entry.name] = entry
    return found


def extra_for(classifier: str) -> str:
    """The extra that a classifier needs."""
    return next((entry.extra for entry in recipes().values() if entry.classifier == classifier), "learn")
