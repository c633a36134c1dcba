"""Labelled images or patients, read once for a fit or for all the folds of an evaluation."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Masked, Source, name_of, read_photo
from pfdp.io.tables.cohort import Cohort, read_cohort
from pfdp.io.tables.labelled import Labelled, read_labelled
from pfdp.io.tables.options import DataOptions
from pfdp.io.tables.patients import Patient
from pfdp.learn.base_data_set import DataSet
from pfdp.learn.comparison import compare
from pfdp.learn.inputs import Problem, attempts
from pfdp.learn.telling_columns import column_notes
from pfdp.learn.training import Example
from pfdp.models.base import ScreeningModel
from pfdp.models.image.model import Model
from pfdp.models.image.sources import can_be_read_again
from pfdp.models.patient.frames import FrameChooser
from pfdp.models.patient.model import PatientModel
from pfdp.models.result import Result, refused
from pfdp.runtime import pool

#: A folder of classes or a table, or what was read from one.
type Data = str | os.PathLike[str] | Labelled | Cohort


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
        return [self._uncut[row].photo] if row in self._uncut else []

    @cached_property
    def _uncut(self) -> dict[int, Example]:
        """Where a photo was cut down to its mask, all of it: two regions of one photo must be found to be copies."""

        def uncut(row: int) -> Example:
            example, source = self._examples[row], self._sources[row]
            if not isinstance(source, Masked) or example.photo.box is None:
                return example
            if hasattr(source.image, "read") or not can_be_read_again(source):
                return example
            shape = example.photo.pixels.shape
            return Example(read_photo(source.image, shape[:2], gray=len(shape) == 2))

        rows = list(self._examples)
        return dict(zip(rows, pool.stream(uncut, rows, pool.thread_count(self._workers)), strict=True))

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
        return PatientSet(as_cohort(data, label, **model.reading_options(data, **options)), workers, for_fitting=False)
    assert isinstance(model, Model)
    prepare = model.prepare
    labelled = as_labelled(data, label, **options)
    return ImageSet(labelled, attempts(lambda image: Example(prepare(image)), labelled.images, workers), workers)
