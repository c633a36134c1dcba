"""`pfdp screen`."""

import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from pfdp.atomic import replacing
from pfdp.cli import options, output
from pfdp.models.model import Model, load_model
from pfdp.recipes.throat import paper_rule


@click.command()
@options.paths
@click.option("--model", "model_name", metavar="FILE", help="A saved model.")
@click.option("--patches", type=click.Path(exists=True), help="A folder of exudate patches, for the paper's rule.")
@options.window
@options.region("20,20,160,160 of 256x256")
@click.option("--templates", metavar="NAME,...", help="Patches to use, by file name less its extension.")
@click.option("--min-count", type=options.Numbers(), help="Matches that a template needs.  [default: 1]")
@click.option("--at-least", type=int, help="Templates that must reach that count.  [default: 1]")
@click.option("--save-model", type=options.OUTPUT, help="Also save the model, for --model.")
@click.option("--out", type=options.OUTPUT, help="Write results to a .csv or .jsonl file.")
@click.option("--format", "style", type=click.Choice(list(output.WRITERS)), help="Format of the results.")
@options.workers
def screen(
    paths: Sequence[str],
    model_name: str | None,
    patches: str | None,
    templates: str | None,
    save_model: Path | None,
    out: Path | None,
    style: str | None,
    workers: int | None,
    **rule: Any,
) -> None:
    """Screen the images in files and nested folders."""
    rule = options.given(chosen=templates and [name.strip() for name in templates.split(",")], **rule)
    if (patches is None) == (model_name is None):
        raise click.UsageError("give either --model or --patches")
    if rule and patches is None:
        raise click.UsageError("a model holds its own rule; the rule's options go with --patches")
    style = style or (options.ending(out, "--out", ["csv", "jsonl"]) if out else "table")
    if save_model:
        options.ending(save_model, "--save-model", ["json"])
    model = paper_rule(patches, **rule) if patches else load_model(str(model_name))
    options.images_in(paths)  # fails now, before any file is replaced
    if save_model:
        model.save(save_model)
    sys.exit(run(model, paths, out, style, workers))


def run(model: Model, paths: Sequence[str], out: Path | None, style: str, workers: int | None) -> int:
    """Screen, write and sum up. Returns the exit status."""
    results = output.progress(
        model.iter_screen(options.images_in(paths), workers=workers),
        lambda: sum(1 for _ in options.images_in(paths)),
    )
    with replacing(out) if out else nullcontext(sys.stdout) as file:
        tally = Counter(result.label for result in output.WRITERS[style](file, model, results))
    sys.stdout.flush()
    parts = [f"{tally[label]} {label}" for label in model.classes] + [f"{tally[None]} with a problem"]
    click.echo(output.printable(f"{tally.total()} screened: {', '.join(parts)}"), err=True)
    return int(tally[None] > 0)
