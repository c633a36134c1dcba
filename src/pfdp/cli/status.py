"""What the command tells the shell."""

from enum import IntEnum


class ExitStatus(IntEnum):
    SUCCESS = 0
    #: Some cases had a problem, and the rest were done. Also two images that do not match.
    PROBLEMS = 1
    #: Also click's status for a mistake in the command line.
    FAILURE = 2


def status_after(problems: int) -> ExitStatus:
    """Of a command that came to its end."""
    return ExitStatus.PROBLEMS if problems else ExitStatus.SUCCESS
