"""The report of an evaluation: its curves, its tables, and the cases that went wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from pfdp.cli.reports import figures
from pfdp.cli.reports.page import Card, Tone, write_page
from pfdp.cli.reports.pictures import picture_of
from pfdp.models.views import plain_views

if TYPE_CHECKING:
    from pfdp.learn.verdicts import Evaluation

#: It fills whole rows of two, three or four cards.
_GALLERY_SIZE = 24


@dataclass(frozen=True)
class Gallery:
    title: str
    cards: Sequence[Card]
    #: The cases that belong in it, of which the cards are the first.
    total: int


def write_evaluation(file: IO[str], subject: str, evaluation: Evaluation, tables: Mapping[str, figures.Rows]) -> None:
    refused = [case for case, result in enumerate(evaluation.runs[0]) if result.problem]
    write_page(
        file,
        "evaluation.html",
        subject=subject,
        overview=figures.overview(evaluation.summary),
        cautions=evaluation.summary["cautions"],
        notes=figures.notes(evaluation.summary),
        tables=tables,
        lists=figures.lists(evaluation.summary),
        curves=evaluation.curves(),
        galleries=[
            _gallery("The worst mistakes", evaluation, evaluation.mistakes(), Tone.FLAGGED),
            _gallery("Refused", evaluation, refused, Tone.PROBLEM),
        ],
    )


def _gallery(title: str, evaluation: Evaluation, cases: Sequence[int], tone: Tone) -> Gallery:
    cards = []
    for case in cases[:_GALLERY_SIZE]:
        result = evaluation.runs[0][case]
        image = evaluation.images[case]
        views = [] if image is None else plain_views(image, result.box)
        truth = evaluation.classes[evaluation.truth[case]]
        cards.append(Card(result=result, tone=tone, pictures=[picture_of(view) for view in views], truth=truth))
    return Gallery(title, cards, len(cases))
