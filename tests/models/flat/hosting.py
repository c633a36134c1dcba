"""Screens from a flat file alone, with the core's calls that the C library and the browser make."""

import os
from functools import cache

import numpy as np

import pfdp
from pfdp.features.flat import aligned
from pfdp.io.images.photo import Photo
from pfdp.models.flat.file import flat_bytes
from pfdp.models.flat.texts import TextKind
from pfdp.models.image.findings import PHRASES
from pfdp.models.image.one_call import Verdict
from pfdp.runtime import isa

#: Of each random test.
ROUNDS = int(os.environ.get("PFDP_FUZZ", 120))


def opened(file):
    """The block. The bytes lie in memory of their exact size, so that AddressSanitizer sees a read past their end."""
    return aligned(isa.core.opened_flat(np.frombuffer(file, np.uint8).copy()))


def texts(block, kind):
    found = []
    while (text := isa.core.flat_text(block, kind, len(found))) is not None:
        found.append(text)
    return found


def verdict_of(block, image):
    return Verdict._make(isa.core.screen(block, Photo(image, image.shape[:2])))


def assert_sane(block, image):
    """The answer may be wrong, but a host can show it."""
    words = {kind: texts(block, kind) for kind in TextKind}  # each is decoded strictly
    verdict = verdict_of(block, image)
    assert verdict.fault < len(words[TextKind.CODE]) == len(words[TextKind.PROBLEM])
    assert 0 <= verdict.probabilities[1] <= 1
    assert len(verdict.counts) == len(words[TextKind.TEMPLATE])
    assert all(0 <= amount < len(PHRASES) for _, amount in verdict.findings)
    if verdict.box:
        top, left, bottom, right = verdict.box
        assert 0 <= top < bottom <= image.shape[0]
        assert 0 <= left < right <= image.shape[1]
    return verdict


@cache
def bundled_file():
    return flat_bytes(pfdp.load_model("throat"))


def rule(**options):
    """A model without a finder, checks or findings."""
    return pfdp.paper_rule([np.full((4, 4, 3), level, np.uint8) for level in (230, 90)], **options)
