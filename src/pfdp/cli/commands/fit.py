"""`pfdp fit`."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from pfdp.cli import options
from pfdp.cli.data_options import data_options, take_data_options
from pfdp.cli.destinations import require_model_name, require_separate
from pfdp.cli.jobs.result_rows import named_problem
from pfdp.cli.outputs import kinds
from pfdp.cli.outputs.claims import claimed
from pfdp.cli.recipe_commands import RecipeCommands
from pfdp.cli.recipe_options import classifier_options, make_classifier
from pfdp.cli.reports.fit import describe_fit
from pfdp.cli.status import ExitStatus, status_after
from pfdp.cli.terminal import tell
from pfdp.io.tables.options import DataOptions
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
    @data_options
    @classifier_options(entry)
    def command(data: str, out: Path, force: bool, label: str, **keywords: Any) -> None:
        reading = take_data_options(keywords)
        sys.exit(_fit(entry, options.given(**keywords), data, label, reading, out, force=force))

    return command


fit = RecipeCommands("fit", command_for=_command_for, help=_HELP, short_help="Fit a recipe on labelled data.")


def _fit(
    entry: RecipeEntry,
    keywords: Mapping[str, Any],
    data: str,
    label: str,
    reading: DataOptions,
    out: Path,
    *,
    force: bool,
) -> ExitStatus:
    require_model_name(out)
    require_separate([out], [data])
    classifier = make_classifier(entry, keywords)
    checkpoints = _CHECKPOINTS if classifier.fits_networks else None
    with claimed(out, kinds.MODEL, force=force, resumable=checkpoints) as output:
        if checkpoints:
            classifier.set_params(checkpoints=output.folder)
        left_out = classifier.fit_data(data, label, **reading)
        output.require_replaceable()
        classifier.save(out)
    for result in left_out:
        tell(f"left out {named_problem(result)}")
    for line in [*classifier.notes_, *describe_fit(classifier.model_, str(out))]:
        tell(line)
    return status_after(len(left_out))
