"""Checks on the names of a command's outputs. `--force` lifts none of them."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from pfdp.atomic import is_stream
from pfdp.io.images import formats
from pfdp.io.tables import table
from pfdp.io.tables.folder_table import table_inside


def checked_extension(path: Path, option: str, allowed: Sequence[str]) -> str:
    """In lower case and without its dot. A pipe or a device needs none, and then gets the first."""
    extension = path.suffix.lower().removeprefix(".")
    if extension not in allowed:
        if is_stream(path):
            return allowed[0]
        choices = " or ".join(f".{choice}" for choice in allowed)
        raise click.UsageError(f"{option} must end in {choices}, not {os.fspath(path)!r}")
    return extension


def require_model_name(path: Path, example: str = "model.pfdp") -> None:
    """A model may have any name but that of a table or a photo."""
    if path.name.lower().endswith((*formats.EXTENSIONS, *table.EXTENSIONS)):
        raise click.UsageError(f"--out names the model to write, such as {example}, not a {path.suffix} file")


def require_separate(
    outputs: Sequence[Path | None], inputs: Sequence[str | None], *, picture: Path | None = None
) -> None:
    """No output may replace an input, a folder's labels, another output or a photo. None is an option not given.

    `picture` is one more output, which is an image itself and so may be named like a photo.
    """
    written = [path for path in [*outputs, picture] if path and path != Path(os.devnull)]
    read = [path for path in inputs if path]
    taken = {os.path.realpath(path) for path in read}
    if any(os.path.exists(path) for path in written):  # otherwise no folder need be listed
        for path in read:
            labels = table_inside(Path(path))
            if labels.is_file():
                taken.add(os.path.realpath(labels))
    for output in written:
        target = os.path.realpath(output)
        is_photo = output is not picture and output.name.lower().endswith(formats.EXTENSIONS)
        if target in taken or is_photo:
            raise click.UsageError(f"writing {os.fspath(output)!r} would replace a photo, or a file of this job")
        taken.add(target)
