"""Messages and progress for the person at the terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from pfdp.cli.standard_streams import abandon

#: A log gets this many lines of a fit's progress: one for each 5%.
_PROGRESS_LINES = 20


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or break a line."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else _escaped(letter) for letter in text)


def _escaped(letter: str) -> str:
    return ascii(letter).strip("'")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def tell(message: str) -> None:
    """One line on standard error, which leaves standard output to the results."""
    try:
        click.echo(printable(message), err=True)
    except OSError:  # nobody is listening, which is no reason to lose the results
        abandon(sys.stderr)


def with_progress[Item](items: Iterable[Item], count: Callable[[], int], unit: str) -> Iterable[Item]:
    """A bar on standard error, if that is a terminal. Only then is `count` called, which may have to list folders."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=count(), unit=f" {unit}", leave=False)


@contextmanager
def progress_steps(total: int, unit: str) -> Iterator[Callable[[], object]]:
    """The same bar, for work that makes a call after each of its steps. It stays until the block ends."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=f" {unit}", leave=False) as bar:
        yield bar.update


def show_epochs(done: int, total: int) -> None:
    """One line that is rewritten on a terminal, and a few lines in a log."""
    message = f"fitting networks: epoch {done} of {total}"
    if sys.stderr.isatty():
        click.echo(f"\r{message}", nl=done == total, err=True)
        return
    lines_due = _PROGRESS_LINES * done // total
    lines_written = _PROGRESS_LINES * (done - 1) // total
    if lines_due > lines_written:
        tell(message)
