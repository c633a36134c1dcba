"""Covid, viral and bacterial pneumonia from a chest X-ray, after Perumal and Kaladevi."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from pfdp import arguments
from pfdp.features.base import Features
from pfdp.features.checks import CHEST, Checks
from pfdp.features.prepare import Preparation
from pfdp.features.region import InRegion
from pfdp.features.texture import KazeCells, KazeStrongest, LbpCells
from pfdp.learn.image_recipe import ImageRecipe
from pfdp.learn.linear import linear_model, weights_of
from pfdp.learn.masks import mask_rule
from pfdp.learn.training import Training
from pfdp.models.image.model import Model

#: The paper's size, and its number of keypoints.
SIZE = (224, 224)
_KEYPOINTS = 32
_STEPS = (KazeCells(), LbpCells(radii=(1, 2, 4)))
_PUBLISHED_STEP = KazeStrongest(_KEYPOINTS, mirrored=True)


@dataclass(eq=False, repr=False, kw_only=True)
class XrayClassifier(ImageRecipe):
    """Any classes of chest X-ray, from dense KAZE and LBP in 4x4 cells, with a linear decision.

    Of a `pfdp.Masked` film, only the region within the mask is measured. `pfdp.learn.Recipe` has its methods.

    Parameters
    ----------
    paper : bool, default False
        The method as published: the 32 strongest KAZE descriptors of the mirrored image.
    classifier : {"logistic", "svm"}, optional
        With `paper`, the classifier. By default "logistic".
    sensitivity : float, optional
        With two classes, moves the threshold so that this share of positives is flagged.
    positive : optional
        The positive one of two labels. By default, the one that is not "normal", "no", 0 or the like.
    seed : int, default 0
        Decides every random choice.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    References
    ----------
    Perumal and Kaladevi, "An Effective Diagnostic System for Identifying Covid-19 and Pneumonia Diseases Using
    Machine Learning Algorithms".

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> from pfdp.recipes import XrayClassifier
    >>> random = np.random.default_rng(0)
    >>> films = [pfdp.resize(random.integers(0, 256, (side, side), np.uint8), 224) for side in [20, 80] * 5]
    >>> fitted = XrayClassifier().fit(films[:8], ["normal", "mottled"] * 4)
    >>> fitted.predict(films[8:]).tolist()
    ['normal', 'mottled']
    """

    name: ClassVar = "xray"
    _published_only: ClassVar = ("classifier",)

    paper: bool = False
    classifier: Literal["logistic", "svm"] | None = None
    sensitivity: float | None = None
    positive: object = None
    seed: int = 0
    workers: int | None = None

    def _preparation(self) -> Preparation:
        return Preparation(size=SIZE)

    def _checks(self) -> Checks:
        return Checks("a chest X-ray", 100, CHEST)

    def _segmenter(self) -> Features:
        """Any step finds a mask that cannot be used, and the fit needs this one's values."""
        return InRegion((_PUBLISHED_STEP if self.paper else _STEPS[0],))

    def _learn(self, training: Training) -> Model:
        features = InRegion(_STEPS, masks=mask_rule(training))
        model = linear_model(training, self.sensitivity, *(InRegion((step,)) for step in _STEPS))
        return replace(model, features=features)

    def _as_published(self, training: Training) -> Model:
        classifiers = {
            "logistic": LogisticRegression(max_iter=1000),
            "svm": LinearSVC(random_state=self.seed, max_iter=10_000),
        }
        name = self.classifier or "logistic"
        arguments.choice(name, "classifier", list(classifiers))
        features = InRegion((_PUBLISHED_STEP,), masks=mask_rule(training))
        fitted = classifiers[name].fit(training.values(self._segmenter()), training.truth)
        return Model(size=SIZE, features=features, decision=weights_of(fitted), classes=training.classes)
