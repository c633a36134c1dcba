"""Self-contained HTML reports. They hold no script, and every text in them is escaped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any

import jinja2
import numpy as np

from pfdp.cli.reports import figures
from pfdp.cli.reports.pictures import Picture, illustrator, pictures_of
from pfdp.io.tables.labelled import NEGATIVE
from pfdp.models.result import Result
from pfdp.runtime import pool

if TYPE_CHECKING:
    from pfdp.learn.verdicts import Evaluation

#: Keeps a page under about 100 MB.
MOST_PICTURES = 5000
_GALLERY = 24


def _render(file: IO[str], page: str, **values: Any) -> None:
    loader = jinja2.PackageLoader("pfdp.cli.reports", "pages")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    file.writelines(pages.get_template(page).generate(**values))


def write_screening(file: IO[str], model: Any, results: Iterable[Result], sources: Iterable[Any], threads: int) -> None:
    """Streams, so that memory stays flat."""
    tally: Counter[int] = Counter()
    draw, note = illustrator(model, sources)
    classes = model.classes

    def place_of(result: Result) -> int:
        """Among the classes, then the uncertain results, then the problems."""
        if result.label is None:
            return len(classes) + 1
        return len(classes) if result.uncertain else int(classes.index(result.label))

    def card(item: tuple[int, Result]) -> tuple[Result, list[Picture], list[tuple[str, int, float]]]:
        number, result = item
        if number >= MOST_PICTURES:
            return result, [], []
        return result, draw(result), _numbers(model, result)

    def cards() -> Iterator[tuple[Result, list[Picture], list[tuple[str, int, float]]]]:
        for one in pool.stream(card, enumerate(results), threads):
            tally[place_of(one[0])] += 1
            yield one

    flagged = classes[1:] if len(classes) == 2 else [name for name in classes if name.casefold() not in NEGATIVE]
    _render(
        file,
        "screening.html",
        model=model,
        cards=cards(),
        tally=tally,
        place_of=place_of,
        flagged=flagged,
        note=note,
        most_pictures=MOST_PICTURES,
    )


def _numbers(model: Any, result: Result) -> list[tuple[str, int, float]]:
    """The name, count and usual count of the template behind each finding."""
    if not (result.counts and model.features.has_findings):
        return []
    usual = {probe.name: probe.usual for probe in model.features.probes}
    reasons = model.explain(np.array([*result.counts.values()]), model.classes.index(result.label))
    return [(reason.template, result.counts[reason.template], usual[reason.template]) for reason in reasons]


def write_evaluation(file: IO[str], subject: str, evaluation: Evaluation, summary: dict[str, Any]) -> None:
    first = evaluation.runs[0]

    def gallery(title: str, cases: list[int]) -> dict[str, list[Any]]:
        shown = [
            (
                first[case],
                pictures_of(evaluation.images[case], result=first[case]),
                evaluation.classes[evaluation.truth[case]],
            )
            for case in cases[:_GALLERY]
        ]
        return {f"{title} ({len(shown)} of {len(cases)})": shown}

    _render(
        file,
        "evaluation.html",
        subject=subject,
        overview=figures.overview(summary),
        tables=figures.tables(summary),
        curves=evaluation.curves(),
        galleries=gallery("The worst mistakes", evaluation.mistakes())
        | gallery("Refused", [case for case, result in enumerate(first) if result.problem]),
    )
