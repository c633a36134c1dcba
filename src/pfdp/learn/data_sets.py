"""Labelled images or patients behind one interface, read once for a fit or for all the folds of an evaluation."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, Unpack

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source, name_of
from pfdp.io.tables.cohort import Cohort, read_cohort
from pfdp.io.tables.labelled import Labelled, read_labelled
from pfdp.io.tables.options import DataOptions
from pfdp.io.tables.patients import Patient
from pfdp.learn.comparison import compare
from pfdp.learn.folds import LEAST_GROUPS, Folds, in_rows, required_folds
from pfdp.learn.grouping import Grouping, conflicting, group_cases
from pfdp.learn.inputs import Problem, attempts
from pfdp.learn.telling_columns import column_notes
from pfdp.learn.training import Example
from pfdp.models.base import ScreeningModel
from pfdp.models.image.model import Model
from pfdp.models.patient.frames import FrameChooser
from pfdp.models.patient.model import PatientModel
from pfdp.models.refusals import Refusals
from pfdp.models.result import Result, refused

#: A folder of classes or a table, or what was read from one.
Data: TypeAlias = str | os.PathLike[str] | Labelled | Cohort
#: Sites with few groups are one site, since a figure for each would mean nothing and its name might identify someone.
_SMALL_SITES = "small sites"


class DataSet(ABC):
    """A row is a case's place in `labels`."""

    #: The shuffles of an evaluation, unless it is told otherwise.
    usual_repeats = 3

    def __init__(self, data: Labelled | Cohort, patients: Sequence[Hashable] | None, workers: int | None) -> None:
        self.labels = data.labels
        #: For each row, whether it is in a test split that is kept.
        self.held_out = None if data.held_out is None else np.array(data.held_out, bool)
        #: By row, the results of the cases that cannot be used at all.
        self.refusals: dict[int, Result] = {}
        #: How the reader took the files, in clauses.
        self.reading_notes: Sequence[str] = ()
        self._given_sites = data.sites
        self._origin_of_groups = data.grouping
        self._patients = patients
        self._workers = workers

    @abstractmethod
    def to_fit(self, rows: Array) -> Any:
        """What a recipe's `fit` takes."""

    @abstractmethod
    def to_screen(self, rows: Array) -> Sequence[Any]:
        """What a model's `screen` takes."""

    @abstractmethod
    def photos_of(self, row: int) -> Sequence[Photo]:
        """Those that can be used, the best first."""

    @abstractmethod
    def source_of(self, row: int) -> Source:
        """Where the best photo came from."""

    @abstractmethod
    def name_of(self, row: int) -> str | None:
        """What a person knows the case by."""

    @abstractmethod
    def picture_of(self, row: int) -> Source | None:
        """What a report shows."""

    def entries(self, truth: Array, rows: Array, results: Sequence[Any]) -> dict[str, Any]:
        """Further ones for an evaluation's summary, from one run's results of these rows."""
        return {}

    def photos(self) -> dict[int, Photo]:
        """By row, the best photo of each case that has one."""
        return {row: photos[0] for row in range(len(self.labels)) if (photos := self.photos_of(row))}

    @cached_property
    def _grouping(self) -> Grouping:
        return group_cases([self.photos_of(row) for row in range(len(self.labels))], self._patients, self._workers)

    @property
    def groups(self) -> Array:
        """A number for each row, shared by a patient's images and by near-copies."""
        return self._grouping.groups

    @property
    def grouping(self) -> str:
        """Where the groups came from, in words."""
        patients, groups = len(set(self._grouping.patients)), len(set(self.groups))
        if patients == groups:
            return self._origin_of_groups
        return f"{self._origin_of_groups}; near-copies join these {patients} into {groups}"

    @cached_property
    def sites(self) -> list[str] | None:
        """Of each row."""
        if self._given_sites is None:
            return None
        groups_at: dict[str, set[int]] = {}
        for site, group in zip(self._given_sites, self.groups.tolist(), strict=True):
            groups_at.setdefault(site, set()).add(group)
        return [site if len(groups_at[site]) >= LEAST_GROUPS else _SMALL_SITES for site in self._given_sites]

    def conflicts(self) -> list[list[dict[str, str]]]:
        """For each picture whose copies have different labels, the name and the label of each copy."""
        return [
            [{"path": self.name_of(row) or f"case {row}", "label": self.labels[row]} for row in rows]
            for rows in conflicting(self._grouping.copies, self.labels)
        ]

    def notes(self) -> list[str]:
        """What the user should know of how the data were taken, in clauses."""
        notes = list(self.reading_notes)
        if self.held_out is not None:
            shared = len(self.usable_among(np.flatnonzero(~self.held_out))) - len(self.training_rows)
            if shared:
                notes.append(
                    f"{shared} training cases are left out, as they share a patient or a picture with the test"
                )
        return notes

    @cached_property
    def usable(self) -> Array:
        """The rows that are not refused."""
        return self.usable_among(np.arange(len(self.labels)))

    def usable_among(self, rows: Array) -> Array:
        return rows[~np.isin(rows, list(self.refusals))]

    def apart_from(self, rows: Array, others: Array) -> Array:
        """Those of `rows` that share no group with `others`."""
        return rows[~np.isin(self.groups[rows], self.groups[others])]

    @cached_property
    def test_rows(self) -> Array:
        """Those of a kept test split, or else all. Refused ones are among them, since they are counted."""
        if self.held_out is None:
            return np.arange(len(self.labels))
        if not self.held_out.any():
            raise ValueError("a test split is to be kept, but no case is in it")
        return np.flatnonzero(self.held_out)

    @cached_property
    def training_rows(self) -> Array:
        """Those that a fit may use."""
        return self.usable if self.held_out is None else self.apart_from(self.usable, self.test_rows)

    def with_refusals(self, rows: Array, results: Sequence[Result]) -> list[Result]:
        """A result for each of these rows, from those of the usable ones."""
        by_row = dict(zip(self.usable_among(rows).tolist(), results, strict=True)) | self.refusals
        return [by_row[row] for row in rows.tolist()]

    def require_every_class(self, truth: Array, classes: Sequence[str]) -> None:
        """Among the rows that a fit may use."""
        for place, name in enumerate(classes):
            if place not in truth[self.usable]:
                cause = self.refusals[truth.tolist().index(place)].problem
                raise ValueError(f"no image of class {name!r} can be used: {cause}")
            if place not in truth[self.training_rows]:
                raise ValueError(f"every case of class {name!r} is in the test split, or shares a group with it")

    def folds(self, truth: Array, classes: Sequence[str], count: int, seed: int) -> Folds:
        """Of the training rows. If they are too few because most were refused, the error says so."""
        rows = self.training_rows
        try:
            return in_rows(required_folds(truth[rows], self.groups[rows], count, seed, classes), rows)
        except ValueError as error:
            remarks = Refusals(self.refusals.values()).remarks(len(self.labels))
            raise ValueError(". ".join([str(error), *remarks])) from None


