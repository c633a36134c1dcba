"""`pfdp evaluate`."""

import json
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import pfdp.learn
from pfdp.atomic import replacing
from pfdp.cli import options
from pfdp.cli.jobs import output
from pfdp.cli.recipes import make_recipe, recipe_options
from pfdp.cli.reports import figures
from pfdp.io.tables.labelled import read_labelled
from pfdp.models.loading import load_model
from pfdp.recipes.registry import recipes


@click.command(epilog=f"Recipes: {', '.join(recipes())}.")
@click.argument("words", metavar="[RECIPE] DATA", nargs=-1, required=True)
@click.option("--model", "model_name", metavar="NAME|FILE", help="Test this model as it is, in place of a recipe.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@options.report
@click.option("--folds", type=click.IntRange(2), help="[default: 5]")
@click.option("--repeats", type=click.IntRange(1), help="Shuffles of the folds.  [default: 3, or 1 with networks]")
@click.option("--sweep", is_flag=True, help="With throat --paper --patches: vary the window, region and templates.")
@recipe_options
def evaluate(
    words: tuple[str, ...],
    model_name: str | None,
    as_json: bool,
    report: Path | None,
    folds: int | None,
    repeats: int | None,
    sweep: bool,
    label: str,
    **chosen: Any,
) -> None:
    """Cross-validate a recipe over groups, or test a saved model."""
    if len(words) != (1 if model_name else 2):
        raise click.UsageError("give either RECIPE DATA, or --model NAME|FILE DATA")
    if sweep and not (words[0] == "throat" and chosen["paper"] and chosen["patches"]):
        raise click.UsageError("--sweep goes with throat --paper --patches DIR")
    shared = options.given(folds=folds, repeats=repeats, seed=chosen["seed"], workers=chosen["workers"])
    for option in options.given(folds=folds, repeats=repeats, **chosen).keys() - {"workers"} if model_name else ():
        raise click.UsageError(f"--{option.replace('_', '-')} goes with a recipe; a model is tested as it is")
    subject = load_model(model_name) if model_name else make_recipe(words[0], chosen)
    with replacing(report) if report else nullcontext() as file:
        evaluation = pfdp.learn.evaluate(
            subject,
            words[-1],
            label=label,
            progress=lambda fits: output.progress(fits, fits.__len__, " fits"),
            **shared,
        )
        summary = dict(evaluation.summary)
        if sweep:
            from pfdp.recipes.throat.sweeps import sweeps

            summary["sweeps"] = sweeps(chosen["patches"], read_labelled(words[-1], label), evaluation.classes)
        if file:
            from pfdp.cli.reports.report import write_evaluation

            write_evaluation(
                file, model_name or words[0] + ", as published" * bool(chosen["paper"]), evaluation, summary
            )
    click.echo(json.dumps(summary) if as_json else figures.as_text(summary))
    sys.exit(int(summary["refused"] > 0))
