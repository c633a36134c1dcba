"""`pfdp screen`."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pfdp.cli import options
from pfdp.cli.data_options import listing_options, take_listing_options
from pfdp.cli.destinations import checked_extension, require_separate
from pfdp.cli.jobs.journal import JOURNAL
from pfdp.cli.jobs.result_rows import WRITERS, RowWriter, TableWriter
from pfdp.cli.jobs.runner import RunOptions
from pfdp.cli.jobs.screening import ScreeningJob, run_screening
from pfdp.cli.outputs import kinds
from pfdp.cli.outputs.claims import Output, claimed
from pfdp.io.tables.groups import NO_GROUPS
from pfdp.io.tables.table import key
from pfdp.models.loading import load_model
from pfdp.models.operating_point import EVEN
from pfdp.recipes.registry import RATE_LIMITS

if TYPE_CHECKING:
    from pfdp.models.base import ScreeningModel
    from pfdp.models.result import Result

_DEFAULT_MODEL = "throat"
_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
_RATE = click.FloatRange(*RATE_LIMITS)


def _names(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [name.strip() for name in text.split(",")]


@click.command(short_help="Screen images or patients with a model.")
@options.paths
@click.option(
    "--model", "model_name", metavar="NAME|FILE", help=f"A bundled or saved model.  [default: {_DEFAULT_MODEL}]"
)
@click.option("--patches", type=click.Path(exists=True), help="A folder of exudate patches, for the paper's rule.")
@options.window
@options.region("20,20,160,160 of 256x256")
@click.option(
    "--templates",
    "chosen",
    metavar="NAME,...",
    callback=_names,
    help="Patches to use, by file name less its extension.",
)
@click.option("--min-count", type=options.Numbers(), help="Matches that a template needs.  [default: 1]")
@click.option("--at-least", type=int, help="Templates that must reach that count.  [default: 1]")
@click.option(
    "--group",
    metavar="COLUMN",
    help="One answer for each patient: a table's column, a level of folders (folder1), or filename.",
)
@click.option("--threshold", type=_SHARE, metavar="SCORE", help="The least score that is flagged.")
@click.option("--sensitivity", type=_RATE, metavar="SHARE", help="Or the share of positives to flag, such as 0.95.")
@click.option("--specificity", type=_RATE, metavar="SHARE", help="Or the share of negatives to pass.")
@click.option(
    "--prevalence", type=_SHARE, metavar="SHARE", help="The local share of positives, such as 0.05, for the scores."
)
@click.option("--save-model", type=options.OUTPUT, help="Also save the model, for --model.")
@click.option("--out", type=options.OUTPUT, help="Write results to a .csv or .jsonl file.")
@click.option("--format", "format_name", type=click.Choice(list(WRITERS)), help="Format of the results.")
@listing_options
@options.depth
@options.report
@options.force
@options.resume
@options.restart
@options.workers
@options.scheduler
def screen(
    paths: Sequence[str],
    model_name: str | None,
    patches: str | None,
    group: str | None,
    threshold: float | None,
    sensitivity: float | None,
    specificity: float | None,
    prevalence: float | None,
    save_model: Path | None,
    out: Path | None,
    format_name: str | None,
    depth: int | None,
    report: Path | None,
    force: bool,
    resume: bool,
    restart: bool,
    workers: int | None,
    scheduler: str | None,
    **rule_options: Any,
) -> None:
    """Screen the images and video clips in files and nested folders, or those that one table lists."""
    listing = take_listing_options(rule_options)
    rule_options = options.given(**rule_options)
    if patches and model_name:
        raise click.UsageError("give --model or --patches, not both")
    if rule_options and not patches:
        raise click.UsageError("a model holds its own rule; the rule's options go with --patches")
    writer = _writer_for(format_name, out)
    require_separate([out, report, save_model], [*paths, model_name])
    if save_model:
        checked_extension(save_model, "--save-model", ["json"])

    model = _paper_rule(patches, rule_options) if patches else load_model(model_name or _DEFAULT_MODEL)
    if depth:
        model = model.with_depth(depth)
    adjusted = model.adjusted(
        threshold=threshold, sensitivity=sensitivity, specificity=specificity, prevalence=prevalence
    )
    job = ScreeningJob(
        adjusted,
        adjusted.cases_in(paths, group, **listing),
        is_grouped=group is not None and key(group) != NO_GROUPS,
        is_adjusted=adjusted is not model or model.prevalence != EVEN,
    )
    with ExitStack() as stack:

        def claim(path: Path | None, kind: kinds.Kind, resumable: str | None = None) -> Output | None:
            return stack.enter_context(claimed(path, kind, force=force, resumable=resumable)) if path else None

        results = claim(out, kinds.RESULTS, JOURNAL)
        status = run_screening(
            job,
            RunOptions(out=results, resume=resume, restart=restart, workers=workers, scheduler=scheduler),
            writer=writer,
            report=claim(report, kinds.SCREENING_REPORT),
            save_model=claim(save_model, kinds.MODEL),
        )
    sys.exit(status)


def _writer_for(format_name: str | None, out: Path | None) -> type[RowWriter]:
    if format_name:
        return WRITERS[format_name]
    if out:
        return WRITERS[checked_extension(out, "--out", ["csv", "jsonl"])]
    return TableWriter


def _paper_rule(patches: str, rule_options: Mapping[str, Any]) -> ScreeningModel[Result]:
    from pfdp.recipes.throat.rule import paper_rule  # most runs need nothing of the recipes

    return paper_rule(patches, **rule_options)
