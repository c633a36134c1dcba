"""The job of `pfdp screen`: a result for each case, written as rows and as a report."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pfdp.cli.jobs.result_rows import RowWriter, TableWriter, json_line
from pfdp.cli.jobs.runner import RunOptions, running
from pfdp.cli.status import ExitStatus
from pfdp.cli.terminal import tell
from pfdp.models import operating_point
from pfdp.models.file import fingerprint
from pfdp.models.patient.result import PatientResult
from pfdp.models.refusals import Refusals
from pfdp.models.result import Result
from pfdp.runtime import pool

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from pfdp.cli.outputs.claims import Output
    from pfdp.models.base import Case, ScreeningModel


@dataclass(frozen=True)
class ScreeningJob:
    model: ScreeningModel[Result]
    list_cases: Callable[[], Iterable[Case]]
    #: Whether the user has gathered images into patients.
    is_grouped: bool = False
    #: Whether the threshold or the prevalence is not the fit's own, so that the user is told what it is.
    is_adjusted: bool = False

    def identity(self) -> str:
        return fingerprint(self.model)

    def cases(self) -> Iterable[Case]:
        return self.list_cases()

    def work(self, cases: Iterable[Case], workers: int | None, executor: Executor | None) -> Iterator[Result]:
        return self.model.iter_screen(cases, workers=workers, executor=executor)

    def has_problem(self, outcome: Result) -> bool:
        return outcome.problem is not None

    def pack(self, outcome: Result) -> bytes:
        return json_line(outcome).encode()

    def unpack(self, packed: bytes) -> Result:
        return self.model.result_from_json(json.loads(packed))


class _Tally:
    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        #: None counts the results with a problem.
        self._labels: Counter[str | None] = Counter()
        self._uncertain = 0
        self._refusals = Refusals()

    def add(self, result: Result) -> None:
        self._refusals.add(result)
        self._labels[result.label] += 1
        if result.uncertain:
            self._uncertain += 1

    def summary(self, reused: int) -> str:
        text = f"{self._labels.total()} screened"
        if reused:
            text += f" ({reused} before the interruption)"
        verdicts = ", ".join(f"{self._labels[label]} {label}" for label in self._classes)
        text += f": {verdicts}, {self._labels[None]} with a problem"
        if self._uncertain:
            text += f"; {self._uncertain} of the verdicts uncertain"
        return text

    def remarks(self) -> list[str]:
        return self._refusals.remarks(self._labels.total())


def _tell_unread(result: Result) -> None:
    """A row with a verdict would not show that one of its patient's files was passed over."""
    if isinstance(result, PatientResult) and not result.problem:
        for problem in result.unread:
            tell(f"{result.name} was judged on the frames that could be read; {problem}")


def run_screening(
    job: ScreeningJob,
    options: RunOptions,
    *,
    writer: type[RowWriter] = TableWriter,
    report: Output | None = None,
    save_model: Output | None = None,
) -> ExitStatus:
    tally = _Tally(job.model.classes)
    settings = [operating_point.in_words(job.model)] if job.is_adjusted else []
    with ExitStack() as stack:
        page = stack.enter_context(report.open()) if report else None
        run = stack.enter_context(running(job, options))
        if save_model:  # only now, so that a run which is refused writes nothing
            job.model.save(save_model.path)
        rows = writer(run.file, job.model, is_grouped=job.is_grouped)

        def written() -> Iterator[tuple[Case, Result]]:
            for case, result in run.outcomes():
                rows.write(result)
                tally.add(result)
                _tell_unread(result)
                yield case, result

        if page:
            from pfdp.cli.reports.screening import write_screening

            write_screening(page, job.model, written(), pool.thread_count(options.workers), settings)
        else:
            for _ in written():
                pass
    cautions = [f"caution from the model's fit: {caution}" for caution in job.model.cautions]
    for line in [tally.summary(run.reused), *settings, *tally.remarks(), *cautions]:
        tell(line)
    return run.status
