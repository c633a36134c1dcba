"""The `pfdp` command."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from pfdp.cli import standard_streams
from pfdp.cli.status import ExitStatus
from pfdp.cli.terminal import tell
from pfdp.errors import MissingExtraError

#: In the order of the help. Each is defined under its own name, in the file of that name in `commands/`.
_COMMANDS = ["match", "copies", "screen", "fit", "evaluate", "export", "features", "demo", "info"]


class _Commands(click.Group):
    """Imports only the command that runs, and turns its errors into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"pfdp.cli.commands.{cmd_name}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        standard_streams.prepare()
        with _failing_in_one_line():  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _failing_in_one_line():
            return super().invoke(ctx)


@contextmanager
def _failing_in_one_line() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            standard_streams.flush_output()
    except (KeyboardInterrupt, OSError, ValueError, MemoryError, MissingExtraError) as error:
        notes = getattr(error, "__notes__", [])
        tell("; ".join([f"pfdp: {_message_for(error)}", *notes]))
        raise click.exceptions.Exit(ExitStatus.FAILURE) from None


def _message_for(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    if isinstance(error, OSError) and standard_streams.is_closed(error):
        return standard_streams.CLOSED
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return str(error) or "out of memory"
    return str(error) or type(error).__name__


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pfdp")
def main() -> None:
    """Match images, and screen medical photos, on a CPU. A screening is a prompt to look, not a diagnosis."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that unfinished files are removed
