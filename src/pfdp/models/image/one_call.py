"""Runs a model that counts templates as one call into the core, from a photo's pixels to the decision."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pfdp.array_types import Box
from pfdp.features.checks import CHECKS_STRUCT, Checks
from pfdp.features.counts import COUNTING_STRUCT, MatchCounts
from pfdp.features.finder.finder import FINDER_STRUCT
from pfdp.features.flat import FlatWriter
from pfdp.features.prepare import Preparation
from pfdp.io.images.frame import Frame
from pfdp.io.images.photo import Photo
from pfdp.kernels.contrast import MIN_SIDE
from pfdp.models.band import Band
from pfdp.models.image.decisions import CoreDecision
from pfdp.models.image.findings import FINDINGS_STRUCT, Findings
from pfdp.runtime import isa

if TYPE_CHECKING:
    from pfdp.models.image.model import Model

#: It mirrors `core/screening/screening.pxi`.
SCREENING_STRUCT = np.dtype(
    [
        ("threshold", "f8"),
        ("uncertain", "f8", 2),
        ("checks", CHECKS_STRUCT),
        ("counting", COUNTING_STRUCT),
        ("findings", FINDINGS_STRUCT),
        ("size", "i4", 2),
        ("has_finder", "i4"),
        ("finder", FINDER_STRUCT),
        ("texts_at", "i4"),
    ],
    align=True,
)


class Verdict(NamedTuple):
    """What the core says of a photo. With a fault, only the box and the turn mean anything."""

    fault: int
    box: Box | None
    turn: int
    positive: bool
    uncertain: bool
    probabilities: list[float]
    counts: list[int]
    #: Keys of `Findings.texts`.
    findings: list[tuple[int, int]]
    #: Among the frames of a burst.
    merit: float


def obstacle_to_one_call(model: Model) -> str | None:
    """Why the core cannot run a model as a whole, or None if it can."""
    if not isinstance(model.features, MatchCounts):
        return f"its features ({model.features.kind}) are not counts of templates, and are measured in Python"
    if not isinstance(model.decision, CoreDecision):
        return f"its decision ({model.decision.kind}) is not made by weights or by rules"
    if model.features.gray:
        return "its templates are grey"
    if model.checks and (model.checks.layouts or model.checks.appearance):
        return "it recognises its subject by its look, which is done in Python"
    if len(model.classes) != 2:
        return f"it has {len(model.classes)} classes, not 2"
    if min(model.size) < MIN_SIDE:
        return f"it sees photos at under {MIN_SIDE} pixels a side"
    return None


class OneCall:
    def __init__(
        self,
        *,
        preparation: Preparation,
        checks: Checks,
        features: MatchCounts,
        decision: CoreDecision,
        findings: Findings | None,
        threshold: float,
        uncertain: Band,
    ) -> None:
        writer = FlatWriter(SCREENING_STRUCT)
        header = writer.header
        header["threshold"] = threshold
        header["uncertain"] = uncertain.low, uncertain.high
        header["checks"] = checks.struct
        header["counting"] = features.flatten(writer)
        if findings:
            header["findings"] = findings.flatten(writer)
        else:
            header["findings"]["decision"] = decision.flatten(writer)
        header["size"] = preparation.size
        if preparation.finder:
            header["has_finder"] = True
            header["finder"] = preparation.finder.flatten(writer)
        self._flat = writer.finish()
        #: An export adds the texts to a copy of it.
        self.writer = writer
        self.findings = findings

    def __call__(self, photo: Photo | Photo[Frame]) -> Verdict:
        """`photo` is as `Preparation.for_core` gives it."""
        return Verdict._make(isa.core.screen(self._flat, photo))
