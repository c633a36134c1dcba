"""One answer from a model of images for several photos of a patient, or for a clip."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from pfdp.errors import ImageError
from pfdp.features.checks import NO_LIMITS
from pfdp.io.images.reading import Source
from pfdp.io.images.shots import Shot
from pfdp.models.choice import Choice, Rated, frame_to_show, pooled
from pfdp.models.patient.result import PatientResult
from pfdp.models.result import Result, refused
from pfdp.runtime import isa

if TYPE_CHECKING:
    from pfdp.models.image.model import Model


def judge_burst(model: Model, sources: Iterable[Source], name: str | None, threads: int) -> PatientResult:
    """For a model that the core runs alone, the same answer as `core/screening/burst.pxi` gives from the same parts."""

    def rate(shot: Shot) -> Rated[Result] | Result:
        try:
            result, merit = model.judge_frame(shot.image(), shot.path, with_merit=True)
        except ImageError as error:
            return refused(shot.path, error)
        return result if result.problem else Rated(merit, result)

    choice = Choice[Result](isa.core.burst_frames())
    choice.consider(sources, rate, threads)
    checks = model.checks or NO_LIMITS
    unseen = choice.count_of(checks.unseen()) + choice.count_of(checks.unlike())
    chosen = [] if isa.core.false_sighting(choice.tally()["usable"], unseen) else choice.chosen()
    if chosen:
        result, number = _pooled_result(model, chosen)
    else:
        result, number = choice.commonest_refusal()
    return PatientResult(
        **_fields_of(result),
        group=name,
        frames=tuple(frame.path for frame, _ in chosen),
        frame_numbers=tuple(number for _, number in chosen),
        frame_number=number,
        **choice.tally(),
    )


def _pooled_result(model: Model, chosen: list[tuple[Result, int | None]]) -> tuple[Result, int | None]:
    """The pooled verdict, with the box and the reasons of one frame that bears it out; and that frame's number."""
    probabilities = pooled([list(frame.probabilities.values()) for frame, _ in chosen])
    label, score = model.label_and_score(probabilities)
    shown, number = chosen[frame_to_show([model.classes.index(str(frame.label)) for frame, _ in chosen], label)]
    result = replace(
        shown,
        label=model.classes[label],
        score=score,
        probabilities=dict(zip(model.classes, probabilities.tolist(), strict=True)),
        uncertain=model.uncertain.holds(score),
    )
    return result, number


def _fields_of(result: Result) -> dict[str, Any]:
    return {field.name: getattr(result, field.name) for field in fields(result)}
