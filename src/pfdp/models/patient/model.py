"""A model that gives one answer for each patient, from several frames, clinical data or both."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.errors import ImageError, Unusable
from pfdp.io.images.photo import Photo
from pfdp.io.images.reading import name_of
from pfdp.io.images.shots import shot_again
from pfdp.io.tables.groups import NO_GROUPS
from pfdp.io.tables.options import DataOptions, ListingOptions
from pfdp.io.tables.patients import VISIT, Patient, known_key_columns, portable_case, read_patients
from pfdp.io.tables.table import GROUP, is_table, key
from pfdp.models.base import ScreeningModel
from pfdp.models.choice import Choice
from pfdp.models.file import PATIENTS
from pfdp.models.operating_point import log_odds, shifted
from pfdp.models.patient.clinical import Column, emptiness, encode, owners, paired
from pfdp.models.patient.ensemble import IMAGES, Stack
from pfdp.models.patient.frames import SIZE, FrameChooser, require_usable
from pfdp.models.patient.result import PatientResult
from pfdp.models.result import MOST_REASONS
from pfdp.models.views import View, plain_views, view_of
from pfdp.runtime import pool
from pfdp.runtime.remote import stream_on

if TYPE_CHECKING:
    from concurrent.futures import Executor

_MOST_FOLDS = 100
#: A column that moves the score by less would not change its two printed digits.
_LEAST_PUSH = 0.005
#: Patients without photos take microseconds, so an executor gets this many at once.
_CLINICAL_CHUNK = 64


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PatientModel(ScreeningModel[PatientResult]):
    """A model that gives one answer for each patient. `ScreeningModel` has its methods and its other attributes.

    The influenza recipe makes these.

    Attributes
    ----------
    clinical_columns : sequence of Column
        The clinical data that it needs of each patient.
    chooser : FrameChooser or None
        What picks a patient's best frames. None for a model on clinical data alone.
    folds : sequence of Stack
        The ensembles over which the score is the mean.
    identifier : str or None
        The column that names the patients of a table without `group`.
    key_columns : mapping of str to str
        The columns that served in fitting as ``"group"``, ``"visit"`` and ``"path"``. They do so again in a table to
        screen, if it has them.
    least_filled : int
        Without photos, a patient with fewer clinical values than this is not judged.

    Examples
    --------
    >>> import pfdp
    >>> from pfdp.recipes import InfluenzaClassifier
    >>> patients = [pfdp.Patient(clinical={"temperature": 36.5 + day / 10}) for day in range(30)]
    >>> model = InfluenzaClassifier(inner_folds=2).fit(patients, ["no"] * 15 + ["yes"] * 15).model_
    >>> [result] = model.screen(pfdp.Patient(clinical={"temperature": 39.5}, name="patient 7"))
    >>> result.group, result.label
    ('patient 7', 'yes')
    """

    kind: ClassVar = PATIENTS
    case_word: ClassVar = "patient"

    clinical_columns: Sequence[Column]
    chooser: FrameChooser | None
    folds: Sequence[Stack]
    identifier: str | None = None
    key_columns: Mapping[str, str] = field(default_factory=dict)
    least_filled: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        arguments.whole(len(self.folds), "the number of folds", 1, _MOST_FOLDS)
        arguments.whole(self.least_filled, "least_filled", 0, len(self.clinical_columns))
        if not isinstance(self.key_columns, Mapping) or not all(isinstance(n, str) for n in self.key_columns.values()):
            raise ValueError("key_columns must hold the names of columns")
        self._require_classes(2)
        object.__setattr__(self, "finder", self.chooser.finder if self.chooser else None)

    @cached_property
    def kinds(self) -> dict[str, Any]:
        """Each clinical column's kind, by its name."""
        return {column.name: column.kind for column in self.clinical_columns}

    def reading_options(self, data: object, **options: Unpack[DataOptions]) -> dict[str, Any]:
        """The keywords with which `read_cohort` reads this data to test this model on."""
        # The fit's columns of patients, visits and frames serve again, where a table has them and no option differs.
        known = {}
        if isinstance(data, str | os.PathLike) and is_table(data):
            known = known_key_columns(data, self.kinds, self.key_columns, options.get("encoding"))
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        if key(given.get(GROUP, "")) == NO_GROUPS:
            known.pop(VISIT, None)
        return {"kinds": self.kinds, "frames": self.chooser is not None, **known, **given}

    def _patients(
        self,
        given: str | os.PathLike[str] | Patient | Iterable[Patient],
        group: str | None = None,
        **listing: Unpack[ListingOptions],
    ) -> Iterable[Patient]:
        if isinstance(given, Patient):
            return [given]
        if not isinstance(given, str | os.PathLike):
            return given
        if not is_table(given):
            raise ValueError(f"this model judges patients: give a table of their frames and data, not {given}")
        frames = self.chooser is not None
        return read_patients(
            given, self.kinds, self.identifier, frames=frames, key_columns=self.key_columns, group=group, **listing
        )

    def _stream(self, sources: Any, workers: int | None, executor: Executor | None) -> Iterator[PatientResult]:
        patients = self._patients(sources)
        if executor is not None:
            sent = map(portable_case, patients)
            return stream_on(executor, self.judge, sent, 1 if self.chooser else _CLINICAL_CHUNK)
        threads = pool.thread_count(workers) if self.chooser else 1
        return (self.judge(patient, threads) for patient in patients)

    def judge(self, patient: Patient, threads: int = 1) -> PatientResult:
        """The result for one patient."""
        if not isinstance(patient, Patient):
            raise TypeError(f"expected a table's path or pfdp.Patient(frames, clinical), not {type(patient).__name__}")
        choice = Choice[Photo](1)
        try:
            values = encode(self.clinical_columns, patient.clinical)
            too_empty = emptiness(self.clinical_columns, patient.clinical, self.least_filled)
            if too_empty and not self.chooser:
                raise Unusable(too_empty, "bad_data")
            if self.chooser:
                choice = self.chooser.choose(patient.frames, threads)
                require_usable(choice)
        except Unusable as error:
            first = name_of(patient.frames[0]) if len(patient.frames) else None
            return PatientResult(path=first, problem=str(error), code=error.code, group=patient.name, **choice.tally())

        photos = [photo for photo, _ in choice.chosen()]
        numbers = tuple(number for _, number in choice.chosen())
        scores, components = self._scores(photos, values, threads)
        shift = log_odds(self.prevalence)
        score = shifted(float(scores[0].clip(0, 1)), shift)
        components = {name: shifted(probability, shift) for name, probability in components.items()}
        chosen = int(score >= self.threshold)
        reasons = self._clinical_reasons(scores, chosen, patient)
        if too_empty and self.least_filled:
            reasons.insert(0, "the clinical data are all or nearly all blank")
        if photos:
            reasons.insert(0, f"the photos alone score {components[IMAGES]:.2f} (views: {len(photos)})")
        return PatientResult(
            path=photos[0].name if photos else None,
            label=self.classes[chosen],
            score=score,
            reasons=tuple(reasons),
            probabilities={self.classes[0]: 1 - score, self.classes[1]: score},
            box=photos[0].box if photos else None,
            turn=photos[0].turn if photos else 0,
            uncertain=self.uncertain.holds(score),
            group=patient.name,
            frames=tuple(photo.name for photo in photos),
            components=components,
            frame_numbers=numbers,
            frame_number=numbers[0] if numbers else None,
            **choice.tally(),
        )

    def _scores(self, photos: Sequence[Photo], values: Array, threads: int) -> tuple[Array, dict[str, float]]:
        """The score, then the score with each clinical column at its usual value; and the components."""
        column_left_out = np.arange(-1, len(self.clinical_columns))[:, None]  # none, in the first row
        rows = values * (column_left_out != owners(self.clinical_columns))  # an encoded 0 is the usual value
        pixels = np.array([photo.pixels for photo in photos], np.float32)
        scores, parts = zip(*pool.stream(lambda fold: fold(pixels, rows), self.folds, threads), strict=True)
        components = {name: float(np.mean([part[name] for part in parts])) for name in parts[0]}
        return np.mean(scores, axis=0), components

    def _clinical_reasons(self, scores: Array, chosen: int, patient: Patient) -> list[str]:
        """The columns whose values, against their usual ones, moved the score most towards the chosen class.

        An unknown category or a far-out number is always named, since it may be a slip of the keys.
        """
        pushes = scores[0] - scores[1:] if chosen else scores[1:] - scores[0]
        strongest = [index for index in np.argsort(-pushes)[:MOST_REASONS] if pushes[index] > _LEAST_PUSH]
        given = paired(self.clinical_columns, patient.clinical)
        reasons = []
        for index in strongest:
            column, value = given[index]
            reasons.append(f"{column.name}: {column.in_words(value)} points to {self.classes[chosen]}")
        for index, (column, value) in enumerate(given):
            if column.is_far_out(value):
                reasons.append(f"{column.name}: {column.in_words(value)} is far from the usual values; check it")
            elif column.is_other(value) and index not in strongest:
                reasons.append(f"{column.name}: {column.in_words(value)}")
        return reasons

    def try_out(self) -> None:
        """Run every part once, so that parts which do not fit together fail now."""
        blank = Photo(np.zeros((*SIZE, 3), np.uint8), SIZE)
        values = encode(self.clinical_columns, dict.fromkeys(self.kinds))
        self._scores([blank] if self.chooser else [], values, 1)
        if self.chooser:
            self.chooser.prepare(blank)
            with suppress(Unusable):
                replace(self.chooser, checks=None, finder=None)([blank])

    def with_depth(self, depth: int) -> Self:
        """The same model, for 16-bit files that use this many bits."""
        return replace(self, chooser=replace(self.chooser, depth=depth)) if self.chooser else self

    def with_scores_shifted(self, shift: float) -> Self:
        """Itself, since it applies its `prevalence` as it judges."""
        return self

    def to_json(self) -> dict[str, Any]:
        """The content of its file."""
        return {
            "about": self.about,
            "classes": self.classes,
            "threshold": self.threshold,
            "uncertain": self.uncertain,
            "prevalence": self.prevalence,
            "identifier": self.identifier,
            "key_columns": self.key_columns,
            "least_filled": self.least_filled,
            "columns": self.clinical_columns,
            "chooser": self.chooser,
            "folds": self.folds,
        }

    def cases_in(
        self, places: Sequence[str], group: str | None = None, **listing: Unpack[ListingOptions]
    ) -> Callable[[], Iterable[Patient]]:
        """What lists the patients of some tables."""
        patients = [patient for place in places for patient in self._patients(place, group, **listing)]
        return lambda: patients

    @property
    def columns(self) -> list[str]:
        """The patient, and the number of frames that were used."""
        return ["group", "views"]

    def cells(self, result: PatientResult) -> list[object]:
        """A result's values for `columns`."""
        return [result.group, len(result.frames)]

    def views(self, case: Patient, result: PatientResult) -> list[View]:
        """The best frame with its box, and each frame that was used as the networks saw it."""
        views = []
        if result.path and os.path.isfile(result.path) and (result.problem or result.box):
            with suppress(ImageError):
                views += plain_views(shot_again(result.path, result.frame_number), result.box)
        for path, number in zip_longest(result.frames, result.frame_numbers):
            if self.chooser and path and os.path.isfile(path):
                with suppress(ImageError):
                    views.append(view_of(self.chooser.prepare(shot_again(path, number)), judged=True))
        return views
