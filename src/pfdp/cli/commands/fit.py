"""`pfdp fit`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from pfdp.cli import options
from pfdp.cli.destinations import require_model_name, require_separate
from pfdp.cli.jobs.result_rows import named_problem
from pfdp.cli.outputs import kinds
from pfdp.cli.outputs.claims import claimed
from pfdp.cli.recipe_commands import RecipeCommands
from pfdp.cli.recipe_options import classifier_options, make_classifier
from pfdp.cli.status import ExitStatus, status_after
from pfdp.cli.terminal import tell
from pfdp.recipes.registry import RecipeEntry

_HELP = "Fit a recipe on DATA: a folder with a subfolder for each class, or a table of path, label and group."
#: The files in which a classifier that fits networks keeps its finished epochs.
_CHECKPOINTS = "*.checkpoint"


def _command_for(entry: RecipeEntry) -> click.Command:
    @click.command(entry.name, help=f"{entry.summary}\n\n{_HELP}")
    @options.data
    @click.option("--out", required=True, type=options.OUTPUT, help="The model file to write.")
    @options.force
    @options.label
    @classifier_options(entry)
    def command(data: str, out: Path, force: bool, label: str, **keywords: Any) -> None:
        sys.exit(_fit(entry, options.given(**keywords), data, label, out, force=force))

    return command


fit = RecipeCommands("fit", command_for=_command_for, help=_HELP, short_help="Fit a recipe on labelled data.")


def _fit(
    entry: RecipeEntry, keywords: Mapping[str, Any], data: str, label: str, out: Path, *, force: bool
) -> ExitStatus:
    require_model_name(out)
    require_separate([out], [data])
    classifier = make_classifier(entry, keywords)
    checkpoints = _CHECKPOINTS if classifier.fits_networks else None
    with claimed(out, kinds.MODEL, force=force, resumable=checkpoints) as output:
        if checkpoints:
            classifier.set_params(checkpoints=output.folder)
        left_out = classifier.fit_data(data, label)
        output.require_replaceable()
        classifier.save(out)
    for result in left_out:
        tell(f"left out {named_problem(result)}")
    _describe(classifier.model_.about, out)
    return status_after(len(left_out))


def _describe(about: Mapping[str, Any], out: Path) -> None:
    for column, reason in about.get("columns left out", {}).items():
        tell(f"left out the column {column!r}: {reason}")
    sizes = ", ".join(f"{size} {label}" for label, size in about["fitted on"].items())
    tell(f"{out}: fitted on {sizes}")
    measured = about.get("measured")
    if measured:
        tell(f"balanced accuracy {measured['balanced_accuracy']}, AUROC {measured['auroc']}, by {measured['method']}")
