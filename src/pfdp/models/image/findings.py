"""Puts a verdict on template counts into a clinician's words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pfdp.features.counts import Probe
from pfdp.models.image.decisions import COUNT_OFFSET
from pfdp.models.result import MOST_REASONS, Reason

#: The words for two to ten times an area, and for as many times less.
_TIMES = (
    "twice",
    "three times",
    "four times",
    "five times",
    "six times",
    "seven times",
    "eight times",
    "nine times",
    "ten times",
)
_SHARES = (
    "half",
    "a third of",
    "a quarter of",
    "a fifth of",
    "a sixth of",
    "a seventh of",
    "an eighth of",
    "a ninth of",
    "a tenth of",
)
#: A smaller factor between two areas is not worth a reader's attention.
_ABOUT_THE_SAME = 1.15


def findings(probes: Sequence[Probe], counts: Sequence[int], pushes: Sequence[float]) -> list[Reason]:
    """The findings whose templates together push most towards the verdict, each told by its strongest template."""
    totals: dict[str | None, float] = defaultdict(float)
    strongest: dict[str | None, int] = {}
    for index, (probe, push) in enumerate(zip(probes, pushes, strict=True)):
        totals[probe.finding] += push
        if push > pushes[strongest.setdefault(probe.finding, index)]:
            strongest[probe.finding] = index
    reasons = []
    for finding in sorted(totals, key=totals.__getitem__, reverse=True)[:MOST_REASONS]:
        if totals[finding] > 0:
            index = strongest[finding]
            reasons.append(Reason(_in_words(probes[index], counts[index]), probes[index].name))
    return reasons


def _in_words(probe: Probe, count: int) -> str:
    if count == 0:
        return f"no {probe.finding}"
    # The offset is the decision's own, and keeps a few stray matches from reading as many times none.
    ratio = (count + COUNT_OFFSET) / (probe.usual + COUNT_OFFSET)
    return f"{probe.finding}, {_beside_the_usual(ratio)} the usual area"


def _beside_the_usual(ratio: float) -> str:
    more = ratio > 1
    factor = ratio if more else 1 / ratio
    if factor < _ABOUT_THE_SAME:
        return "about"
    if round(factor) == 1:
        return "a little over" if more else "a little under"
    if round(factor) > 10:
        return "over ten times" if more else "under a tenth of"
    index = round(factor) - 2
    return _TIMES[index] if more else _SHARES[index]
