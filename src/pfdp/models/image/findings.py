"""Puts a verdict on template counts into a clinician's words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pfdp.array_types import Array
from pfdp.features.counts import Probe
from pfdp.features.flat import FlatWriter
from pfdp.models.image.decisions import DECISION_STRUCT, CoreDecision
from pfdp.models.result import Reason
from pfdp.runtime import isa

#: It mirrors `core/screening/findings.pxi`.
FINDINGS_STRUCT = np.dtype(
    [("decision", DECISION_STRUCT), ("groups", "i4"), ("groups_at", "i4"), ("members_at", "i4"), ("usual_at", "i4")]
)
_MORE = (
    "a little over", "twice", "three times", "four times", "five times", "six times", "seven times", "eight times",
    "nine times", "ten times", "over ten times",
)  # fmt: skip
_LESS = (
    "a little under", "half", "a third of", "a quarter of", "a fifth of", "a sixth of", "a seventh of", "an eighth of",
    "a ninth of", "a tenth of", "under a tenth of",
)  # fmt: skip
#: The words around a finding for each `Amount` of the core's.
PHRASES = (
    "{}",
    "less of {}",
    "no {}",
    "few {}",
    *(f"{{}}, {factor} the usual area" for factor in ("about", *_MORE, *_LESS)),
)
#: The first amounts are those of a normal look, and the rest those of a sign.
_NORMAL_AMOUNTS = 2


class Group(NamedTuple):
    """The templates of one finding, which are all signs or all stand for a normal look."""

    finding: str
    is_sign: bool
    templates: list[int]

    def reasons(self) -> list[str]:
        """A sentence for each amount. It is empty where this group cannot have that amount."""
        return [
            phrase.format(self.finding) if (amount >= _NORMAL_AMOUNTS) == self.is_sign else ""
            for amount, phrase in enumerate(PHRASES)
        ]


class Findings:
    """The findings whose templates together push most towards a verdict, with signs of illness first.

    A template is a sign if its matches speak for the positive class. The others stand for a normal look.
    """

    def __init__(self, probes: Sequence[Probe], decision: CoreDecision) -> None:
        self._probes = probes
        self._decision = decision
        templates_of: dict[tuple[str, bool], list[int]] = defaultdict(list)
        for index, probe in enumerate(probes):
            templates_of[str(probe.finding), decision.signs[index]].append(index)
        self.groups = [Group(finding, is_sign, templates) for (finding, is_sign), templates in templates_of.items()]
        writer = FlatWriter(FINDINGS_STRUCT)
        writer.header[()] = self.flatten(writer)
        self._flat = writer.finish()
        #: For each template and amount that the core may give.
        self.texts = {
            (template, amount): reason
            for group in self.groups
            for amount, reason in enumerate(group.reasons())
            for template in group.templates
        }

    def flatten(self, writer: FlatWriter) -> tuple[object, ...]:
        """Add the arrays to a flat model, and return the fields of `FINDINGS_STRUCT`."""
        groups = []
        members: list[int] = []
        for _, is_sign, templates in self.groups:
            groups.append((len(members), len(members) + len(templates), is_sign))
            members += templates
        usual = [probe.usual for probe in self._probes]
        offsets = writer.add(groups, np.int32), writer.add(members, np.int32), writer.add(usual, float)
        return self._decision.flatten(writer), len(groups), *offsets

    def __call__(self, counts: Array, chosen: int) -> list[Reason]:
        found = isa.core.findings(self._flat, counts.astype(float), chosen)
        return [Reason(self.texts[finding], self._probes[finding[0]].name) for finding in found]
