"""The recipe options that `pfdp fit` and `pfdp evaluate` share."""

import sys
from collections.abc import Callable
from typing import Any

import click

import pfdp.recipes
from pfdp.cli import options
from pfdp.recipes.registry import recipes


def _columns(ctx: click.Context, param: click.Parameter, lists: tuple[str, ...]) -> list[str] | None:
    return [name for names in lists for name in names.split(",") if name.strip()] or None


_RATE = click.FloatRange(0.01, 1)
_OPTIONS = [
    click.option("--paper", is_flag=True, default=None, help="The method as published."),
    click.option("--label", default="label", help="The table's label column.  [default: label]"),
    click.option("--positive", metavar="CLASS", help="[default: the class that is not normal, false or 0]"),
    click.option("--seed", type=click.IntRange(0, 2**31), help="[default: 0]"),
    options.workers,
    click.option("--sensitivity", type=_RATE, help="With two classes: the operating point, such as 0.95."),
    click.option(
        "--finder/--no-finder", default=None, help="throat, influenza: find the throat in each photo.  [default: find]"
    ),
    click.option("--decision", type=click.Choice(["score", "rules", "any"]), help="throat.  [default: score]"),
    click.option("--templates", type=int, help="throat: how many, up to 32."),
    click.option("--at-least", type=int, help="throat: the rules that must hold.  [default: most]"),
    click.option("--patches", type=click.Path(exists=True), help="throat: a folder of exudate patches."),
    click.option("--copies", type=int, help="throat: copies of each photo; 1 is no augmentation."),
    click.option("--classifier", type=click.Choice(["logistic", "svm"]), help="xray --paper.  [default: logistic]"),
    click.option("--backbone", metavar="NAME", help="influenza, tongue --paper: a timm model."),
    click.option("--weights", type=click.Path(exists=True), help="A local file of the backbone's weights."),
    click.option("--variant", type=click.Choice(["M1", "M2"], False), help="pallor --paper: the paper's model."),
    click.option("--first", metavar="CLASS", help="pallor --paper: the class that the hierarchy splits off first."),
    click.option(
        "--ignore", multiple=True, metavar="COLUMN,...", callback=_columns, help="influenza: columns to leave out."
    ),
    click.option("--specificity", type=_RATE, help="influenza: the operating point."),
    click.option("--views", type=int, help="influenza: the most frames to keep of a patient.  [default: 5]"),
    click.option("--epochs", type=int, help="influenza: passes over the photos for each network."),
    click.option("--inner-folds", type=int, help="influenza: the folds that are stacked and averaged.  [default: 5]"),
]


def recipe_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in reversed(_OPTIONS):
        command = decorate(command)
    return command


def make_recipe(name: str, chosen: dict[str, Any]) -> Any:
    if name not in recipes():
        raise click.UsageError(f"there is no recipe {name!r}; choose from {', '.join(recipes())}")
    recipe, chosen = getattr(pfdp.recipes, recipes()[name].classifier)(), options.given(**chosen)
    for option in chosen.keys() - recipe.get_params():
        raise click.UsageError(f"--{option.replace('_', '-')} does not go with the recipe {name}")
    if "progress" in recipe.get_params():
        chosen["progress"] = _show_epochs
    return recipe.set_params(**chosen)


def _show_epochs(done: int, total: int) -> None:
    """One line that is rewritten on a terminal, and about twenty in a log."""
    if sys.stderr.isatty():
        click.echo(f"\rfitting networks: epoch {done} of {total}", nl=done == total, err=True)
    elif 20 * done // total > 20 * (done - 1) // total:
        click.echo(f"fitting networks: epoch {done} of {total}", err=True)
