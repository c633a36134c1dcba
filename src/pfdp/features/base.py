"""What every step from a photo to numbers offers."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.io.images.photo import Photo
from pfdp.records import from_record

#: Limits on what a model file can ask for, far above what any recipe uses: one step's values, and joined steps.
MAX_VALUES = 200_000
MAX_STEPS = 16


class Features:
    """A step from a photo to a row of numbers."""

    #: The step's name in a model file.
    kind: ClassVar[str]
    #: Whether the photo is read as grey. Otherwise it is read as RGB.
    gray = False
    #: Whether a cut-out is given a mask and a black ground as it is prepared.
    takes_cut_outs = False
    #: Whether a masked photo is cut down to its region as it is prepared, before it loses its detail.
    zooms_to_mask = False

    @cached_property
    def names(self) -> Sequence[str]:
        """One for each value. Values whose names share the text before a colon are explained together."""
        raise NotImplementedError

    def problem(self, photo: Photo) -> Unusable | None:
        """Why a prepared photo is of a form that the step does not take, which is told before any fault of quality."""
        return None

    def __call__(self, photo: Photo) -> Array:
        """The values of a photo that has the model's size."""
        raise NotImplementedError

    def marks(self, photo: Photo, names: Collection[str]) -> dict[str, Array]:
        """Boolean maps that show what was measured: regions, or the matches of the templates in `names`."""
        return {}

    def to_json(self) -> dict[str, Any]:
        """A dataclass's fields, unless overridden."""
        return {field.name: getattr(self, field.name) for field in fields(self) if field.init}  # type: ignore[arg-type]

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> Features:
        """The inverse of `to_json`, for a model whose photos have `size`."""
        return from_record(cls, data, f"the step {cls.kind!r}")


class Joined(Features):
    """The values of several steps, end to end."""

    kind = "joined"

    def __init__(self, *steps: Features) -> None:
        if not 0 < len(steps) <= MAX_STEPS or any(isinstance(step, Joined) for step in steps):
            raise ValueError(f"from 1 to {MAX_STEPS} plain steps can be joined")
        self.steps = steps
        self.names = [name for step in steps for name in step.names]
        self.gray = all(step.gray for step in steps)
        self.takes_cut_outs = any(step.takes_cut_outs for step in steps)

    def problem(self, photo: Photo) -> Unusable | None:
        for step in self.steps:
            if problem := step.problem(photo):
                return problem
        return None

    def __call__(self, photo: Photo) -> Array:
        return np.concatenate([step(photo) for step in self.steps], dtype=np.float32)

    def marks(self, photo: Photo, names: Collection[str]) -> dict[str, Array]:
        marks: dict[str, Array] = {}
        for step in self.steps:
            marks.update(step.marks(photo, names))
        return marks

    def to_json(self) -> dict[str, Any]:
        return {"steps": self.steps}

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> Joined:
        return cls(*data["steps"])
