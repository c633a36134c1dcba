"""The colour and coating of a tongue, after AlQaralleh et al."""

import os
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pfdp.errors import require
from pfdp.features.base import Features, Joined
from pfdp.features.checks import CLOSE_UP, Checks
from pfdp.features.embedding import Embedding
from pfdp.features.segmentation.regions import ZoneColours
from pfdp.features.texture import LbpCells
from pfdp.learn.linear import linear_model
from pfdp.learn.quantum import QuantumClassifier
from pfdp.learn.ranking import by_entropy
from pfdp.learn.recipe import Recipe, Training
from pfdp.models.image.decisions import Exported
from pfdp.models.image.model import Model

BACKBONE = "mobilenetv2_100.ra_in1k"
FUSED = 1186
SIGMA = 1


@dataclass(eq=False, repr=False, kw_only=True)
class TongueClassifier(Recipe):
    """Finds the tongue, and weighs the colours of five zones.

    With `paper`: LBP and MobileNet features of the blurred photo, cut by entropy, into a quantum neural network
    that the political optimiser fits. `backbone` is a timm name, and `weights` a local file for it.
    """

    name: ClassVar = "tongue"
    checks: ClassVar = Checks("a tongue", 64, CLOSE_UP)
    published_only: ClassVar = ("backbone", "weights")

    paper: bool = False
    backbone: str | None = None
    weights: str | os.PathLike[str] | None = None
    sensitivity: float | None = None
    positive: Any = None
    seed: int = 0
    workers: int | None = None

    @property
    def size(self) -> tuple[int, int]:  # type: ignore[override]
        return (224, 224) if self.paper else (125, 125)

    def _segmenter(self) -> Features | None:
        return None if self.paper else ZoneColours("tongue")

    def _learn(self, training: Training) -> Model:
        return linear_model(training, self.sensitivity, ZoneColours("tongue"))

    def _as_published(self, training: Training) -> Model:
        deep = require("pfdp.learn.backbone", "deep", "the tongue paper's MobileNet")
        steps = (
            LbpCells(method="default", grid=1, square=True, colour=True, root=False, sigma=SIGMA),
            Embedding(deep.embedding_graph(self.backbone or BACKBONE, self.weights, self.size), SIGMA),
        )
        values = training.values(*steps)
        kept = np.sort(np.argsort(-by_entropy(values), kind="stable")[:FUSED])
        network = QuantumClassifier(random_state=self.seed).fit(values[:, kept], training.truth)
        return Model(self.size, Joined(*steps), Exported(network.to_onnx(kept, values.shape[1])), training.classes)
