"""A group with one command for each recipe, as `pfdp fit` and `pfdp evaluate` are."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import click

from pfdp.recipes.registry import RecipeEntry, recipes


@dataclass
class Words:
    """A command line, sorted just enough to tell which command it is meant for."""

    #: The options, without their values.
    flags: list[str] = field(default_factory=list)
    #: The indices of the words that are neither an option nor its value.
    arguments: list[int] = field(default_factory=list)


def sort_words(words: list[str], commands: Iterable[click.Command]) -> Words:
    """`commands` tell which options take a value."""
    takes_value = set()
    for command in commands:
        for option in _options_of(command):
            if not option.is_flag:
                takes_value.update(option.opts)
    found = Words()
    remaining = enumerate(words)
    for index, word in remaining:
        if word == "--":
            found.arguments.extend(range(index + 1, len(words)))
            break
        if word == "-" or not word.startswith("-"):
            found.arguments.append(index)
            continue
        flag, _, _ = word.partition("=")
        found.flags.append(flag)
        if word in takes_value:
            next(remaining, None)
    return found


def _options_of(command: click.Command) -> list[click.Option]:
    return [parameter for parameter in command.params if isinstance(parameter, click.Option)]


def flags_of(command: click.Command) -> set[str]:
    return {flag for option in _options_of(command) for flag in (*option.opts, *option.secondary_opts)}


class RecipeCommands(click.Group):
    """Unlike a plain group, it takes a command's options before the command's name too."""

    def __init__(self, name: str, *, command_for: Callable[[RecipeEntry], click.Command], **settings: Any) -> None:
        super().__init__(name, subcommand_metavar="RECIPE DATA", **settings)
        self._command_for = command_for

    @cached_property
    def by_recipe(self) -> dict[str, click.Command]:
        return {name: self._command_for(entry) for name, entry in recipes().items()}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.by_recipe)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.by_recipe.get(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Recipes"):
            formatter.write_dl([(name, entry.summary) for name, entry in recipes().items()])
        formatter.write_paragraph()
        formatter.write_text(f"For a recipe's options, run: {ctx.command_path} RECIPE --help")

    def recipes_with(self, flag: str) -> list[str]:
        return [name for name, command in self.by_recipe.items() if flag in flags_of(command)]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and not ctx.resilient_parsing:  # which is set while the shell completes an unfinished line
            args = self._recipe_first(ctx, args)
        return super().parse_args(ctx, args)

    def _recipe_first(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = sort_words(args, self.by_recipe.values())
        if not words.arguments:
            if set(words.flags).isdisjoint(ctx.help_option_names):
                ctx.fail(f"name a recipe; choose from {', '.join(self.by_recipe)}")
            return ["--help"]
        index = words.arguments[0]
        name = args[index]
        if name not in self.by_recipe:
            self._require_known(ctx, words.flags)  # the value of a mistyped option looks like a recipe's name
            ctx.fail(self.no_such_recipe(name, words))
        for flag in words.flags:
            owners = self.recipes_with(flag)
            if owners and name not in owners:
                ctx.fail(f"{flag} does not go with the recipe {name}; it goes with {', '.join(owners)}")
        return [name, *args[:index], *args[index + 1 :]]

    def _require_known(self, ctx: click.Context, flags: list[str]) -> None:
        for flag in flags:
            if flag not in ctx.help_option_names and not self.recipes_with(flag):
                raise click.NoSuchOption(flag, ctx=ctx)

    def no_such_recipe(self, name: str, words: Words) -> str:
        """The message for a first argument that is no recipe."""
        return f"there is no recipe {name!r}; choose from {', '.join(self.by_recipe)}"
