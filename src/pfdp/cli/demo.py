"""`pfdp demo`."""

import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

import click
from PIL import Image

from pfdp.cli import screen
from pfdp.cli.synthetic import SPOT, draw_throat
from pfdp.kernels.templates import Templates
from pfdp.recipes.throat import paper_rule


@click.command()
def demo() -> None:
    """Draw a few synthetic throats and screen them."""
    click.echo("These pictures are synthetic: they show that pfdp runs, not how accurate it is.\n")
    model = paper_rule(Templates.from_boxes(draw_throat(True, seed=0), [SPOT], margin=8))
    with TemporaryDirectory() as folder, chdir(folder):
        names = []
        for seed in range(1, 7):
            inflamed = seed > 3
            names.append(f"synthetic-{seed}-{'with-exudate' if inflamed else 'clear'}.jpg")
            Image.fromarray(draw_throat(inflamed, seed)).save(names[-1], quality=92)
        status = screen.run(model, names, None, "table", None)
    sys.exit(status)