class ImageSet(DataSet):
    def __init__(
        self,
        data: Labelled,
        read: Sequence[Example | Problem],
        workers: int | None,
        sources: Sequence[Source] | None = None,
    ) -> None:
        """`sources` stand in for the images where those cannot be read again."""
        super().__init__(data, data.groups, workers)
        self.reading_notes = data.notes
        self._images = data.images
        self._sources = data.images if sources is None else sources
        self._examples: dict[int, Example] = {}
        for row, outcome in enumerate(read):
            if isinstance(outcome, Example):
                self._examples[row] = outcome
            else:
                self.refusals[row] = refused(self.name_of(row), outcome)

    def to_fit(self, rows: Array) -> list[Example]:
        return [self._examples[row] for row in rows]

    def to_screen(self, rows: Array) -> list[Photo]:
        return [self._examples[row].photo for row in rows]

    def photos_of(self, row: int) -> list[Photo]:
        return [self._examples[row].photo] if row in self._examples else []

    def source_of(self, row: int) -> Source:
        return self._sources[row]

    def name_of(self, row: int) -> str | None:
        return name_of(self._images[row])

    def picture_of(self, row: int) -> Source:
        return self._sources[row]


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
    def __init__(self, cohort: Cohort, workers: int | None, *, for_fitting: bool, groups: Array | None = None) -> None:
        """`groups` are those that a caller gave in place of the cohort's own."""
        super().__init__(cohort, cohort.groups if groups is None else groups.tolist(), workers)
        if groups is not None:
            self._origin_of_groups = "the patients were given"
        if any(len(patient.frames) for patient in cohort.patients):
            self.usual_repeats = 1  # networks take long to fit
        self._cohort = cohort
        self._for_fitting = for_fitting

    @cached_property
    def _best_frames(self) -> list[list[Photo]]:
        """No patient is refused here: only a fitted model knows which frames will do."""
        chooser = FrameChooser(None)
        chosen = attempts(lambda patient: chooser(patient.frames), self._cohort.patients, self._workers)
        return [frames if isinstance(frames, list) else [] for frames in chosen]

    def to_fit(self, rows: Array) -> CohortPart:
        return CohortPart(self._cohort, rows)

    def to_screen(self, rows: Array) -> list[Patient]:
        return self.to_fit(rows).patients

    def photos_of(self, row: int) -> list[Photo]:
        return self._best_frames[row]

    def source_of(self, row: int) -> Photo:
        return self._best_frames[row][0]  # it has the name of its file

    def name_of(self, row: int) -> str | None:
        return self._cohort.patients[row].name

    def picture_of(self, row: int) -> Photo | None:
        return next(iter(self._best_frames[row]), None)

    def entries(self, truth: Array, rows: Array, results: Sequence[Any]) -> dict[str, Any]:
        """The ensemble beside each of its components, and what a fit makes of the columns."""
        rows = rows[[result.label is not None for result in results]]
        results = [result for result in results if result.label is not None]
        names = results[0].components if results else {}
        components = {name: np.array([result.components[name] for result in results]) for name in names}
        scores = np.array([result.score for result in results])
        out_of_fold = self._for_fitting and self.held_out is None
        entries = {"components": compare(truth[rows], scores, components, self.groups[rows], out_of_fold=out_of_fold)}
        if self._for_fitting:
            return entries | column_notes(self._cohort, truth, self.groups)
        return entries


