"""The `pfdp` command. Exit status: 0 if all went well, 1 if some images had a problem, 2 if it failed."""

import io
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from pfdp.cli.jobs.output import printable
from pfdp.errors import MissingExtraError

_COMMANDS = ["screen", "fit", "evaluate", "features", "demo", "info"]


class _Commands(click.Group):
    """Imports only the command that runs, and turns its errors into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"pfdp.cli.commands.{cmd_name}"), cmd_name) if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`; the flush at exit must not fail again
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            click.echo("pfdp: interrupted", err=True)
        except (OSError, ValueError, MemoryError, MissingExtraError) as error:
            named = isinstance(error, OSError) and error.filename
            message = f"{error.filename}: {error.strerror}" if named else str(error)  # type: ignore[union-attr]
            click.echo(f"pfdp: {printable(message or 'out of memory')}", err=True)
        ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pfdp")
def main() -> None:
    """Screen medical photos on a CPU. A result is a prompt to look, not a diagnosis."""
    warnings.filterwarnings("ignore", module=r"PIL\.")  # broken EXIF is handled
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that unfinished files are removed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
