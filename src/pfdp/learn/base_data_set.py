"""What a fit needs to know of any labelled cases: their groups and sites, and which it may train and test on."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import Source
from pfdp.io.tables.cohort import Cohort
from pfdp.io.tables.labelled import Labelled
from pfdp.learn.folds import LEAST_GROUPS, Folds, in_rows, required_folds
from pfdp.learn.grouping import Grouping, conflicting, group_cases
from pfdp.models.refusals import Refusals
from pfdp.models.result import Result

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
                raise self._error(f"no image of class {name!r} can be used: {cause}")
            if place not in truth[self.training_rows]:
                raise ValueError(f"every case of class {name!r} is in the test split, or shares a group with it")

    def folds(self, truth: Array, classes: Sequence[str], count: int, seed: int) -> Folds:
        """Of the training rows. If they are too few because most were refused, the error says so."""
        rows = self.training_rows
        try:
            return in_rows(required_folds(truth[rows], self.groups[rows], count, seed, classes), rows)
        except ValueError as error:
            raise self._error(str(error)) from None

    def _error(self, message: str) -> ValueError:
        """It adds that most cases were refused, if they were."""
        return ValueError(". ".join([message, *Refusals(self.refusals.values()).remarks(len(self.labels))]))
