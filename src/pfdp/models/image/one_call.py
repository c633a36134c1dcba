"""Runs a model that counts templates as one call into the core, from a photo's pixels to the decision."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pfdp.array_types import Box
from pfdp.features.checks import CHECKS_STRUCT, Checks
from pfdp.features.counts import COUNTING_STRUCT, MatchCounts
from pfdp.features.finder.finder import FINDER_STRUCT
from pfdp.features.flat import FlatWriter
from pfdp.features.prepare import Preparation
from pfdp.io.images.photo import Photo
from pfdp.models.band import Band
from pfdp.models.image.decisions import CoreDecision
from pfdp.models.image.findings import FINDINGS_STRUCT, Findings
from pfdp.runtime import isa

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

    def __call__(self, photo: Photo) -> Verdict:
        """`photo` is RGB, as `Preparation.read` gives it."""
        return Verdict._make(isa.core.screen(self._flat, photo))
