"""One run of screening: its results, their outputs and its summary."""

import json
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, Any

import click

from pfdp.atomic import replacing
from pfdp.cli.jobs import output
from pfdp.cli.jobs.cluster import connected
from pfdp.cli.jobs.journal import Journal, resume_folder
from pfdp.models.file import fingerprint
from pfdp.models.result import Result
from pfdp.runtime import pool


def run(
    model: Any,
    sources: Callable[[], Iterable[Any]],
    *,
    out: Path | None = None,
    style: str = "table",
    report: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
) -> int:
    """Returns the exit status."""
    tally: Counter[str | None] = Counter()
    uncertain = 0

    def written(file: IO[str], results: Iterable[Result]) -> Iterator[Result]:
        nonlocal uncertain
        for result in output.WRITERS[style](file, model, output.progress(results, lambda: sum(1 for _ in sources()))):
            tally[result.label] += 1
            uncertain += result.uncertain
            yield result

    def packed(result: Result) -> bytes:
        return output.json_line(result).encode()

    def unpacked(line: bytes) -> Any:
        fields = json.loads(line).items()
        return model.result_type(**{name: tuple(one) if isinstance(one, list) else one for name, one in fields})

    def failed(result: Result) -> bool:
        return result.problem is not None

    with ExitStack() as stack:
        executor = stack.enter_context(connected(scheduler))

        def screen(some: Iterable[Any]) -> Any:
            return model.iter_screen(some, workers=workers, executor=executor)

        page = report and stack.enter_context(replacing(report, drafts=stack.enter_context(resume_folder(report))))
        journal, file = None, sys.stdout
        if out:
            folder = stack.enter_context(resume_folder(out))
            journal = Journal(folder, fingerprint(model), resume)
            file = stack.enter_context(replacing(out, drafts=folder))
        results: Any = journal.results(sources(), screen, packed, unpacked, failed) if journal else screen(sources())
        rows = written(file, stack.enter_context(closing(results)))
        if page:
            from pfdp.cli.reports.report import write_screening

            write_screening(page, model, rows, sources(), pool.thread_count(workers))
        else:
            deque(rows, 0)
    sys.stdout.flush()
    parts = [f"{tally[label]} {label}" for label in model.classes] + [f"{tally[None]} with a problem"]
    earlier = f" ({journal.reused} before the interruption)" if journal and journal.reused else ""
    doubts = f"; {uncertain} of the verdicts uncertain" if uncertain else ""
    click.echo(output.printable(f"{tally.total()} screened{earlier}: {', '.join(parts)}{doubts}"), err=True)
    return int(tally[None] > 0)
