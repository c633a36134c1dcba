"""`pfdp screen`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from pfdp.cli import options
from pfdp.cli.jobs import output
from pfdp.cli.jobs.job import run
from pfdp.models.loading import load_model
from pfdp.recipes.throat.rule import paper_rule


@click.command()
@options.paths
@click.option("--model", "model_name", metavar="NAME|FILE", help="A bundled or saved model.  [default: throat]")
@click.option("--patches", type=click.Path(exists=True), help="A folder of exudate patches, for the paper's rule.")
@options.window
@options.region("20,20,160,160 of 256x256")
@click.option("--templates", metavar="NAME,...", help="Patches to use, by file name less its extension.")
@click.option("--min-count", type=options.Numbers(), help="Matches that a template needs.  [default: 1]")
@click.option("--at-least", type=int, help="Templates that must reach that count.  [default: 1]")
@click.option("--save-model", type=options.OUTPUT, help="Also save the model, for --model.")
@click.option("--out", type=options.OUTPUT, help="Write results to a .csv or .jsonl file.")
@click.option("--format", "style", type=click.Choice(list(output.WRITERS)), help="Format of the results.")
@options.report
@options.resume
@options.workers
@options.scheduler
def screen(
    paths: Sequence[str],
    model_name: str | None,
    patches: str | None,
    templates: str | None,
    save_model: Path | None,
    out: Path | None,
    style: str | None,
    report: Path | None,
    resume: bool,
    workers: int | None,
    scheduler: str | None,
    **rule: Any,
) -> None:
    """Screen the images in files and nested folders, or those that one table lists."""
    rule = options.given(chosen=templates and [name.strip() for name in templates.split(",")], **rule)
    if patches and model_name:
        raise click.UsageError("give --model or --patches, not both")
    if rule and patches is None:
        raise click.UsageError("a model holds its own rule; the rule's options go with --patches")
    style = style or (options.ending(out, "--out", ["csv", "jsonl"]) if out else "table")
    if resume and not out:
        raise click.UsageError("--resume goes with --out")
    options.require_separate([out, report, save_model], [*paths, model_name])
    if save_model:
        options.ending(save_model, "--save-model", ["json"])
    model: Any = paper_rule(patches, **rule) if patches else load_model(model_name or "throat")
    patients = [patient for path in paths for patient in model.patients(path)] if model.per_patient else []
    sources = patients.copy if model.per_patient else options.images_in(paths)
    if save_model:
        model.save(save_model)
    sys.exit(
        run(model, sources, out=out, style=style, report=report, workers=workers, scheduler=scheduler, resume=resume)
    )
