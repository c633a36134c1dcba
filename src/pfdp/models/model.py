"""A screening model: everything that decides its answer, and the screening itself."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pfdp.errors import ImageError, ModelError
from pfdp.features.counts import MatchCounts
from pfdp.input.folders import image_paths
from pfdp.input.image import Source, name_of, read_photo
from pfdp.kernels import arguments
from pfdp.models import file
from pfdp.models.decisions import Rules
from pfdp.runtime import pool

MAX_SIDE = 4096
_FEATURES = {MatchCounts.kind: MatchCounts}
_DECISIONS = {Rules.kind: Rules}


@dataclass(frozen=True, slots=True)
class Result:
    """The answer for one image. With a `problem`, there is no label and no score."""

    path: str | None
    label: str | None = None
    score: float | None = None
    reasons: tuple[str, ...] = ()
    problem: str | None = None
    #: Matches by template name.
    counts: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model:
    size: tuple[int, int]
    features: MatchCounts
    decision: Rules
    #: The negative class, then the positive one.
    classes: tuple[str, str]
    #: Where the model came from and how it did when measured. It plays no part in the answer.
    about: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if max(self.size) > MAX_SIDE:
            raise ValueError(f"a model's size is at most {MAX_SIDE} a side, not {self.size}")
        if len(self.decision) != len(self.features.names):
            raise ValueError(f"the decision takes {len(self.decision)} counts, not {len(self.features.names)}")
        if [type(name) for name in self.classes] != [str, str] or self.classes[0] == self.classes[1]:
            raise ValueError(f"a model needs two class names, not {self.classes}")

    def screen(self, sources: Source | Iterable[Source], *, workers: int | None = None) -> list[Result]:
        """One result for each image among `sources`: paths, folders, bytes, files or uint8 RGB arrays."""
        return list(self.iter_screen(sources, workers=workers))

    def iter_screen(self, sources: Source | Iterable[Source], *, workers: int | None = None) -> Iterator[Result]:
        """`screen`, streamed in the same order with flat memory."""
        if _is_one(sources):
            sources = [sources]  # type: ignore[list-item]
        alone = isinstance(sources, list | tuple) and len(sources) == 1 and not _is_folder(sources[0])
        threads = pool.thread_count(workers, 0) if alone else pool.thread_count(workers)
        return pool.stream(self._judge, _expand(sources), threads)  # type: ignore[arg-type]

    def _judge(self, source: Source) -> Result:
        path = name_of(source)
        try:
            photo = read_photo(source, self.size, gray=self.features.gray)
        except ImageError as error:
            return Result(path, problem=str(error))
        counts, names = self.features(photo.pixels), self.features.names
        verdict = self.decision(counts, names)
        named = dict(zip(names, counts.tolist(), strict=True))
        return Result(path, self.classes[verdict.positive], verdict.score, verdict.reasons, None, named)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one JSON file, atomically."""
        file.write(
            path,
            {
                "about": self.about,
                "classes": self.classes,
                "size": self.size,
                "features": {"kind": self.features.kind, **self.features.to_json()},
                "decision": {"kind": self.decision.kind, **self.decision.to_json()},
            },
        )


def load_model(name: str | os.PathLike[str]) -> Model:
    """Open a model file. No code in it is ever run."""
    try:
        content = file.read(Path(name))
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot open model {name}: {getattr(error, 'strerror', None) or error}") from None
    try:
        size = arguments.pair(content.pop("size"), "size")
        features, decision = content.pop("features"), content.pop("decision")
        return Model(
            size,
            _part(_FEATURES, features).from_json(features, size),
            _part(_DECISIONS, decision)(**decision),
            tuple(content.pop("classes")),
            **content,
        )
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise ModelError(f"cannot open model {name}: it is damaged: {cause}") from None


def _part(kinds: dict[str, Any], data: dict[str, Any]) -> Any:
    kind = data.pop("kind")
    if kind not in kinds:
        raise ValueError(f"{kind!r} is not one of {', '.join(kinds)}")
    return kinds[kind]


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
