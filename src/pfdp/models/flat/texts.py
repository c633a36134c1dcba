"""The words that a flat model carries, so that a host shows what Python would."""

from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from pfdp.features.checks import FAULTS, NO_LIMITS
from pfdp.features.flat import FlatWriter
from pfdp.models.flat.limits import limits_of

if TYPE_CHECKING:
    from pfdp.models.image.findings import Findings
    from pfdp.models.image.model import Model


class TextKind(IntEnum):
    """It mirrors `core/flat/texts.pxi`."""

    CLASS = 0
    CODE = 1
    PROBLEM = 2
    TEMPLATE = 3
    FINDING = 4
    REASON = 5
    CAUTION = 6
    LIMIT = 7


TEXTS_STRUCT = np.dtype(
    [("starts", "i4", len(TextKind) + 1), ("table_at", "i4"), ("pool_at", "i4"), ("pool_size", "i4")]
)


def texts_of(model: Model, findings: Findings | None) -> dict[TextKind, list[str]]:
    """Each kind's texts, in the order in which the core numbers them."""
    refusals = [(model.checks or NO_LIMITS).refusal(fault) for fault in FAULTS]
    groups = findings.groups if findings else []
    return {
        TextKind.CLASS: list(model.classes),
        TextKind.CODE: ["", *(refusal.code for refusal in refusals)],
        TextKind.PROBLEM: ["", *map(str, refusals)],
        TextKind.TEMPLATE: model.counted,
        TextKind.FINDING: [group.finding for group in groups],
        TextKind.REASON: [reason for group in groups for reason in group.reasons()],
        TextKind.CAUTION: model.cautions,
        TextKind.LIMIT: limits_of(model),
    }


def add_texts(writer: FlatWriter, texts: dict[TextKind, list[str]]) -> int:
    """Add them to a flat model, each distinct one once. Returns the offset of their `TEXTS_STRUCT`."""
    pool = bytearray()
    offsets: dict[str, int] = {}
    table = []
    starts = [0]
    for kind in TextKind:
        for text in texts[kind]:
            if text not in offsets:
                offsets[text] = len(pool)
                pool += _encoded(text)
            table.append(offsets[text])
        starts.append(len(table))
    table_at = writer.add(table, np.int32)
    pool_at = writer.add(np.frombuffer(pool, np.uint8), np.uint8)
    return writer.add(np.array((starts, table_at, pool_at, len(pool)), TEXTS_STRUCT), TEXTS_STRUCT)


def _encoded(text: str) -> bytes:
    """As a C string. A name from a file system may not be valid Unicode, and a zero would end it early."""
    return text.replace("\0", r"\x00").encode(errors="backslashreplace") + b"\0"
