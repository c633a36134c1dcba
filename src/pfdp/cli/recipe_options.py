"""From the options that a recipe declares to click's options, and from their values to its classifier."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import pfdp.recipes
from pfdp.cli import options
from pfdp.cli.terminal import show_epochs
from pfdp.recipes.registry import RATE_LIMITS, Option, RecipeEntry

if TYPE_CHECKING:
    from pfdp.learn.recipe import Recipe

#: The greatest seed that the classifiers take.
_LARGEST_SEED = 2**31
#: The keywords that every classifier has.
_SHARED = [
    click.option("--paper", is_flag=True, default=None, help="The method as published."),
    click.option(
        "--positive",
        metavar="CLASS",
        help="Of two classes, the one to detect.  [default: the one that is not normal, false or 0]",
    ),
    click.option(
        "--sensitivity",
        type=click.FloatRange(*RATE_LIMITS),
        help="With two classes: the operating point, such as 0.95.",
    ),
    click.option("--seed", type=click.IntRange(0, _LARGEST_SEED), help="For every random choice.  [default: 0]"),
    options.workers,
]


def flag_for(name: str) -> str:
    """From `at_least` to `--at-least`."""
    return "--" + name.replace("_", "-")


def classifier_options(entry: RecipeEntry) -> options.Decorator:
    """The recipe's own options, then the shared ones. Each arrives under its keyword, and is None if not given."""
    return options.combined([*map(_click_option, entry.options), *_SHARED])


def _click_option(option: Option) -> options.Decorator:
    flags = flag_for(option.name)
    metavar = option.metavar
    settings: dict[str, Any]
    if option.type is bool:
        flags += "/" + flag_for(f"no_{option.name}")
        settings = {"default": None}
    elif option.type is list:
        settings = {"multiple": True, "callback": _names_between_commas}
    elif option.type is Path:
        settings = {"type": click.Path(exists=True)}
    elif option.choices:
        settings = {"type": click.Choice(option.choices, case_sensitive=False)}
        metavar = metavar or f"[{'|'.join(option.choices)}]"  # click would show them in lower case
    elif option.limits and option.type is int:
        settings = {"type": click.IntRange(int(option.limits[0]), int(option.limits[1]))}
    elif option.limits:
        settings = {"type": click.FloatRange(*option.limits)}
    else:
        settings = {"type": option.type}
    return click.option(flags, option.name, metavar=metavar, help=option.help, **settings)


def _names_between_commas(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    """The option may also be repeated."""
    names = [name for value in values for name in value.split(",") if name.strip()]
    return names or None


def make_classifier(entry: RecipeEntry, keywords: Mapping[str, Any]) -> Recipe[Any]:
    """Only now are the libraries that fit it loaded."""
    classifier: Recipe[Any] = getattr(pfdp.recipes, entry.classifier)(**keywords)
    if classifier.fits_networks:
        classifier.set_params(progress=show_epochs)
    return classifier
