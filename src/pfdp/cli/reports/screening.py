"""The report of a screening: a card for each case."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING

from pfdp.cli.reports.page import Card, Tone, write_page
from pfdp.cli.reports.pictures import picture_of
from pfdp.io.tables.labels import NEGATIVE
from pfdp.models.refusals import Refusals
from pfdp.recipes.influenza.explanation import heat_maps_for
from pfdp.runtime import pool

if TYPE_CHECKING:
    from pfdp.models.base import Case, ScreeningModel
    from pfdp.models.result import Result

#: Keeps a page under about 100 MB.
MOST_PICTURES = 5000


@dataclass
class Checkbox:
    """It shows and hides the cards of one kind."""

    index: int
    text: str
    tone: Tone
    cards: int = 0


class Checkboxes:
    """One for each class, then one for the uncertain results and one for the problems."""

    def __init__(self, classes: tuple[str, ...]) -> None:
        self._by_class = {}
        for index, name in enumerate(classes):
            is_finding = index == 1 if len(classes) == 2 else name.casefold() not in NEGATIVE
            self._by_class[name] = Checkbox(index, name, Tone.FLAGGED if is_finding else Tone.PLAIN)
        self.uncertain = Checkbox(len(classes), "uncertain", Tone.UNCERTAIN)
        self._problem = Checkbox(len(classes) + 1, "with a problem", Tone.PROBLEM)
        self.all = [*self._by_class.values(), self.uncertain, self._problem]

    def of(self, result: Result) -> Checkbox:
        if result.label is None:
            return self._problem
        if result.uncertain:
            return self.uncertain
        return self._by_class[result.label]

    @property
    def cards(self) -> int:
        return sum(checkbox.cards for checkbox in self.all)


def write_screening(
    file: IO[str],
    model: ScreeningModel[Result],
    outcomes: Iterable[tuple[Case, Result]],
    threads: int,
    settings: Sequence[str] = (),
) -> None:
    """`outcomes` pairs each case with its result. They stream, so that memory stays flat."""
    checkboxes = Checkboxes(model.classes)
    refusals = Refusals()
    heat_maps = heat_maps_for(model)

    def draw(numbered: tuple[int, tuple[Case, Result]]) -> Card:
        number, (case, result) = numbered
        checkbox = checkboxes.of(result)
        if number >= MOST_PICTURES:
            return Card(result=result, tone=checkbox.tone, checkbox=checkbox.index)
        views = model.views(case, result)
        heats = heat_maps.over(views, result)
        return Card(
            result=result,
            tone=checkbox.tone,
            checkbox=checkbox.index,
            pictures=[picture_of(view, heat) for view, heat in zip(views, heats, strict=True)],
            numbers=model.template_numbers(result),
        )

    def cards() -> Iterator[Card]:
        for card in pool.stream(draw, enumerate(outcomes), threads):
            checkboxes.of(card.result).cards += 1
            refusals.add(card.result)
            yield card

    importance = model.about.get("importance")  # a model file may hold anything here
    write_page(
        file,
        "screening.html",
        recipe=model.about.get("recipe", "unnamed"),
        classes=model.classes,
        importance=importance if isinstance(importance, Mapping) else {},
        cautions=model.cautions,
        settings=settings,
        refusals=refusals,
        cards=cards(),
        checkboxes=checkboxes,
        note=heat_maps.note,
        most_pictures=MOST_PICTURES,
    )
