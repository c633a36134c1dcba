"""Puts a verdict on template counts into a clinician's words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from pfdp.features.counts import Probe
from pfdp.models.image.decisions import COUNT_OFFSET, MOST_REASONS
from pfdp.models.result import Reason

_TIMES = ("twice", *(f"{word} times" for word in "three four five six seven eight nine ten".split()))  # noqa: SIM905
_SHARES = ("half", *(f"a {word} of" for word in "third quarter fifth sixth seventh eighth ninth tenth".split()))  # noqa: SIM905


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
    times = round(max(ratio, 1 / ratio))
    if times > 10:
        return "over ten times" if ratio > 1 else "under a tenth of"
    if times > 1:
        return _TIMES[times - 2] if ratio > 1 else _SHARES[times - 2]
    return "a little over" if ratio > 1.15 else "a little under" if ratio < 1 / 1.15 else "about"
