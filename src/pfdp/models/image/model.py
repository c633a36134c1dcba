"""A model that gives one answer for each image."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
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
from pfdp.io.images.photo import Photo, Sighting
from pfdp.io.images.portable import portable
from pfdp.io.images.reading import Source, as_several, name_of, read_photo
from pfdp.io.images.render import Resampler
from pfdp.io.tables.options import ListingOptions
from pfdp.io.tables.places import images_in, with_folders_listed
from pfdp.models.base import ScreeningModel, TemplateNumbers
from pfdp.models.image.decisions import CoreDecision, Decision
from pfdp.models.image.findings import Findings
from pfdp.models.image.one_call import OneCall, obstacle_to_one_call
from pfdp.models.image.sources import can_be_read_again, is_one_image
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
    """A model that gives one answer for each image. `ScreeningModel` has its methods and its other attributes.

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
    _result_type: ClassVar = Result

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
        images = with_folders_listed(several)
        if executor is not None:
            return stream_on(executor, self.judge, map(portable, images))
        threads = pool.thread_count(workers, cost=0) if is_one_image(several) else pool.thread_count(workers)
        return pool.stream(self.judge, images, threads)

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
        if len(self.classes) == 2:
            score = probabilities[1]
            chosen = int(score >= self.threshold)
        else:
            chosen = self.decision.choose(probabilities)
            score = probabilities[chosen]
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
            "finder": self.finder,
        }

    def cases_in(self, places: Sequence[str], **listing: Unpack[ListingOptions]) -> Callable[[], Iterable[Source]]:
        """What lists the images among files and folders, or those of one table."""
        return images_in(places, **listing)

    @property
    def columns(self) -> list[str]:
        """A count for each template."""
        return [f"count_{name}" for name in self.counted]

    def cells(self, result: Result) -> list[object]:
        """A result's values for `columns`."""
        return [result.counts.get(name) for name in self.counted]

    def views(self, case: Source, result: Result) -> list[View]:
        """The photo and, with a verdict, what the model saw: the regions or the templates that it went by."""
        if not can_be_read_again(case):
            return []
        if result.problem:
            return plain_views(case, result.box)
        try:
            photo = self.prepare.read(case)
            prepared = self.upright(self.prepare(photo))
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
