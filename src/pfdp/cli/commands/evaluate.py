"""`pfdp evaluate`."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import pfdp.learn
from pfdp.cli import options, standard_streams
from pfdp.cli.data_options import data_options, take_data_options
from pfdp.cli.outputs import kinds
from pfdp.cli.outputs.claims import claimed
from pfdp.cli.recipe_commands import RecipeCommands, Words, flags_of, sort_words
from pfdp.cli.recipe_options import classifier_options, flag_for, make_classifier
from pfdp.cli.reports import figures
from pfdp.cli.status import ExitStatus, status_after
from pfdp.cli.terminal import with_progress
from pfdp.io.tables.options import DataOptions
from pfdp.models.loading import load_model
from pfdp.recipes.registry import RecipeEntry, Study, StudyInput

if TYPE_CHECKING:
    from pfdp.learn.recipe import Recipe
    from pfdp.models.base import ScreeningModel

_TWO_FORMS = "give either RECIPE DATA, or --model NAME|FILE DATA"
_output_options = options.combined(
    [click.option("--json", "as_json", is_flag=True, help="Print one JSON object."), options.report, options.force]
)


@dataclass(frozen=True, kw_only=True)
class _Plan:
    """What to evaluate, and how."""

    subject: Recipe[Any] | ScreeningModel[Any]
    #: What the report calls it.
    title: str
    data: str
    label: str
    reading: DataOptions
    #: For `pfdp.learn.evaluate`.
    settings: Mapping[str, Any]
    studies: Sequence[Study] = ()
    #: The classifier's keywords that the user set.
    keywords: Mapping[str, Any] = field(default_factory=dict)


def _command_for(entry: RecipeEntry) -> click.Command:
    study_flags = [click.option(flag_for(study.name), is_flag=True, help=study.help) for study in entry.studies]

    @click.command(entry.name, help=f"{entry.summary}\n\nCross-validate the recipe over the groups of DATA.")
    @options.data
    @_output_options
    @options.label
    @data_options
    @click.option("--folds", type=click.IntRange(2), help="Parts to split the groups into.  [default: 5]")
    @click.option("--repeats", type=click.IntRange(1), help="Shuffles of the folds.  [default: 3, or 1 with networks]")
    @options.combined(study_flags)
    @classifier_options(entry)
    def command(
        data: str,
        as_json: bool,
        report: Path | None,
        force: bool,
        label: str,
        folds: int | None,
        repeats: int | None,
        **rest: Any,
    ) -> None:
        wanted = {study.name: rest.pop(study.name) for study in entry.studies}
        studies = [study for study in entry.studies if wanted[study.name]]
        reading = take_data_options(rest)
        keywords = options.given(**rest)
        for study in studies:
            _require_needs(study, keywords)
        plan = _Plan(
            subject=make_classifier(entry, keywords),
            title=f"{entry.name}, as published" if rest["paper"] else entry.name,
            data=data,
            label=label,
            reading=reading,
            settings=options.given(folds=folds, repeats=repeats, seed=rest["seed"], workers=rest["workers"]),
            studies=studies,
            keywords=keywords,
        )
        sys.exit(_evaluate(plan, as_json=as_json, report=report, force=force))

    return command


def _require_needs(study: Study, keywords: Mapping[str, Any]) -> None:
    if not all(name in keywords for name in study.needs):
        raise click.UsageError(f"{flag_for(study.name)} goes with {' and '.join(map(flag_for, study.needs))}")


@click.command()
@options.data
@click.option("--model", "model_name", metavar="NAME|FILE", help="Test this model as it is, in place of a recipe.")
@_output_options
@options.label
@data_options
@options.depth
@options.workers
def _test_model(
    data: str,
    model_name: str,
    as_json: bool,
    report: Path | None,
    force: bool,
    label: str,
    depth: int | None,
    workers: int | None,
    **rest: Any,
) -> None:
    """Test a bundled or saved model on DATA, as it is."""
    model = load_model(model_name)
    plan = _Plan(
        subject=model.with_depth(depth) if depth else model,
        title=model_name,
        data=data,
        label=label,
        reading=take_data_options(rest),
        settings=options.given(workers=workers),
    )
    sys.exit(_evaluate(plan, as_json=as_json, report=report, force=force))


class _RecipeOrModel(RecipeCommands):
    """Hands a line with --model to the command that tests a model."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        words = sort_words(args, [_test_model, *self.by_recipe.values()])
        if "--model" not in words.flags:
            return super().make_context(info_name, args, parent, **extra)
        for flag in words.flags:
            if flag not in flags_of(_test_model) and self.recipes_with(flag):
                raise click.UsageError(f"{flag} goes with a recipe; a model is tested as it is")
        if len(words.arguments) > 1:
            raise click.UsageError(_TWO_FORMS)
        return _test_model.make_context(info_name, args, parent, **extra)

    def no_such_recipe(self, name: str, words: Words) -> str:
        if len(words.arguments) == 1:
            return _TWO_FORMS
        return super().no_such_recipe(name, words)

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_usage(ctx, formatter)
        formatter.write_usage(ctx.command_path, "[OPTIONS] --model NAME|FILE DATA", prefix="   or: ")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _test_model.format_options(ctx, formatter)  # but for --model and --depth, every recipe has these too
        self.format_commands(ctx, formatter)


evaluate = _RecipeOrModel(
    "evaluate",
    command_for=_command_for,
    help="Cross-validate a recipe over groups, or test a saved model.",
)


def _evaluate(plan: _Plan, *, as_json: bool, report: Path | None, force: bool) -> ExitStatus:
    standard_streams.require_output()
    with ExitStack() as stack:
        output = stack.enter_context(claimed(report, kinds.EVALUATION_REPORT, force=force)) if report else None
        evaluation = pfdp.learn.evaluate(
            plan.subject, plan.data, label=plan.label, progress=_show_fits, **plan.settings, **plan.reading
        )
        summary = dict(evaluation.summary)
        tables = figures.tables(summary)
        for study in plan.studies:
            given = StudyInput(
                options=plan.keywords,
                data=plan.data,
                label=plan.label,
                reading=plan.reading,
                classes=evaluation.classes,
            )
            summary[study.key] = study.measure(given)
            tables[study.title] = figures.rows_of(summary[study.key])
        # Printed first, so that the figures outlive a report that fails. The report is written even if printing fails.
        try:
            click.echo(json.dumps(summary) if as_json else figures.as_text(evaluation, tables))
        finally:
            if output:
                from pfdp.cli.reports.evaluation import write_evaluation

                with output.open() as page:
                    write_evaluation(page, plan.title, evaluation, tables)
    return status_after(summary["refused"])


def _show_fits(fits: Sequence[Any]) -> Iterable[Any]:
    return with_progress(fits, lambda: len(fits), "fits")
