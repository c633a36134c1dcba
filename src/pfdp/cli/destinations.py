"""Checks on the files that a command is asked to write, made before any work."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from pfdp.io.images import formats
from pfdp.io.tables import table
from pfdp.io.tables.class_folders import table_inside


def checked_extension(path: Path, option: str, allowed: Sequence[str]) -> str:
    """In lower case and without its dot."""
    extension = path.suffix.lower().removeprefix(".")
    if extension not in allowed:
        choices = " or ".join(f".{choice}" for choice in allowed)
        raise click.UsageError(f"{option} must end in {choices}, not {os.fspath(path)!r}")
    return extension


def require_model_destination(path: Path) -> None:
    """Fails before a long fit if the model could not be saved, or would replace a table or a photo."""
    if path.name.lower().endswith((*formats.EXTENSIONS, *table.EXTENSIONS)):
        raise click.UsageError(f"--out names the model to write, such as model.pfdp, not a {path.suffix} file")
    if not os.access(path.resolve().parent, os.W_OK):
        raise click.UsageError(f"--out: the folder {os.fspath(path.parent)!r} is missing or read-only")


def require_separate(outputs: Sequence[Path | None], inputs: Sequence[str | None]) -> None:
    """No output may replace an input, a folder's labels, another output or a photo. None is an option not given."""
    written = [path for path in outputs if path]
    read = [path for path in inputs if path]
    taken = {os.path.realpath(path) for path in read}
    if any(os.path.exists(path) for path in written):  # otherwise no folder need be listed
        for path in read:
            labels = table_inside(Path(path))
            if labels.is_file():
                taken.add(os.path.realpath(labels))
    for output in written:
        target = os.path.realpath(output)
        if target in taken or output.name.lower().endswith(formats.EXTENSIONS):
            raise click.UsageError(f"writing {os.fspath(output)!r} would replace a photo, or a file of this job")
        taken.add(target)
