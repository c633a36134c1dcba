"""A screening model: everything that decides its answer, and the screening itself."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pfdp.errors import ImageError
from pfdp.features.base import Features, Unusable
from pfdp.features.quality import Checks
from pfdp.input.folders import image_paths
from pfdp.input.image import Photo, Source, name_of, read_photo
from pfdp.input.travel import portable
from pfdp.kernels import arguments
from pfdp.kernels.batch import Array
from pfdp.models import file
from pfdp.models.decisions import Decision
from pfdp.runtime import pool
from pfdp.runtime.remote import stream_on

MAX_SIDE = 4096


@dataclass(frozen=True, slots=True)
class Result:
    """The answer for one image. With a `problem`, there is no label and no score."""

    path: str | None
    label: str | None = None
    #: The probability of the positive class or, with more than two classes, of the label.
    score: float | None = None
    reasons: tuple[str, ...] = ()
    problem: str | None = None
    #: Matches by template name, for a model that counts them.
    counts: dict[str, int] = field(default_factory=dict)
    probabilities: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str | None:
        """What a person knows the case by."""
        return self.path


@dataclass(frozen=True, eq=False)
class Model:
    per_patient = False
    result_type = Result

    size: tuple[int, int]
    features: Features
    decision: Decision
    #: Of two classes, the negative one comes first.
    classes: tuple[str, ...]
    #: Where the model came from and how it did when measured. It plays no part in the answer.
    about: dict[str, Any] = field(default_factory=dict)
    checks: Checks | None = None
    #: The least score that gives the positive one of two classes.
    threshold: float = 0.5

    def __post_init__(self) -> None:
        arguments.number(self.threshold, "the threshold", 1e-300, 1)
        checked_size(self.size)
        if self.decision.inputs != len(self.features.names):
            raise ValueError(f"the decision takes {self.decision.inputs} values, not {len(self.features.names)}")
        names = {name for name in self.classes if isinstance(name, str)}
        if not len(names) == len(self.classes) == self.decision.classes:
            raise ValueError(f"the model needs {self.decision.classes} class names, not {self.classes}")
        if not isinstance(self.about, dict):
            raise ValueError("'about' must hold names and values")

    @cached_property
    def counted(self) -> list[str]:
        """The names in each result's `counts`."""
        return list(self.features.names) if self.features.kind == "match-counts" else []

    def screen(
        self, sources: Source | Iterable[Source], *, workers: int | None = None, executor: Any = None
    ) -> list[Result]:
        """One result for each image among `sources`: paths, folders, bytes, files or uint8 RGB arrays.

        The work runs on up to `workers` threads, or on `executor`, any `concurrent.futures.Executor`.
        """
        return list(self.iter_screen(sources, workers=workers, executor=executor))

    def iter_screen(
        self, sources: Source | Iterable[Source], *, workers: int | None = None, executor: Any = None
    ) -> Iterator[Result]:
        """`screen`, streamed in the same order with flat memory."""
        if _is_one(sources):
            sources = [sources]  # type: ignore[list-item]
        if executor is not None:
            return stream_on(executor, self.judge, map(portable, _expand(sources)))  # type: ignore[arg-type]
        alone = isinstance(sources, list | tuple) and len(sources) == 1 and not _is_folder(sources[0])
        threads = pool.thread_count(workers, 0) if alone else pool.thread_count(workers)
        return pool.stream(self.judge, _expand(sources), threads)  # type: ignore[arg-type]

    def read(self, source: Source) -> Photo:
        return read_photo(source, self.size, gray=self.features.gray)

    def judge(self, source: Source) -> Result:
        """The result for one image."""
        path = name_of(source)
        try:
            photo = self.read(source)
            if self.checks and (problem := self.checks.problem(photo)):
                return Result(path, problem=problem)
            return self.conclude(path, self.features(photo))
        except (ImageError, Unusable) as error:
            return Result(path, problem=str(error))

    def conclude(self, path: str | None, values: Array) -> Result:
        """The result for feature values that are already known."""
        chances = self.decision(values)
        two, listed = len(self.classes) == 2, chances.tolist()
        chosen = int(listed[1] >= self.threshold) if two else self.decision.choose(chances)
        reasons = tuple(self.decision.reasons(values, self.features.names, chosen, self.classes))
        counts = dict(zip(names, values.tolist(), strict=True)) if (names := self.counted) else {}
        named = dict(zip(self.classes, listed, strict=True))
        return Result(path, self.classes[chosen], listed[1 if two else chosen], reasons, None, counts, named)

    def try_out(self) -> None:
        """Run every part once, so that parts which do not fit together fail now."""
        photo = self.read(np.zeros((*self.size, 3), np.uint8))
        if self.checks:
            self.checks.problem(Photo(photo.pixels, (self.checks.min_side,) * 2))
        values = np.zeros(self.decision.inputs)  # where a blank photo has no subject to measure
        with suppress(Unusable):
            values = self.features(photo)
        self.conclude(None, values)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one file, atomically."""
        file.write(path, self)

    def to_json(self) -> dict[str, Any]:
        keys = ("about", "classes", "size", "checks", "features", "decision", "threshold")
        return {key: getattr(self, key) for key in keys}


def checked_size(size: Any) -> tuple[int, int]:
    sides = arguments.pair(size, "size")
    if max(sides) > MAX_SIDE:
        raise ValueError(f"a model's size is at most {MAX_SIDE} a side, not {sides}")
    return sides


def _is_one(sources: object) -> bool:
    if isinstance(sources, np.ndarray):
        return sources.ndim != 4 and sources.dtype.kind not in "UO"
    single = isinstance(sources, str | bytes | bytearray | memoryview) or hasattr(sources, "read")
    return single or not isinstance(sources, Iterable)


def _is_folder(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.path.isdir(source)  # it never raises


def _expand(sources: Iterable[Source]) -> Iterator[Source]:
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield from image_paths(source)
        else:
            yield source
