"""The `pfdp` command."""

import io
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from pfdp.cli.status import ExitStatus
from pfdp.cli.terminal import tell
from pfdp.errors import MissingExtraError

#: In the order of the help. Each is defined under its own name, in the file of that name in `commands/`.
_COMMANDS = ["screen", "fit", "evaluate", "features", "demo", "info"]


class _Commands(click.Group):
    """Imports only the command that runs, and turns its errors into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"pfdp.cli.commands.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`; the flush at exit must not fail again
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except KeyboardInterrupt:
            tell("pfdp: interrupted")
        except (OSError, ValueError, MemoryError, MissingExtraError) as error:
            tell(f"pfdp: {_message_for(error)}")
        ctx.exit(ExitStatus.FAILURE)


def _message_for(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return str(error) or "out of memory"
    return str(error) or type(error).__name__


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pfdp")
def main() -> None:
    """Screen medical photos on a CPU. A result is a prompt to look, not a diagnosis."""
    warnings.filterwarnings("ignore", module=r"PIL\.")  # broken EXIF is handled
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that unfinished files are removed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
