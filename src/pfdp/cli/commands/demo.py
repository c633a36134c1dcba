"""`pfdp demo`."""

import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

import click
from PIL import Image

from pfdp.cli.jobs.runner import RunOptions
from pfdp.cli.jobs.screening import ScreeningJob, run_screening
from pfdp.cli.synthetic import draw_throat
from pfdp.models.loading import load_model

#: Whether each picture is of an inflamed throat.
_INFLAMED = (False, False, False, True, True, True)
#: As a camera might save them.
_JPEG_QUALITY = 92


@click.command(short_help="Screen a few synthetic throats.")
def demo() -> None:
    """Draw a few synthetic throats and screen them with the bundled model."""
    click.echo("These pictures are synthetic: they show that pfdp runs, not how accurate it is.\n")
    with TemporaryDirectory() as folder, chdir(folder):  # so that the table shows bare names
        names = []
        for seed, inflamed in enumerate(_INFLAMED, start=1):
            look = "with-exudate" if inflamed else "clear"
            name = f"synthetic-{seed}-{look}.jpg"
            Image.fromarray(draw_throat(inflamed, seed)).save(name, quality=_JPEG_QUALITY)
            names.append(name)
        model = load_model("throat")
        status = run_screening(ScreeningJob(model, model.cases_in(names)), RunOptions())
    sys.exit(status)