def as_labelled(data: Data, label: str, **options: Unpack[DataOptions]) -> Labelled:
    if isinstance(data, Cohort):
        raise TypeError("expected labelled images, as from pfdp.read_labelled, not a cohort of patients")
    return data if isinstance(data, Labelled) else read_labelled(data, label, **options)


def as_cohort(data: Data, label: str, **options: Any) -> Cohort:
    if isinstance(data, Labelled):
        raise TypeError("expected patients, as from pfdp.read_cohort, not labelled images")
    return data if isinstance(data, Cohort) else read_cohort(data, label, **options)


def check_data_options(data: Data, options: DataOptions) -> None:
    """An option that could have no effect is a mistake."""
    if unknown := options.keys() - DataOptions.__annotations__:
        raise TypeError(f"there is no option {min(unknown)!r}")
    given = [name for name, value in options.items() if value is not None]
    if given and isinstance(data, Labelled | Cohort):
        raise TypeError(f"the data are already read, so give {given[0]}= to read_labelled or read_cohort")


def read_for_model(
    model: ScreeningModel[Result], data: Data, label: str, workers: int | None, **options: Unpack[DataOptions]
) -> DataSet:
    """The data as a fitted model takes it."""
    if isinstance(model, PatientModel):
        return PatientSet(as_cohort(data, label, **model.reading_options(**options)), workers, for_fitting=False)
    assert isinstance(model, Model)
    prepare = model.prepare
    labelled = as_labelled(data, label, **options)
    return ImageSet(labelled, attempts(lambda image: Example(prepare(image)), labelled.images, workers), workers)
