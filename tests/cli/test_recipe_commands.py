"""The commands that are built from the recipes' own declarations."""

import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import pfdp.recipes
from pfdp.cli import recipe_commands
from pfdp.cli.commands.evaluate import evaluate
from pfdp.cli.commands.fit import fit
from pfdp.cli.recipe_commands import RecipeCommands
from pfdp.cli.recipe_options import classifier_options
from pfdp.io.tables.options import DataOptions
from pfdp.recipes.registry import Option, RecipeEntry, recipes

SHARED = {"--force", "--label", "--paper", "--positive", "--sensitivity", "--seed", "--workers", "--help"}
READING = {"--group", "--site", "--path", "--images", "--encoding", "--relabel", "--splits"}
SHARED |= READING
THROAT = {"--finder", "--decision", "--templates", "--at-least", "--patches", "--copies"}


def help_of(group, *words):
    done = CliRunner().invoke(group, [*words, "--help"])
    assert done.exit_code == 0, done.output
    return done.output


def flags_in(text):
    return set(re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE))


def parsed(group, line):
    """The name of the command that a line reaches, and the values that it gets."""
    context = group.make_context(group.name, line.split())
    if context.command is group:
        name, command, rest = group.resolve_command(context, group._recipe_first(context, line.split()))
        context = command.make_context(name, rest, context)
    return context.info_name, {name: value for name, value in context.params.items() if value is not None}


def test_a_recipes_help_has_its_own_options_and_the_shared_ones():
    assert flags_in(help_of(fit, "throat")) == SHARED | THROAT | {"--out"}
    assert flags_in(help_of(fit, "xray")) == SHARED | {"--classifier", "--out"}
    evaluating = SHARED | {"--json", "--report", "--folds", "--repeats"}
    assert flags_in(help_of(evaluate, "throat")) == evaluating | THROAT | {"--sweep"}
    assert flags_in(help_of(evaluate, "xray")) == evaluating | {"--classifier"}


@pytest.mark.parametrize("group", [fit, evaluate])
def test_the_help_lists_the_recipes(group):
    text = " ".join(help_of(group).split())
    for name, entry in recipes().items():
        assert text.count(f"{name} {entry.summary}") == 1


@pytest.mark.parametrize("words", ["--help", "fit --help", "fit influenza --help", "evaluate throat --help"])
def test_the_help_needs_no_extra(words):
    script = (
        "import sys; sys.modules.update(dict.fromkeys('sklearn scipy numba torch cv2 onnxruntime'.split()));"
        "from pfdp.cli.main import main; main()"
    )
    assert subprocess.check_output([sys.executable, "-c", script, *words.split()], text=True).startswith("Usage:")


@pytest.mark.parametrize("entry", recipes().values(), ids=recipes())
def test_every_option_is_a_keyword_of_the_classifier(entry):
    if entry.extra == "deep":
        pytest.importorskip("catboost")
    keywords = getattr(pfdp.recipes, entry.classifier)().get_params()
    options = {parameter.name for parameter in fit.by_recipe[entry.name].params} - {"data", "out", "force", "label"}
    assert options - set(DataOptions.__annotations__) <= set(keywords)


@pytest.mark.parametrize(
    "line",
    [
        "throat . --out m.json --no-finder --templates 3",
        "--out m.json --no-finder --templates 3 throat .",
        "--templates=3 --no-finder throat --out=m.json .",
        "--out m.json --templates 3 --no-finder -- throat .",
    ],
)
def test_options_may_stand_anywhere(line):
    values = {"data": ".", "out": Path("m.json"), "force": False, "label": "label", "finder": False, "templates": 3}
    assert parsed(fit, line) == ("throat", values)


def test_a_value_is_taken_for_neither_a_recipe_nor_an_option():
    name, values = parsed(fit, "--out throat --positive --variant xray .")
    assert (name, values["out"], values["positive"]) == ("xray", Path("throat"), "--variant")


def test_choices_and_lists():
    assert parsed(evaluate, "--variant m1 --json pallor-eye .")[1]["variant"] == "M1"
    assert parsed(evaluate, "influenza . --ignore a,b --ignore c")[1]["ignore"] == ["a", "b", "c"]


@pytest.mark.parametrize("line", ["--model throat .", ". --model throat", "--label label --model=throat ."])
def test_a_model_takes_the_place_of_a_recipe(line):
    values = {"data": ".", "model_name": "throat", "as_json": False, "force": False, "label": "label"}
    assert parsed(evaluate, line)[1] == values


@pytest.mark.parametrize(
    ("group", "line", "message"),
    [
        (fit, "throat . --out m --variant M1", "--variant does not go with the recipe throat; it goes with pallor-eye"),
        (fit, "--no-finder xray . --out m", "--no-finder does not go with the recipe xray"),
        (fit, "--output m throat .", "No such option"),
        (fit, "--out m", "name a recipe"),
        (fit, "influenza . --out m --specificity 90", "not in the range"),
        (evaluate, "xray . --sweep", "--sweep does not go with the recipe xray; it goes with throat"),
        (evaluate, "throat . --sweep --paper", "--sweep goes with --paper and --patches"),
        (evaluate, "--model throat . --folds 3", "--folds goes with a recipe"),
        (evaluate, "--model throat xray .", "either RECIPE DATA"),
    ],
)
def test_mistakes(group, line, message):
    done = CliRunner().invoke(group, line.split())
    assert done.exit_code == 2
    assert message in done.output


def test_a_new_recipe_needs_only_its_entry(monkeypatch):
    option = Option(name="light_level", type=float, help="Of the lamp.")
    entry = RecipeEntry(name="ear", classifier="EarClassifier", summary="An eardrum.", options=[option])
    monkeypatch.setattr(recipe_commands, "recipes", lambda: {"ear": entry})

    def command_for(entry):
        @click.command(entry.name)
        @classifier_options(entry)
        def command(light_level, **shared):
            click.echo(light_level)

        return command

    group = RecipeCommands("fit", command_for=command_for)
    assert CliRunner().invoke(group, ["--light-level", "0.5", "ear"]).output == "0.5\n"
