"""A model that gives one answer for each patient, from several frames, clinical data or both."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.finder.finder import Finder
from pfdp.io.images.photo import Photo
from pfdp.io.images.portable import portable
from pfdp.io.images.reading import name_of
from pfdp.io.tables.patients import Patient, read_patients
from pfdp.io.tables.table import is_table, key
from pfdp.models import file
from pfdp.models.band import Band
from pfdp.models.patient.clinical import Column, encode, owners
from pfdp.models.patient.ensemble import IMAGES, Stack
from pfdp.models.patient.frames import SIZE, FrameChooser
from pfdp.models.result import Result
from pfdp.runtime import pool
from pfdp.runtime.remote import stream_on

Patients = str | os.PathLike[str] | Patient | Iterable[Patient]


@dataclass(frozen=True, slots=True)
class PatientResult(Result):
    """`path`, `box` and `turn` are the best frame's."""

    group: str | None = None
    #: The paths of the frames that were used, the best first.
    frames: tuple[str | None, ...] = ()
    #: The chance of the positive class by each part of the ensemble.
    components: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str | None:
        return self.group


@dataclass(frozen=True, eq=False)
class PatientModel:
    kind = "patients"
    per_patient = True
    result_type = PatientResult

    classes: tuple[str, ...]
    columns: Sequence[Column]
    #: None for a model on clinical data alone.
    chooser: FrameChooser | None
    #: The score is the mean over these.
    folds: Sequence[Stack]
    threshold: float = 0.5
    #: The column that names the patients of a table without `group`.
    identifier: str | None = None
    about: dict[str, Any] = field(default_factory=dict)
    #: The scores that are too near the threshold to rely on.
    uncertain: Band = field(default_factory=Band)

    def __post_init__(self) -> None:
        arguments.number(self.threshold, "the threshold", 1e-300, 1)
        arguments.whole(len(self.folds), "the number of folds", 1, 100)
        if [type(name) for name in self.classes] != [str, str] or len(set(self.classes)) < 2:
            raise ValueError(f"the model needs 2 class names, not {self.classes}")

    @property
    def kinds(self) -> dict[str, str]:
        return {column.name: column.kind for column in self.columns}

    @property
    def finder(self) -> Finder | None:
        """What finds the subject in each frame, if anything."""
        return self.chooser.finder if self.chooser else None

    def patients(self, given: Patients) -> Iterable[Patient]:
        if isinstance(given, str | os.PathLike):
            if not is_table(given):
                raise ValueError(f"this model judges patients: give a table of their frames and data, not {given}")
            return read_patients(given, self.kinds, self.identifier, frames=self.chooser is not None)
        return [given] if isinstance(given, Patient) else given

    def screen(self, patients: Patients, *, workers: int | None = None, executor: Any = None) -> list[PatientResult]:
        """One result for each patient of a table, or for each `Patient`."""
        return list(self.iter_screen(patients, workers=workers, executor=executor))

    def iter_screen(
        self, patients: Patients, *, workers: int | None = None, executor: Any = None
    ) -> Iterator[PatientResult]:
        if executor is not None:
            sent = (replace(one, frames=[*map(portable, one.frames)]) for one in self.patients(patients))
            return stream_on(executor, self.judge, sent, 1 if self.chooser else 64)
        threads = pool.thread_count(workers) if self.chooser else 1
        return (self.judge(patient, threads) for patient in self.patients(patients))

    def judge(self, patient: Patient, threads: int = 1) -> PatientResult:
        if not isinstance(patient, Patient):
            raise TypeError(f"expected a table's path or pfdp.Patient(frames, clinical), not {type(patient).__name__}")
        try:
            values = encode(self.columns, patient.clinical)
            given = {key(name): str(value) for name, value in patient.clinical.items() if value is not None}
            if not self.chooser and not any(one.raw(given.get(key(one.name))) for one in self.columns):
                raise Unusable("all of the patient's clinical data are blank", "bad_data")
            photos = self.chooser(patient.frames, threads) if self.chooser else []
        except Unusable as error:
            first = name_of(patient.frames[0]) if len(patient.frames) else None
            return PatientResult(first, problem=str(error), code=error.code, group=patient.name)
        scores, components = self._scores(photos, values, threads)
        score = float(scores[0].clip(0, 1))
        chosen = int(score >= self.threshold)
        pushes = (scores[0] - scores[1:]) * (2 * chosen - 1)
        reasons = [f"the photos alone score {components[IMAGES]:.2f} (views: {len(photos)})"] if photos else []
        for name in (self.columns[at].name for at in np.argsort(-pushes)[:3] if pushes[at] > 0.005):
            reasons.append(f"{name}: {given.get(key(name), 'blank')} points to {self.classes[chosen]}")
        chances, frames = dict(zip(self.classes, (1 - score, score), strict=True)), tuple(one.name for one in photos)
        return PatientResult(
            path=frames[0] if frames else None,
            label=self.classes[chosen],
            score=score,
            reasons=tuple(reasons),
            probabilities=chances,
            box=photos[0].box if photos else None,
            turn=photos[0].turn if photos else 0,
            uncertain=self.uncertain.holds(score),
            group=patient.name,
            frames=frames,
            components=components,
        )

    def _scores(self, photos: Sequence[Photo], values: Array, threads: int) -> tuple[Array, dict[str, float]]:
        """The score, then the score with each clinical column at its usual value; and the components."""
        rows = values * (np.arange(-1, len(self.columns))[:, None] != owners(self.columns))
        views = np.array([photo.pixels for photo in photos], np.float32)
        scores, parts = zip(*pool.stream(lambda fold: fold(views, rows), self.folds, threads), strict=True)
        return np.mean(scores, axis=0), {name: float(np.mean([part[name] for part in parts])) for name in parts[0]}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one file, atomically."""
        file.write(path, self)

    def to_json(self) -> dict[str, Any]:
        keys = ("about", "classes", "threshold", "uncertain", "identifier", "columns", "chooser", "folds")
        return {name: getattr(self, name) for name in keys}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> PatientModel:
        if chooser := data.pop("chooser"):
            chooser = FrameChooser.from_json(chooser)
        columns, folds = [Column(**one) for one in data.pop("columns")], [*map(Stack.from_json, data.pop("folds"))]
        model = cls(
            tuple(data.pop("classes")), columns, chooser, folds, uncertain=Band(**data.pop("uncertain")), **data
        )
        blank = [Photo(np.zeros((*SIZE, 3), np.uint8), SIZE)] * bool(chooser)
        model._scores(blank, encode(columns, dict.fromkeys(model.kinds)), 1)  # parts that do not fit fail now
        if chooser:
            with suppress(Unusable):
                chooser.prepare(blank[0])
                replace(chooser, checks=None, finder=None)(blank)
        return model
