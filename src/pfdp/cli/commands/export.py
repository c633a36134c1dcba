"""`pfdp export`."""

from pathlib import Path

import click

from pfdp.cli import options
from pfdp.cli.destinations import require_model_name, require_separate
from pfdp.cli.outputs import kinds
from pfdp.cli.outputs.claims import claimed
from pfdp.cli.terminal import tell
from pfdp.models.flat.file import flat_bytes
from pfdp.models.loading import BUNDLED, load_model


@click.command(short_help="Write a model for the C library and the browser.")
@click.argument("name", metavar="MODEL")
@click.option("--out", required=True, type=options.OUTPUT, help="The flat model to write, such as model.bin.")
@options.force
def export(name: str, out: Path, force: bool) -> None:
    """Write MODEL as the flat file that the C library and the browser read.

    MODEL is "throat" for the bundled model, or a file from `pfdp fit throat`. Keep that file: Python does not open a
    flat model.
    """
    require_model_name(out, example="model.bin")
    require_separate([out], [str(BUNDLED.get(name, name))])
    model = load_model(name)
    content = flat_bytes(model)
    with claimed(out, kinds.FLAT_MODEL, force=force) as output, output.open("wb") as file:
        file.write(content)
    tell(f"{out}: a flat model for {' and '.join(model.classes)}, {len(content):,} bytes")
    for caution in model.cautions:
        tell(f"caution: {caution}")
