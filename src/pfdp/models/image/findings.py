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
#: On a photo that is judged negative, more of a sign than this is "few", which does not read as a reason against.
_FEW_FROM = 1.5


def findings(
    probes: Sequence[Probe], counts: Sequence[int], pushes: Sequence[float], are_signs: Sequence[bool], positive: bool
) -> list[Reason]:
    """The findings whose templates together push most towards the verdict, with signs of illness first.

    A template is a sign if its matches speak for the positive class. The others stand for a normal look.
    """
    members: dict[tuple[str | None, bool], list[int]] = defaultdict(list)
    for index, probe in enumerate(probes):
        members[probe.finding, are_signs[index]].append(index)
    totals = {key: sum(pushes[index] for index in indices) for key, indices in members.items()}
    agreeing = [key for key in members if totals[key] > 0]
    agreeing.sort(key=lambda key: (key[1], totals[key]), reverse=True)

    reasons = []
    for finding, is_sign in agreeing[:MOST_REASONS]:
        indices = members[finding, is_sign]
        if is_sign and not positive:
            # The one that shows most of it, so that "no patches" is true of them all.
            index = max(indices, key=lambda index: (counts[index] > 0, _ratio(probes[index], counts[index])))
        else:
            index = max(indices, key=pushes.__getitem__)
        if is_sign:
            text = _sign_in_words(probes[index], counts[index], positive)
        else:
            text = f"less of {finding}" if positive else str(finding)
        reasons.append(Reason(text, probes[index].name))
    return reasons


def _ratio(probe: Probe, count: int) -> float:
    """The offset is the decision's own, and keeps a few stray matches from reading as many times none."""
    return (count + COUNT_OFFSET) / (probe.usual + COUNT_OFFSET)


def _sign_in_words(probe: Probe, count: int, positive: bool) -> str:
    ratio = _ratio(probe, count)
    if count == 0:
        return f"no {probe.finding}"
    if not positive and ratio >= _FEW_FROM:
        return f"few {probe.finding}"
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
