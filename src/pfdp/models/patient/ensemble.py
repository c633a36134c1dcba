"""One fold of the influenza ensemble: networks on the views, models on their score and the symptoms, and a ridge."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.runtime.onnx_graph import Network

#: Gives the chances (N, 2) of the negative and the positive class.
Member: TypeAlias = Callable[..., Array]
IMAGES, MULTIMODAL, SYMPTOMS, BIAS = "images only", "multimodal network", "symptoms only", "bias"


def with_image_score(rows: Array, chance: Any) -> Array:
    """What the tabular members take: the multi-view network's log odds, then the clinical values."""
    chance = np.broadcast_to(chance, len(rows)).clip(1e-4, 1 - 1e-4)
    return np.column_stack([np.log(chance / (1 - chance)), rows]).astype(np.float32)


@dataclass(frozen=True)
class Stack:
    #: The weight of each component's chance, and `BIAS`.
    ridge: Mapping[str, float]
    images: Sequence[Member] = ()
    multimodal: Sequence[Member] = ()
    tabular: Mapping[str, Member] = field(default_factory=dict)
    #: The same without the photos, for comparison. It plays no part in the score.
    symptoms: Stack | None = None

    def __post_init__(self) -> None:
        for weight in self.ridge.values():
            arguments.number(weight, "a ridge weight", -1e6, 1e6)

    def __call__(self, views: Array | None, rows: Array) -> tuple[Array, dict[str, float]]:
        """The score for each of `rows`, and each component's chance for the first, which alone the networks see."""
        chances: dict[str, Any] = {}
        if self.images:
            chances[IMAGES] = np.mean([network(views)[:, 1] for network in self.images], axis=0)
        if self.multimodal:
            chances[MULTIMODAL] = np.mean([network(views, rows[:1])[:, 1] for network in self.multimodal], axis=0)
        table = with_image_score(rows, chances[IMAGES]) if self.images else rows
        chances |= {name: member(table)[:, 1] for name, member in self.tabular.items()}
        score = sum(
            (self.ridge[name] * chance for name, chance in chances.items()), np.full(len(rows), self.ridge[BIAS])
        )
        if self.symptoms:
            chances[SYMPTOMS] = self.symptoms(None, rows[:1])[0].clip(0, 1)
        return score, {name: float(chance[0]) for name, chance in chances.items()}

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Stack:
        return cls(
            data["ridge"],
            [Network(**one) for one in data["images"]],
            [Network(**one) for one in data["multimodal"]],
            {name: Network(**one) for name, one in data["tabular"].items()},
            data["symptoms"] and cls.from_json(data["symptoms"]),
        )
