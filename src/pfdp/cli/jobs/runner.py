"""Runs a job: on threads or a cluster, with a progress bar, a journal and an output that appears only when whole."""

import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import chain, tee
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from pfdp.cli import standard_streams
from pfdp.cli.jobs.cluster import connected
from pfdp.cli.jobs.job import Job
from pfdp.cli.jobs.journal import Journal, Stamp, open_journal, stamp_of
from pfdp.cli.status import ExitStatus, status_after
from pfdp.cli.terminal import with_progress

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from pfdp.cli.outputs.claims import Output
    from pfdp.models.base import Case


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    #: None for standard output. Like a pipe or a device, that has no journal.
    out: Output | None = None
    resume: bool = False
    restart: bool = False
    workers: int | None = None
    #: The address of a Dask cluster.
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.resume and self.restart:
            raise click.UsageError("give --resume or --restart, not both")
        if self.resume and not (self.out and self.out.folder):
            raise click.UsageError("--resume goes with --out and a regular file")


class Run[Outcome]:
    """A job under way. The work is done as `outcomes` is read."""

    def __init__(self, job: Job[Outcome], options: RunOptions, stack: ExitStack, *, binary: bool) -> None:
        self._job = job
        self._workers = options.workers
        self._stack = stack
        self._executor: Executor | None = None
        self._journal: Journal | None = None
        self.file: IO[Any] = sys.stdout
        #: For temporary files, beside the output. None without one.
        self.scratch: Path | None = options.out.folder if options.out else None
        #: The outcomes so far that have a problem.
        self.problems = 0
        #: The outcomes so far that an interrupted run had left.
        self.reused = 0

        if not options.out:
            standard_streams.require_output()
        if options.scheduler:
            self._executor = stack.enter_context(connected(options.scheduler))
        if self.scratch:
            journal = open_journal(self.scratch, job.identity(), resume=options.resume, restart=options.restart)
            self._journal = stack.enter_context(journal)
        if options.out:
            self.file = stack.enter_context(options.out.open("wb" if binary else "w"))

    @property
    def status(self) -> ExitStatus:
        return status_after(self.problems)

    def outcomes(self) -> Iterator[tuple[Case, Outcome]]:
        """Each case with its outcome, in order."""
        pairs = self._with_journal(self._journal) if self._journal else self._without_journal()
        self._stack.enter_context(closing(pairs))  # after a failure, this cancels the work that is still queued
        for case, outcome in with_progress(pairs, self._count_cases, "cases"):
            if self._job.has_problem(outcome):
                self.problems += 1
            yield case, outcome

    def _count_cases(self) -> int:
        return sum(1 for _ in self._job.cases())

    def _work(self, cases: Iterable[Case]) -> Iterator[Outcome]:
        return self._job.work(cases, self._workers, self._executor)

    def _without_journal(self) -> Generator[tuple[Case, Outcome]]:
        cases, to_do = tee(self._job.cases())
        yield from zip(cases, self._work(to_do), strict=True)

    def _with_journal(self, journal: Journal) -> Generator[tuple[Case, Outcome]]:
        """The kept outcomes as far as they still hold, in the same order; then new ones."""
        # A stamp is taken before the work on its case, so that a file which changes meanwhile is done again.
        remaining: Iterator[tuple[Case, Stamp]] = ((case, stamp_of(case)) for case in self._job.cases())
        for case, stamp in remaining:
            outcome = self._kept_outcome(journal, case, stamp)
            if outcome is None:
                remaining = chain([(case, stamp)], remaining)
                break
            journal.keep()
            self.reused += 1
            yield case, outcome
        journal.drop_the_rest()

        stamped, to_do = tee(remaining)
        outcomes = self._work(case for case, _ in to_do)
        for (case, stamp), outcome in zip(stamped, outcomes, strict=True):
            journal.add(stamp, self._job.pack(outcome))
            yield case, outcome

    def _kept_outcome(self, journal: Journal, case: Case, stamp: Stamp) -> Outcome | None:
        packed = journal.read(stamp)
        if packed is None:
            return None
        outcome = self._job.unpack(packed)
        if self._job.has_problem(outcome):
            # Its cause may have passed: a missing extra, or a share that was offline.
            [again] = self._work([case])
            if self._job.pack(again) != packed:
                return None
        return outcome


@contextmanager
def running[Outcome](job: Job[Outcome], options: RunOptions, *, binary: bool = False) -> Iterator[Run[Outcome]]:
    """The block writes the run's outcomes to its file. If the block fails, the journal stays for `--resume`."""
    with ExitStack() as stack:
        yield Run(job, options, stack, binary=binary)
    standard_streams.flush_output()
