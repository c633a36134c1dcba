"""One fold of the influenza ensemble: networks on the views, models on their score and the symptoms, and a ridge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.records import from_record
from pfdp.runtime.onnx_graph import Network

#: Gives the probabilities (N, 2) of the negative and the positive class.
type Member = Callable[..., Array]
#: The components' names, which model files and results hold.
IMAGES = "images only"
MULTIMODAL = "multimodal network"
SYMPTOMS = "symptoms only"
BIAS = "bias"
#: Keeps the log odds of a certain network finite.
_LEAST_PROBABILITY = 1e-4


def with_image_score(rows: Array, probability: Any) -> Array:
    """What the tabular members take: the multi-view network's log odds, then the clinical values."""
    probability = np.broadcast_to(probability, len(rows)).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.column_stack([np.log(probability / (1 - probability)), rows]).astype(np.float32)


@dataclass(frozen=True)
class Stack:
    #: The weight of each component's probability, and `BIAS`.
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
        """The score for each of `rows`, and the components for the first, which alone the networks see."""
        probabilities: dict[str, Array] = {}
        table = rows
        if self.images:
            probabilities[IMAGES] = np.mean([network(views)[:, 1] for network in self.images], axis=0)
            table = with_image_score(rows, probabilities[IMAGES])
        if self.multimodal:
            probabilities[MULTIMODAL] = np.mean([network(views, rows[:1])[:, 1] for network in self.multimodal], axis=0)
        for name, member in self.tabular.items():
            probabilities[name] = member(table)[:, 1]

        score = np.full(len(rows), self.ridge[BIAS])
        for name, probability in probabilities.items():
            score = score + self.ridge[name] * probability
        if self.symptoms:
            probabilities[SYMPTOMS] = self.symptoms(None, rows[:1])[0].clip(0, 1)
        return score, {name: float(probability[0]) for name, probability in probabilities.items()}

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Stack:
        return cls(
            ridge=data["ridge"],
            images=[network_from_json(network) for network in data["images"]],
            multimodal=[network_from_json(network) for network in data["multimodal"]],
            tabular={name: network_from_json(network) for name, network in data["tabular"].items()},
            symptoms=cls.from_json(data["symptoms"]) if data["symptoms"] else None,
        )


def network_from_json(data: Any) -> Network:
    return from_record(Network, data, "a network")
