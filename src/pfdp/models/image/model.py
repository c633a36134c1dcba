"""A screening model: everything that decides its answer, and the screening itself."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array, Box
from pfdp.errors import ImageError, Unusable
from pfdp.features.base import Features
from pfdp.features.checks import NO_FAULT, NO_LIMITS, Checks
from pfdp.features.counts import MatchCounts
from pfdp.features.finder.finder import Finder
from pfdp.features.prepare import Preparation
from pfdp.io.images.folders import image_paths
from pfdp.io.images.photo import Photo, Sighting
from pfdp.io.images.portable import portable
from pfdp.io.images.reading import Source, name_of
from pfdp.io.images.render import Resampler
from pfdp.kernels.contrast import MIN_SIDE
from pfdp.models import file
from pfdp.models.band import Band
from pfdp.models.image.decisions import CoreDecision, Decision
from pfdp.models.image.findings import findings
from pfdp.models.image.one_call import OneCall
from pfdp.models.result import Reason, Result, refused
from pfdp.runtime import pool
from pfdp.runtime.remote import stream_on

MAX_SIDE = 4096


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
    _: KW_ONLY
    #: The scores that are too near the threshold to rely on.
    uncertain: Band = field(default_factory=Band)
    #: Finds the subject in a photo. Without one, the whole photo is judged.
    finder: Finder | None = None
    resampler: Resampler = "pfdp"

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
        return list(self.features.names) if isinstance(self.features, MatchCounts) else []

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

    @cached_property
    def prepare(self) -> Preparation:
        """From a source to the pixels that the model sees."""
        return Preparation(size=self.size, finder=self.finder, gray=self.features.gray, resampler=self.resampler)

    @cached_property
    def _one_call(self) -> OneCall | None:
        """None for a model that the core cannot run as a whole."""
        features, decision, checks = self.features, self.decision, self.checks or NO_LIMITS
        if not (isinstance(features, MatchCounts) and isinstance(decision, CoreDecision)):
            return None
        if features.gray or checks.layouts or len(self.classes) != 2 or min(self.size) < MIN_SIDE:
            return None
        return OneCall(
            preparation=self.prepare,
            checks=checks,
            features=features,
            decision=decision,
            threshold=self.threshold,
            uncertain=(self.uncertain.low, self.uncertain.high),
        )

    def judge(self, source: Source) -> Result:
        """The result for one image."""
        path = name_of(source)
        try:
            if self._one_call:
                return self._judge_at_once(path, self.prepare.read(source), self._one_call)
            return self._judge_in_steps(path, self.prepare(source))
        except ImageError as error:
            return refused(path, error)

    def _judge_at_once(self, path: str | None, photo: Photo, call: OneCall) -> Result:
        verdict = call(photo)
        if verdict.fault != NO_FAULT:
            error = (self.checks or NO_LIMITS).refusal(verdict.fault, photo.original)
            return refused(path, error, verdict.box, verdict.turn)
        return self._result(
            path,
            verdict.counts,
            verdict.probabilities,
            chosen=int(verdict.positive),
            uncertain=verdict.uncertain,
            box=verdict.box,
            turn=verdict.turn,
        )

    def _judge_in_steps(self, path: str | None, photo: Photo) -> Result:
        checked = self.checks or photo.sighting is Sighting.NOT_SEEN
        if checked and (problem := (self.checks or NO_LIMITS).problem(photo)):
            return refused(path, problem, photo.box, photo.turn)
        try:
            return self.conclude(path, self.features(photo), photo.box, photo.turn)
        except Unusable as error:
            return refused(path, error, photo.box, photo.turn)

    def conclude(self, path: str | None, values: Array, box: Box | None = None, turn: int = 0) -> Result:
        """The result for feature values that are already known."""
        probabilities = self.decision(values)
        if len(self.classes) == 2:
            chosen, score = int(probabilities[1] >= self.threshold), probabilities[1]
        else:
            chosen = self.decision.choose(probabilities)
            score = probabilities[chosen]
        uncertain = self.uncertain.holds(score)
        return self._result(
            path, values, probabilities.tolist(), chosen=chosen, uncertain=uncertain, box=box, turn=turn
        )

    def _result(
        self,
        path: str | None,
        values: Array,
        probabilities: list[float],
        *,
        chosen: int,
        uncertain: bool,
        box: Box | None,
        turn: int,
    ) -> Result:
        return Result(
            path=path,
            label=self.classes[chosen],
            score=probabilities[1 if len(self.classes) == 2 else chosen],
            reasons=tuple(reason.text for reason in self.explain(values, chosen)),
            counts=dict(zip(self.counted, values.tolist(), strict=True)) if self.counted else {},
            probabilities=dict(zip(self.classes, probabilities, strict=True)),
            box=box,
            uncertain=uncertain,
            turn=turn,
        )

    def explain(self, values: Array, chosen: int) -> list[Reason]:
        """What moved the score most towards a class."""
        features, decision = self.features, self.decision
        if isinstance(features, MatchCounts) and isinstance(decision, CoreDecision) and features.has_findings:
            return findings(features.probes, values.tolist(), decision.pushes(values, chosen).tolist())
        return decision.reasons(values, features.names, chosen, self.classes)

    def try_out(self) -> None:
        """Run every part once, so that parts which do not fit together fail now."""
        photo = self.prepare(np.zeros((*self.size, 3), np.uint8))
        if self.checks:
            self.checks.problem(replace(photo, original=(self.checks.min_side,) * 2))
        values = np.zeros(self.decision.inputs)  # where a blank photo has no subject to measure
        with suppress(Unusable):
            values = self.features(photo)
        self.conclude(None, values)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one file, atomically."""
        file.write(path, self)

    def to_json(self) -> dict[str, Any]:
        keys = (
            "about",
            "classes",
            "size",
            "resampler",
            "checks",
            "features",
            "decision",
            "threshold",
            "uncertain",
            "finder",
        )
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
