"""Keeps the best frames of a burst, and pools their answers. The rules are in `core/screening/choice.pxi`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import Code, ImageError, Unusable
from pfdp.features.quality import MEASURES
from pfdp.io.images.reading import Source
from pfdp.io.images.shots import Shot, shots_in
from pfdp.models.result import Result
from pfdp.runtime import isa, pool

#: These mirror the core's.
MOST_FRAMES = 32
_MOST_FAULTS = 32
#: Decoding a clip cannot feed more, and each thread has several decoded frames waiting for it.
_MOST_THREADS = 4
#: The wording of these problems holds the file's name or size, though the fault is the same.
_WORDED_BY_FILE: tuple[Code, ...] = ("unreadable", "too_small")


class Rated[T](NamedTuple):
    """A usable frame."""

    merit: float
    #: What to keep of it.
    kept: T


class Tally(TypedDict):
    """As in `PatientResult`."""

    seen: int
    usable: int
    unread: tuple[str, ...]


class Choice[T]:
    """The best few of any number of frames, in memory that does not grow with their number."""

    def __init__(self, most: int) -> None:
        self._core = isa.core.Chooser(most)
        self._slots: dict[int, tuple[T, int | None]] = {}
        #: The first refusal of each kind, with its number in its clip. Their order numbers the faults for the core.
        self._refusals: dict[str | None, tuple[Result, int | None]] = {}
        self._counts: Counter[str | None] = Counter()
        self._unread: list[str] = []

    def consider(self, sources: Iterable[Source], rate: Callable[[Shot], Rated[T] | Result], threads: int) -> None:
        """`rate` gives a refusal for a frame that cannot be used."""
        threads = min(threads, _MOST_THREADS)
        for number, rated in pool.stream(lambda shot: (shot.number, rate(shot)), shots_in(sources, threads), threads):
            if isinstance(rated, Result):
                self._refuse(rated, number)
            elif (slot := self._core.offer(rated.merit)) >= 0:
                self._slots[slot] = rated.kept, number

    def _refuse(self, refusal: Result, number: int | None) -> None:
        kind = refusal.code if refusal.code in _WORDED_BY_FILE else refusal.problem
        self._refusals.setdefault(kind, (refusal, number))
        self._counts[kind] += 1
        self._core.refuse(min(list(self._refusals).index(kind), _MOST_FAULTS - 1))
        if refusal.code == ImageError.code:
            self._unread.append(str(refusal.problem))

    def tally(self) -> Tally:
        seen, usable = self._core.counts()
        return Tally(seen=seen, usable=usable, unread=tuple(self._unread))

    def count_of(self, problem: Unusable) -> int:
        """How many frames were refused in these words."""
        return self._counts[str(problem)]

    def chosen(self) -> list[tuple[T, int | None]]:
        """The best first, each with its number in its clip."""
        return [self._slots[slot] for slot in self._core.chosen_slots()]

    def commonest_refusal(self) -> tuple[Result, int | None]:
        """Of the first frame that had the commonest fault."""
        if not self._refusals:
            return Result(path=None, problem="the patient has no photo", code="no_photo"), None
        return list(self._refusals.values())[self._core.commonest()]


def merit(measures: Mapping[str, float]) -> float:
    """Higher for a frame that is sharp, clear of fog and well exposed."""
    return isa.core.merit_of(np.array([measures[name] for name in MEASURES]))


def pooled(probabilities: Sequence[Sequence[float]]) -> Array:
    """Each class's probability, from its probability in each frame."""
    frames = np.array(probabilities, float)
    joint = np.empty(frames.shape[1])
    isa.core.pooled(frames, joint)
    return joint


def frame_to_show(labels: Sequence[int], label: int) -> int:
    """The place of the best frame whose own label is the pooled one."""
    return isa.core.shown_frame(np.array(labels, np.int32), label)
