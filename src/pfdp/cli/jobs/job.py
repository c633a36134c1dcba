"""What the runner needs to know of a job."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from pfdp.models.base import Case


class Job[Outcome](Protocol):
    """Work that gives one outcome for each case. A case's problem is an outcome too, and raises nothing."""

    def identity(self) -> str:
        """Differs between jobs that would give one case different outcomes."""

    def cases(self) -> Iterable[Case]:
        """Listed anew at each call, so that nothing need hold them all."""

    def work(self, cases: Iterable[Case], workers: int | None, executor: Executor | None) -> Iterator[Outcome]:
        """The outcomes, in the order of the cases."""

    def has_problem(self, outcome: Outcome) -> bool: ...

    def pack(self, outcome: Outcome) -> bytes:
        """For the journal. Equal outcomes give equal bytes."""

    def unpack(self, packed: bytes) -> Outcome: ...
