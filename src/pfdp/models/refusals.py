"""Says so when most cases get no verdict, and why."""

from collections import Counter
from collections.abc import Iterable

from pfdp.models.result import Result

#: Fewer are read at a glance, each with its own problem.
_LEAST_REFUSED = 3


class Refusals:
    """Counts problems by their code as results stream past."""

    def __init__(self, results: Iterable[Result] = ()) -> None:
        self._counts: Counter[str | None] = Counter()
        self._first_problems: dict[str | None, str] = {}
        for result in results:
            self.add(result)

    def add(self, result: Result) -> None:
        if result.problem:
            self._counts[result.code] += 1
            self._first_problems.setdefault(result.code, result.problem)

    def remarks(self, cases: int) -> list[str]:
        """One sentence if over half of this many cases were refused, and otherwise none."""
        refused = self._counts.total()
        if 2 * refused <= cases or refused < _LEAST_REFUSED:
            return []
        [(code, count)] = self._counts.most_common(1)
        return [
            f"Most cases were refused: {refused} of {cases}, {count} of them as {code} ({self._first_problems[code]})."
        ]
