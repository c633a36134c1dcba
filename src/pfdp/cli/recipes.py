"""The recipe options that `pfdp fit` and `pfdp evaluate` share."""

from collections.abc import Callable
from typing import Any

import click

import pfdp.recipes
from pfdp.cli import options
from pfdp.recipes import RECIPES

_RATE = click.FloatRange(0.01, 1)
_OPTIONS = [
    click.option("--paper", is_flag=True, default=None, help="The method as published."),
    click.option("--label", default="label", help="The table's label column.  [default: label]"),
    click.option("--positive", metavar="CLASS", help="[default: the class that is not normal, false or 0]"),
    click.option("--seed", type=click.IntRange(0, 2**31), help="[default: 0]"),
    options.workers,
    click.option("--sensitivity", type=_RATE, help="With two classes: the operating point, such as 0.95."),
    click.option("--decision", type=click.Choice(["score", "rules", "any"]), help="throat.  [default: score]"),
    click.option("--templates", type=int, help="throat: how many, up to 32."),
    click.option("--at-least", type=int, help="throat: the rules that must hold.  [default: most]"),
    click.option("--patches", type=click.Path(exists=True), help="throat: a folder of exudate patches."),
    click.option("--copies", type=int, help="throat: copies of each photo; 1 is no augmentation."),
    click.option("--classifier", type=click.Choice(["logistic", "svm"]), help="xray --paper.  [default: logistic]"),
    click.option("--backbone", metavar="NAME", help="tongue --paper: a timm model."),
    click.option("--weights", type=click.Path(exists=True), help="A local file of the backbone's weights."),
    click.option("--variant", type=click.Choice(["M1", "M2"], False), help="pallor --paper: the paper's model."),
    click.option("--first", metavar="CLASS", help="pallor --paper: the class that the hierarchy splits off first."),
]


def recipe_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in reversed(_OPTIONS):
        command = decorate(command)
    return command


def make_recipe(name: str, chosen: dict[str, Any]) -> Any:
    if name not in RECIPES:
        raise click.UsageError(f"there is no recipe {name!r}; choose from {', '.join(RECIPES)}")
    recipe, chosen = getattr(pfdp.recipes, RECIPES[name])(), options.given(**chosen)
    for option in chosen.keys() - recipe.get_params():
        raise click.UsageError(f"--{option.replace('_', '-')} does not go with the recipe {name}")
    return recipe.set_params(**chosen)
