"""`pfdp demo`."""

import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

import click
from PIL import Image

from pfdp.cli.jobs import job
from pfdp.cli.synthetic import draw_throat
from pfdp.models.loading import load_model


@click.command()
def demo() -> None:
    """Draw a few synthetic throats and screen them with the bundled model."""
    click.echo("These pictures are synthetic: they show that pfdp runs, not how accurate it is.\n")
    with TemporaryDirectory() as folder, chdir(folder):
        names = []
        for seed in range(1, 7):
            inflamed = seed > 3
            names.append(f"synthetic-{seed}-{'with-exudate' if inflamed else 'clear'}.jpg")
            Image.fromarray(draw_throat(inflamed, seed)).save(names[-1], quality=92)
        status = job.run(load_model("throat"), lambda: names)
    sys.exit(status)
