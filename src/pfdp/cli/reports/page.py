"""Self-contained HTML pages of cards. They hold no script, and every text in them is escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import IO, Any

import jinja2

from pfdp.cli.reports.pictures import Picture
from pfdp.models.base import TemplateNumbers
from pfdp.models.result import Result


class Tone(StrEnum):
    """How a card is set apart. Each is a class of the style sheet."""

    PLAIN = "plain"
    FLAGGED = "flagged"
    UNCERTAIN = "uncertain"
    PROBLEM = "problem"


@dataclass(frozen=True, kw_only=True)
class Card:
    """One case on a page."""

    result: Result
    tone: Tone
    pictures: Sequence[Picture] = ()
    numbers: Sequence[TemplateNumbers] = ()
    #: The case's own label, in an evaluation.
    truth: str | None = None
    #: The index of the checkbox that shows and hides it, in a screening.
    checkbox: int | None = None

    @property
    def legend(self) -> dict[str, str]:
        """The colour of each line of text that has marks in a picture."""
        return {line: colour for picture in self.pictures for line, colour in picture.legend.items()}


def write_page(file: IO[str], template: str, **values: Any) -> None:
    """Streams, so that `values` may hold generators."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pfdp.cli.reports", "pages"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    file.writelines(environment.get_template(template).generate(**values))
