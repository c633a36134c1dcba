"""A model that gives one answer for each image."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array, Box
from pfdp.errors import ImageError, Unusable
from pfdp.features.appearance import Appearance
from pfdp.features.base import Features
from pfdp.features.checks import NO_FAULT, NO_LIMITS, Checks
from pfdp.features.counts import MatchCounts
from pfdp.features.looks import turned
from pfdp.features.prepare import Preparation
from pfdp.features.quality import quality_of
from pfdp.io.images.clips import is_clip
from pfdp.io.images.frame import Frame
from pfdp.io.images.photo import Photo, Sighting
from pfdp.io.images.reading import Source, as_several, name_of, read_photo
from pfdp.io.images.render import Resampler
from pfdp.io.images.shots import shot_again
from pfdp.io.tables.groups import NO_GROUPS
from pfdp.io.tables.options import ListingOptions
from pfdp.io.tables.patients import Patient, portable_case
from pfdp.io.tables.places import images_in, with_folders_listed
from pfdp.io.tables.table import key
from pfdp.models.base import Case, ScreeningModel, TemplateNumbers
from pfdp.models.choice import merit
from pfdp.models.image.burst import judge_burst
from pfdp.models.image.decisions import CoreDecision, Decision, Linear, Rules
from pfdp.models.image.findings import Findings
from pfdp.models.image.one_call import OneCall, Verdict, obstacle_to_one_call
from pfdp.models.image.sources import can_be_read_again, is_one_case
from pfdp.models.patient.result import PatientResult
from pfdp.models.result import Reason, Result, refused
from pfdp.models.views import SIDE, View, overview, plain_views, view_of
from pfdp.runtime import pool
from pfdp.runtime.remote import stream_on

if TYPE_CHECKING:
    from concurrent.futures import Executor

#: Keeps a damaged file from asking for gigabytes for each photo.
MAX_SIDE = 4096


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(ScreeningModel[Result]):
    """A model that judges images. `ScreeningModel` has its methods and its other attributes.

    For a `Patient` or a video clip, it pools the best frames into one `PatientResult`.

    Attributes
    ----------
    size : (int, int)
        The height and width at which it sees a photo, or the subject that its finder cuts out.
    features : Features
        The step from those pixels to numbers.
    decision : Decision
        The step from the numbers to each class's probability.
    checks : Checks or None
        The limits on size, light and focus within which it gives a verdict, and what its subject looks like.
    resampler : {"pfdp", "pillow"}
        Whose resizing it was fitted on.
    depth : int or None
        The bits that it takes the samples of a 16-bit file to use, as in `pfdp.read_image`.

    Examples
    --------
    >>> import pfdp
    >>> model = pfdp.load_model("throat")
    >>> isinstance(model, pfdp.Model), model.size
    (True, (256, 256))
    """

    case_word: ClassVar = "path"

    size: tuple[int, int]
    features: Features
    decision: Decision
    checks: Checks | None = None
    resampler: Resampler = "pfdp"
    depth: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        checked_size(self.size)
        if self.decision.inputs != len(self.features.names):
            raise ValueError(f"the decision takes {self.decision.inputs} values, not {len(self.features.names)}")
        self._require_classes(self.decision.classes)
        if self._appearance and self.size[0] != self.size[1]:
            raise ValueError("a model with an appearance turns its photos, so its size must be square")

    @property
    def _appearance(self) -> Appearance | None:
        return self.checks.appearance if self.checks else None

    @cached_property
    def counted(self) -> list[str]:
        """The names in each result's `counts`."""
        return list(self.features.names) if isinstance(self.features, MatchCounts) else []

    @cached_property
    def prepare(self) -> Preparation:
        """The step from a source to the pixels that the model sees."""
        return Preparation(
            size=self.size,
            finder=self.finder,
            gray=self.features.gray,
            takes_cut_outs=self.features.takes_cut_outs,
            zooms_to_mask=self.features.zooms_to_mask,
            resampler=self.resampler,
            depth=self.depth,
        )

    @cached_property
    def _one_call(self) -> OneCall | None:
        """None for a model that the core cannot run as a whole."""
        if obstacle_to_one_call(self):
            return None
        features, decision, checks = self.features, self.decision, self.checks or NO_LIMITS
        assert isinstance(features, MatchCounts)
        assert isinstance(decision, CoreDecision)
        return OneCall(
            preparation=self.prepare,
            checks=checks,
            features=features,
            decision=decision,
            findings=self._findings,
            threshold=self.threshold,
            uncertain=self.uncertain,
        )

    def _stream(self, sources: Any, workers: int | None, executor: Executor | None) -> Iterator[Result]:
        several = as_several(sources)
        cases = with_folders_listed(several)
        if executor is not None:
            return stream_on(executor, self.judge, map(portable_case, cases))
        if is_one_case(several):
            pool.thread_count(workers, cost=0)  # it checks `workers` at once
            return map(partial(self.judge, workers=workers), cases)
        return pool.stream(self.judge, cases, pool.thread_count(workers))

    def judge(self, case: Case, workers: int | None = 1) -> Result:
        """The result for one image, clip or patient. The `workers` share the frames of the last two."""
        if isinstance(case, Patient):
            return judge_burst(self, case.frames, case.name, pool.thread_count(workers))
        path = name_of(case)
        try:
            result, _ = self.judge_frame(case, path)
        except ImageError as error:
            if is_clip(case):  # asked only now, so that a photo's file is opened once
                return judge_burst(self, [case], None, pool.thread_count(workers))
            return refused(path, error)
        return result

    def judge_frame(self, source: Source, path: str | None, *, with_merit: bool = False) -> tuple[Result, float]:
        """The result for one image and, if asked for, its merit among the frames of a burst. Raises `ImageError`."""
        if self._one_call:
            photo = self.prepare.for_core(source)
            verdict = self._one_call(photo)
            return self._result_of(verdict, path, photo), verdict.merit
        prepared = self.prepare(source)
        result = self._judge_in_steps(path, prepared)
        return result, merit(quality_of(prepared)) if with_merit and not result.problem else 0

    def _result_of(self, verdict: Verdict, path: str | None, photo: Photo | Photo[Frame]) -> Result:
        if verdict.fault != NO_FAULT:
            error = (self.checks or NO_LIMITS).refusal(verdict.fault, photo.original)
            return refused(path, error, verdict.box, verdict.turn)
        chosen = int(verdict.positive)
        if self._findings:
            reasons = tuple([self._findings.texts[finding] for finding in verdict.findings])
        else:
            reasons = self._reasons(np.array(verdict.counts), chosen)
        return self._result(
            path,
            verdict.counts,
            verdict.probabilities,
            reasons,
            chosen=chosen,
            uncertain=verdict.uncertain,
            box=verdict.box,
            turn=verdict.turn,
        )

    def _judge_in_steps(self, path: str | None, photo: Photo) -> Result:
        if problem := self.features.problem(photo):
            return refused(path, problem)
        if self.checks or photo.sighting is Sighting.NOT_SEEN:
            problem = (self.checks or NO_LIMITS).problem(photo)
            if problem:
                return refused(path, problem, photo.box, photo.turn)
        if self.checks and self.checks.appearance:
            is_subject, turn = self.checks.appearance.recognise(photo)
            if not is_subject:
                return refused(path, self.checks.unlike(), photo.box, photo.turn)
            photo = turned(photo, turn)
        try:
            return self.conclude(path, self.features(photo), photo.box, photo.turn)
        except Unusable as error:
            return refused(path, error, photo.box, photo.turn)

    def upright(self, photo: Photo) -> Photo:
        """A prepared photo, turned upright if the model recognises its subject."""
        return turned(photo, self._appearance.recognise(photo).turn) if self._appearance else photo

    def conclude(self, path: str | None, values: Array, box: Box | None = None, turn: int = 0) -> Result:
        """The result for feature values that are already known."""
        probabilities = self.decision(values)
        chosen, score = self.label_and_score(probabilities)
        return self._result(
            path,
            values.tolist() if self.counted else [],
            probabilities.tolist(),
            self._reasons(values, chosen),
            chosen=chosen,
            uncertain=self.uncertain.holds(score),
            box=box,
            turn=turn,
        )

    def label_and_score(self, probabilities: Array) -> tuple[int, float]:
        """The label is a place in `classes`."""
        if len(self.classes) == 2:
            return int(probabilities[1] >= self.threshold), float(probabilities[1])
        chosen = self.decision.choose(probabilities)
        return chosen, float(probabilities[chosen])

    def _result(
        self,
        path: str | None,
        counts: list[int],
        probabilities: list[float],
        reasons: tuple[str, ...],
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
            reasons=reasons,
            counts=dict(zip(self.counted, counts, strict=True)),
            probabilities=dict(zip(self.classes, probabilities, strict=True)),
            box=box,
            uncertain=uncertain,
            turn=turn,
        )

    def _reasons(self, values: Array, chosen: int) -> tuple[str, ...]:
        return tuple(reason.text for reason in self._explain(values, chosen))

    def _explain(self, values: Array, chosen: int) -> list[Reason]:
        """What moved the score most towards a class."""
        if self._findings:
            return self._findings(values, chosen)
        return self.decision.reasons(values, self.features.names, chosen, self.classes)

    @cached_property
    def _findings(self) -> Findings | None:
        features, decision = self.features, self.decision
        if isinstance(features, MatchCounts) and isinstance(decision, CoreDecision) and features.has_findings:
            return Findings(features.probes, decision)
        return None

    def _templates_behind(self, result: Result) -> dict[str, str]:
        """The text of each reason that comes from a template, by the template's name."""
        if result.label is None or not result.counts:
            return {}
        reasons = self._explain(np.array(list(result.counts.values())), self.classes.index(result.label))
        return {reason.template: reason.text for reason in reasons if reason.template is not None}

    def try_out(self) -> None:
        """Run every part once, so that parts which do not fit together fail now."""
        photo = self.prepare(np.zeros((*self.size, 3), np.uint8))
        if self.checks:
            self.checks.problem(replace(photo, original=(self.checks.min_side, self.checks.min_side)))
        self.upright(photo)
        values = np.zeros(self.decision.inputs)  # where a blank photo has no subject to measure
        with suppress(Unusable):
            values = self.features(photo)
        self.conclude(None, values)

    def with_depth(self, depth: int) -> Self:
        """The same model, for 16-bit files that use this many bits."""
        return replace(self, depth=depth)

    def require_scores(self) -> None:
        """Raises `ValueError` unless it gives scores, of one of two classes, on which a threshold can move."""
        super().require_scores()
        if isinstance(self.decision, Rules):
            raise ValueError(
                "this model decides by rules and scores 0 or 1, so it has no threshold to move and takes no "
                "prevalence; fit it with the --sensitivity that you want"
            )

    def with_scores_shifted(self, shift: float) -> Self:
        """The shift joins the decision's bias, so that the core applies it in every host."""
        if not isinstance(self.decision, Linear):
            raise ValueError("this model is not calibrated, so it takes no prevalence; fit it without --paper")
        return replace(self, decision=self.decision.shifted(shift))

    def to_json(self) -> dict[str, Any]:
        """The content of its file."""
        return {
            "about": self.about,
            "classes": self.classes,
            "size": self.size,
            "resampler": self.resampler,
            "depth": self.depth,
            "checks": self.checks,
            "features": self.features,
            "decision": self.decision,
            "threshold": self.threshold,
            "uncertain": self.uncertain,
            "prevalence": self.prevalence,
            "finder": self.finder,
        }

    def cases_in(
        self, places: Sequence[str], group: str | None = None, **listing: Unpack[ListingOptions]
    ) -> Callable[[], Iterable[Case]]:
        """What lists the images among files and folders, or those of one table; or, with a `group`, their patients."""
        if group is None or key(group) == NO_GROUPS:
            return images_in(places, **listing)
        from pfdp.io.tables.grouped import patients_among  # not at the top, to keep a screening's start short

        patients = patients_among(places, group, **listing)
        return lambda: patients

    @property
    def columns(self) -> list[str]:
        """A count for each template."""
        return [f"count_{name}" for name in self.counted]

    def cells(self, result: Result) -> list[object]:
        """A result's values for `columns`."""
        return [result.counts.get(name) for name in self.counted]

    def views(self, case: Case, result: Result) -> list[View]:
        """The photo and, with a verdict, what the model saw: the regions or the templates that it went by."""
        sources = case.frames if isinstance(case, Patient) else [case]
        source = next((source for source in sources if name_of(source) == result.path), None)
        if source is None or not can_be_read_again(source):
            return []
        try:
            image = shot_again(source, result.frame_number) if isinstance(result, PatientResult) else source
        except ImageError:
            return []
        return self._views_of_image(image, result)

    def _views_of_image(self, case: Source, result: Result) -> list[View]:
        if result.problem:
            return plain_views(case, result.box)
        try:
            photo = self.prepare.read(case)
            prepared = self.upright(self.prepare(case if isinstance(case, Frame) else photo))
            lines = self._templates_behind(result)
            marks = {lines.get(name, name): mark for name, mark in self.features.marks(prepared, lines).items()}
            # A model that sees fewer pixels, or grey ones, is still shown on the photo as a person would see it.
            if result.box is None and prepared.pixels.shape != (SIDE, SIDE, 3):
                prepared = turned(read_photo(case, SIDE), result.turn)
        except ImageError, Unusable:
            return []
        seen = replace(view_of(prepared, judged=True), marks=marks, marks_are_regions=not self.counted)
        return [seen] if result.box is None else [overview(photo, result.box), seen]

    def template_numbers(self, result: Result) -> list[TemplateNumbers]:
        """The numbers behind each finding among a result's reasons."""
        if not (isinstance(self.features, MatchCounts) and self.features.has_findings):
            return []
        usual = {probe.name: probe.usual for probe in self.features.probes}
        return [TemplateNumbers(name, result.counts[name], usual[name]) for name in self._templates_behind(result)]


def checked_size(size: Any) -> tuple[int, int]:
    sides = arguments.pair(size, "size")
    if max(sides) > MAX_SIDE:
        raise ValueError(f"a model's size is at most {MAX_SIDE} a side, not {sides}")
    return sides
