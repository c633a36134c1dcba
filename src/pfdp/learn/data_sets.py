"""Labelled images or patients behind one interface, read once for a fit or for all the folds of an evaluation."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source, name_of
from pfdp.io.tables.cohort import Cohort, read_cohort
from pfdp.io.tables.labelled import Labelled, read_labelled
from pfdp.io.tables.patients import Patient
from pfdp.learn.comparison import compare
from pfdp.learn.copies import near_copy_groups
from pfdp.learn.inputs import Problem, attempts
from pfdp.learn.training import Example
from pfdp.models.base import ScreeningModel
from pfdp.models.image.model import Model
from pfdp.models.patient.frames import FrameChooser
from pfdp.models.patient.model import PatientModel
from pfdp.models.result import Result, refused

#: A folder of classes or a table, or what was read from one.
Data: TypeAlias = str | os.PathLike[str] | Labelled | Cohort


class DataSet(ABC):
    """A row is a case's place in `labels`."""

    labels: list[str]
    #: By row, the results of the cases that cannot be used at all.
    refusals: dict[int, Result]
    #: The shuffles of an evaluation, unless it is told otherwise.
    usual_repeats = 3

    @cached_property
    def usable(self) -> Array:
        """The rows that are not refused."""
        return np.array([row for row in range(len(self.labels)) if row not in self.refusals], int)

    @property
    @abstractmethod
    def groups(self) -> Array:
        """A number for each row, shared by a patient's images and by near-copies."""

    @abstractmethod
    def groups_for_one_fit(self) -> Array | None:
        """Of the usable rows; None where a fit would find the same groups by itself."""

    @abstractmethod
    def to_fit(self, rows: Array) -> Any:
        """What a recipe's `fit` takes."""

    @abstractmethod
    def to_screen(self, rows: Array) -> Sequence[Any]:
        """What a model's `screen` takes."""

    @abstractmethod
    def photos(self) -> dict[int, Photo]:
        """By row, a photo of each case that has one, for the baselines."""

    @abstractmethod
    def pictures(self) -> Sequence[Source | None]:
        """For each row, what a report shows."""

    def notes(self, truth: Array, results: Sequence[Any]) -> dict[str, Any]:
        """Further entries for an evaluation's summary, from the results of one run."""
        return {}


class ImageSet(DataSet):
    def __init__(self, data: Labelled, read: Sequence[Example | Problem], workers: int | None) -> None:
        self.labels = data.labels
        self.refusals = {}
        self._data = data
        self._workers = workers
        self._examples: dict[int, Example] = {}
        for row, outcome in enumerate(read):
            if isinstance(outcome, Example):
                self._examples[row] = outcome
            else:
                self.refusals[row] = refused(name_of(data.images[row]), outcome)

    @cached_property
    def groups(self) -> Array:
        given = np.array(self._data.groups)[self.usable] if self._data.groups else None
        groups = _each_alone(len(self.labels))
        groups[self.usable] = near_copy_groups(self.to_screen(self.usable), given, workers=self._workers)
        return groups

    def groups_for_one_fit(self) -> Array | None:
        return self.groups[self.usable] if self._data.groups else None

    def to_fit(self, rows: Array) -> list[Example]:
        return [self._examples[row] for row in rows]

    def to_screen(self, rows: Array) -> list[Photo]:
        return [self._examples[row].photo for row in rows]

    def photos(self) -> dict[int, Photo]:
        return {row: example.photo for row, example in self._examples.items()}

    def pictures(self) -> Sequence[Source]:
        return self._data.images


@dataclass(frozen=True)
class CohortPart:
    """Some patients to fit on. The whole cohort names the categories, so that a rare one is not unknown later."""

    cohort: Cohort
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def patients(self) -> list[Patient]:
        return [self.cohort.patients[row] for row in self.rows]


class PatientSet(DataSet):
    def __init__(self, cohort: Cohort, workers: int | None, *, for_fitting: bool) -> None:
        self.labels = cohort.labels
        self.refusals = {}  # only a fitted model knows which frames will do
        if any(len(patient.frames) for patient in cohort.patients):
            self.usual_repeats = 1  # networks take long to fit
        self._cohort = cohort
        self._workers = workers
        self._for_fitting = for_fitting

    @cached_property
    def _best_frames(self) -> list[list[Photo]]:
        chooser = FrameChooser(None)
        chosen = attempts(lambda patient: chooser(patient.frames), self._cohort.patients, self._workers)
        return [frames if isinstance(frames, list) else [] for frames in chosen]

    @cached_property
    def groups(self) -> Array:
        return linked_patients(self._best_frames, self._workers)

    def groups_for_one_fit(self) -> None:
        return None

    def to_fit(self, rows: Array) -> CohortPart:
        return CohortPart(self._cohort, rows)

    def to_screen(self, rows: Array) -> list[Patient]:
        return self.to_fit(rows).patients

    def photos(self) -> dict[int, Photo]:
        return {row: frames[0] for row, frames in enumerate(self._best_frames) if frames}

    def pictures(self) -> list[Photo | None]:
        return [frames[0] if frames else None for frames in self._best_frames]

    def notes(self, truth: Array, results: Sequence[Any]) -> dict[str, Any]:
        """The ensemble beside each of its components, and the columns that were left out."""
        rows = [row for row, result in enumerate(results) if result.label is not None]
        names = results[rows[0]].components if rows else {}
        components = {name: np.array([results[row].components[name] for row in rows]) for name in names}
        notes: dict[str, Any] = {
            "components": compare(truth[rows], np.array([results[row].score for row in rows]), components)
        }
        if self._for_fitting:
            notes["left_out"] = self._cohort.left_out
        return notes


def as_labelled(data: Data, label: str) -> Labelled:
    if isinstance(data, Cohort):
        raise TypeError("expected labelled images, as from pfdp.read_labelled, not a cohort of patients")
    return data if isinstance(data, Labelled) else read_labelled(data, label)


def as_cohort(data: Data, label: str, **options: Any) -> Cohort:
    if isinstance(data, Labelled):
        raise TypeError("expected patients, as from pfdp.read_cohort, not labelled images")
    return data if isinstance(data, Cohort) else read_cohort(data, label, **options)


def read_for_model(model: ScreeningModel[Result], data: Data, label: str, workers: int | None) -> DataSet:
    """The data as a fitted model takes it."""
    if isinstance(model, PatientModel):
        cohort = as_cohort(data, label, kinds=model.kinds, frames=model.chooser is not None)
        return PatientSet(cohort, workers, for_fitting=False)
    assert isinstance(model, Model)
    prepare = model.prepare
    labelled = as_labelled(data, label)
    return ImageSet(labelled, attempts(lambda image: Example(prepare(image)), labelled.images, workers), workers)


def linked_patients(frames: Sequence[Sequence[Photo]], workers: int | None) -> Array:
    """A number for each patient, shared by those who have near-copies of one photo."""
    owners = np.repeat(np.arange(len(frames)), [len(photos) for photos in frames])
    groups = _each_alone(len(frames))
    if len(owners):
        groups[owners] = near_copy_groups([photo for photos in frames for photo in photos], owners, workers=workers)
    return groups


def _each_alone(count: int) -> Array:
    """Negative group numbers, which `near_copy_groups` never gives."""
    return -1 - np.arange(count)
