"""The colour, coating and fissures of a tongue, after AlQaralleh et al."""

import os
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from pfdp.errors import require
from pfdp.features.base import Features, Joined
from pfdp.features.checks import CLOSE_UP, Checks
from pfdp.features.embedding import Embedding
from pfdp.features.prepare import Preparation
from pfdp.features.region import InRegion
from pfdp.features.ridges import RidgeCells
from pfdp.features.segmentation.regions import ZoneColours
from pfdp.features.texture import KazeCells, LbpCells
from pfdp.learn.blending import blend
from pfdp.learn.image_recipe import ImageRecipe
from pfdp.learn.linear import ridge_scorer
from pfdp.learn.quantum import QuantumClassifier
from pfdp.learn.ranking import by_entropy
from pfdp.learn.training import Training
from pfdp.models.image.decisions import Exported
from pfdp.models.image.model import Model

#: What the network of the paper's method takes. Fissures need about as many pixels.
_SIZE = (224, 224)
#: What is measured within the tongue's outline, beside its colours, if it helps.
_TEXTURES = {"kaze": KazeCells(), "frangi": RidgeCells()}
#: The paper describes the first MobileNet. This is the second, which stands in for it.
BACKBONE = "mobilenetv2_100.ra_in1k"
#: The features that the paper keeps after fusing.
FUSED = 1186
#: Of the Gaussian filter with which the paper starts.
SIGMA = 1


@dataclass(eq=False, repr=False, kw_only=True)
class TongueClassifier(ImageRecipe):
    """Any classes of tongue: finds the tongue, and weighs the colours of five zones and, where it helps, texture.

    `pfdp.learn.Recipe` has its methods.

    Parameters
    ----------
    paper : bool, default False
        The method as published: LBP and MobileNet features of the blurred photo, cut by entropy, into a quantum neural
        network that the political optimiser fits. It needs the extra `deep`.
    backbone : str, optional
        With `paper`, a timm name in place of MobileNetV2. The paper describes the first MobileNet, which is
        "mobilenetv1_100" in timm.
    weights : str or path, optional
        With `paper`, a local file of the backbone's weights, in place of a download.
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
    AlQaralleh et al. 2022, "Fusion Based Tongue Color Image Analysis Model for Biomedical Applications",
    doi:10.32604/cmc.2022.024364.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> from pfdp.recipes import TongueClassifier
    >>> mask = np.zeros((125, 125), bool)
    >>> mask[70:110, 20:105] = True
    >>> photos = [np.full((125, 125, 3), (205, green, green), np.uint8) for green in (110, 160, 114, 156, 108, 162)]
    >>> cases = [pfdp.Masked(photo, mask) for photo in photos]
    >>> fitted = TongueClassifier().fit(cases[:4], ["normal", "pale"] * 2, groups=range(4))
    >>> fitted.predict(cases[4:]).tolist()
    ['normal', 'pale']
    """

    name: ClassVar = "tongue"
    _published_only: ClassVar = ("backbone", "weights")

    paper: bool = False
    backbone: str | None = None
    weights: str | os.PathLike[str] | None = None
    sensitivity: float | None = None
    positive: object = None
    seed: int = 0
    workers: int | None = None

    def _preparation(self) -> Preparation:
        return Preparation(size=_SIZE)

    def _checks(self) -> Checks:
        return Checks("a tongue", 64, CLOSE_UP)

    def _segmenter(self) -> Features | None:
        return None if self.paper else ZoneColours("tongue")

    def _learn(self, training: Training) -> Model:
        colours = ZoneColours("tongue")
        families = {"colour": ridge_scorer(training, colours)}
        for name, step in _TEXTURES.items():
            families[name] = ridge_scorer(training, InRegion((step,), "tongue"))
        blended = blend(training, families, required=["colour"])
        textures = tuple(step for name, step in _TEXTURES.items() if name in blended.names)
        features = Joined(colours, InRegion(textures, "tongue")) if textures else colours
        return blended.model(training, self.sensitivity, features)

    def _as_published(self, training: Training) -> Model:
        backbones = require("pfdp.learn.backbone", "deep", "the tongue paper's MobileNet")
        steps = (
            LbpCells(method="default", grid=1, square=True, colour=True, root=False, sigma=SIGMA),
            Embedding(backbones.embedding_graph(self.backbone or BACKBONE, self.weights, _SIZE), SIGMA),
        )
        values = training.values(*steps)
        kept = np.sort(np.argsort(-by_entropy(values), kind="stable")[:FUSED])
        network = QuantumClassifier(random_state=self.seed).fit(values[:, kept], training.truth)
        decision = Exported(network.to_onnx(kept, values.shape[1]))
        return Model(size=_SIZE, features=Joined(*steps), decision=decision, classes=training.classes)
