"""What every step from a photo to numbers offers."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo

MAX_VALUES = 200_000


class Features:
    kind: ClassVar[str]
    #: Whether the photo is read as grey.
    gray = False
    #: Whether the step needs RGB. One that does not takes grey pixels as they are.
    colour = True
    #: Whether it also takes float pixels from 0 to 255.
    floats = False

    @cached_property
    def names(self) -> Sequence[str]:
        """One for each value. Values whose names share the text before a colon are explained together."""
        raise NotImplementedError

    def __call__(self, photo: Photo) -> Array:
        raise NotImplementedError

    def marks(self, photo: Photo, names: Collection[str]) -> dict[str, Array]:
        """Boolean maps that show what was measured: regions, or the matches of the templates in `names`."""
        return {}

    def to_json(self) -> dict[str, Any]:
        """A dataclass's fields, unless overridden."""
        return {field.name: getattr(self, field.name) for field in fields(self) if field.init}  # type: ignore[arg-type]

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> Features:
        return cls(**data)


class Joined(Features):
    """The values of several steps, end to end."""

    kind = "joined"

    def __init__(self, *steps: Features) -> None:
        self.steps = steps
        if not 0 < len(steps) <= 16 or any(isinstance(step, Joined) for step in steps):
            raise ValueError("from 1 to 16 plain steps can be joined")
        self.names = [name for step in steps for name in step.names]
        self.gray = all(step.gray for step in steps)

    def __call__(self, photo: Photo) -> Array:
        return np.concatenate([step(photo) for step in self.steps], dtype=np.float32)

    def marks(self, photo: Photo, names: Collection[str]) -> dict[str, Array]:
        return {name: mark for step in self.steps for name, mark in step.marks(photo, names).items()}

    def to_json(self) -> dict[str, Any]:
        return {"steps": self.steps}

    @classmethod
    def from_json(cls, data: dict[str, Any], size: tuple[int, int]) -> Joined:
        return cls(*data["steps"])
