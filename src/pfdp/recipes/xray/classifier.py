"""Covid, viral and bacterial pneumonia from a chest X-ray, after Perumal and Kaladevi."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from pfdp import arguments
from pfdp.features.checks import CHEST, Checks
from pfdp.features.texture import KazeCells, KazeStrongest, LbpCells
from pfdp.io.images.photo import Photo
from pfdp.learn.linear import linear_model, weights_of
from pfdp.learn.recipe import Recipe, Training
from pfdp.models.image.model import Model
from pfdp.recipes.xray.layouts import with_layouts


@dataclass(eq=False, repr=False, kw_only=True)
class XrayClassifier(Recipe):
    """Dense KAZE and LBP in 4x4 cells, with a linear decision.

    With `paper`: the 32 strongest KAZE descriptors of the mirrored image, and a `classifier`, "logistic" or "svm".
    """

    name: ClassVar = "xray"
    size: ClassVar = (224, 224)
    checks: ClassVar = Checks("a chest X-ray", 100, CHEST)
    published_only: ClassVar = ("classifier",)

    paper: bool = False
    classifier: str | None = None
    sensitivity: float | None = None
    positive: Any = None
    seed: int = 0
    workers: int | None = None

    def _checks_for(self, photos: Sequence[Photo]) -> Checks:
        return with_layouts(self.checks.admitting(photos), photos, self.seed)

    def _learn(self, training: Training) -> Model:
        return linear_model(training, self.sensitivity, KazeCells(), LbpCells(radii=(1, 2, 4)))

    def _as_published(self, training: Training) -> Model:
        features = KazeStrongest(32, mirrored=True)
        classifiers = [LogisticRegression(max_iter=1000), LinearSVC(random_state=self.seed, max_iter=10_000)]
        classifier = classifiers[arguments.choice(self.classifier or "logistic", "classifier", ["logistic", "svm"])]
        classifier.fit(training.values(features), training.truth)
        return Model(self.size, features, weights_of(classifier), training.classes)
