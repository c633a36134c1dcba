"""What each recipe tells the command line about itself, without loading the libraries that fit it."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from pfdp.io.tables.options import DataOptions

#: A table: each row's figures by name, under the row's title.
type Figures = Mapping[str, Mapping[str, Any]]
#: Of a sensitivity or a specificity, as the classifiers take them.
RATE_LIMITS = (0.01, 1.0)


@dataclass(frozen=True, kw_only=True)
class Option:
    """A keyword of a classifier. `pfdp fit` and `pfdp evaluate` offer it with dashes for its underscores."""

    name: str
    help: str
    #: `int`, `float` or `str`; `Path` for a file or folder that exists; `bool` for --name and --no-name;
    #: `list` for names between commas.
    type: type = str
    #: The values that it may take, if they are few. Their letter case is free on the command line.
    choices: Sequence[str] = ()
    #: The least and the greatest value of a number.
    limits: tuple[float, float] | None = None
    #: What stands for the value in the help.
    metavar: str | None = None


@dataclass(frozen=True, kw_only=True)
class StudyInput:
    """What a study is given."""

    #: The classifier's keywords that the user set.
    options: Mapping[str, Any]
    #: The folder or table, and the name of the table's label column.
    data: str
    label: str
    #: How to read it.
    reading: DataOptions
    classes: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Study:
    """A further table of figures, which a flag of `pfdp evaluate` asks for."""

    #: The flag, without its dashes.
    name: str
    help: str
    #: The options that must be given with it.
    needs: Sequence[str] = ()
    #: The table's key in the JSON summary, and its heading for people.
    key: str
    title: str
    measure: Callable[[StudyInput], Figures]


@dataclass(frozen=True, kw_only=True)
class RecipeEntry:
    """One recipe, as `pfdp fit` and `pfdp evaluate` know it."""

    #: On the command line.
    name: str
    #: Its estimator's name in `pfdp.recipes`.
    classifier: str
    summary: str
    #: Besides those of every recipe: paper, positive, sensitivity, seed and workers.
    options: Sequence[Option] = ()
    studies: Sequence[Study] = ()
    #: The extra that fitting needs.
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
    for entry in recipes().values():
        if entry.classifier == classifier:
            return entry.extra
    return "learn"
