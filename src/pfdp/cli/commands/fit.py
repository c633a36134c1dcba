"""`pfdp fit`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from pfdp.cli import options
from pfdp.cli.jobs import output
from pfdp.cli.jobs.journal import resume_folder
from pfdp.cli.recipes import make_recipe, recipe_options
from pfdp.recipes.registry import recipes


@click.command(epilog=f"Recipes: {', '.join(recipes())}.")
@click.argument("name", metavar="RECIPE")
@click.argument("data", type=click.Path(exists=True))
@click.option("--out", required=True, type=options.OUTPUT, help="The model file to write.")
@recipe_options
def fit(name: str, data: str, out: Path, label: str, **chosen: Any) -> None:
    """Fit a recipe on DATA: a folder with a subfolder for each class, or a table of path, label and group."""
    options.require_safe_output(out)
    recipe = make_recipe(name, chosen)
    with ExitStack() as stack:
        if "checkpoints" in recipe.get_params():
            recipe.set_params(checkpoints=stack.enter_context(resume_folder(out, "*.checkpoint")))
        problems = recipe.fit_data(data, label)
        recipe.save(out)
    about = recipe.model_.about
    lines = [f"left out {output.located(one.name, one.problem)}" for one in problems]
    lines += [f"left out the column {name!r}: {why}" for name, why in about.get("columns left out", {}).items()]
    lines.append(f"{out}: fitted on {', '.join(f'{size} {label}' for label, size in about['fitted on'].items())}")
    if measured := about.get("measured"):
        lines.append("balanced accuracy {balanced_accuracy}, AUROC {auroc}, by {method}".format(**measured))
    click.echo("\n".join(map(output.printable, lines)), err=True)
    sys.exit(int(bool(problems)))
