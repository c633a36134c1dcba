"""Any classes of any kind of image, from those of pfdp's features that tell them apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from pfdp import arguments
from pfdp.features.base import Features
from pfdp.features.checks import Checks
from pfdp.features.frame_colours import FrameColours
from pfdp.features.prepare import Preparation
from pfdp.features.region import InRegion
from pfdp.features.ridges import RidgeCells
from pfdp.features.texture import KazeCells, LbpCells
from pfdp.learn.blending import blend
from pfdp.learn.image_recipe import ImageRecipe
from pfdp.learn.linear import ridge_scorer
from pfdp.learn.masks import mask_rule
from pfdp.learn.training import Training
from pfdp.models.image.model import Model
from pfdp.recipes.custom import FAMILIES
from pfdp.recipes.custom.ranges import SIZE, learn_ranges

#: Every family but the ranges, which are learned.
_STEPS: dict[str, Features] = {
    "colour": FrameColours(),
    "kaze": KazeCells(),
    "lbp": LbpCells(radii=(1, 2, 4)),
    "frangi": RidgeCells(),
}
#: Only what spoils an image of any subject. The fit loosens each to admit its images, so grey ones lift "colour".
_LIMITS = {"brightness": 40, "white": 0.3, "colour": 0.1, "focus": 0.13, "contrast": 0.06, "grain": 0.75}
_LEAST_SIDE = 64


@dataclass(eq=False, repr=False, kw_only=True)
class CustomClassifier(ImageRecipe):
    """Any classes of any images, in colour or grey: weighs the families of features that tell them apart.

    Of a `pfdp.Masked` image, only the region within the mask is measured. `pfdp.learn.Recipe` has its methods.

    Parameters
    ----------
    features : str or sequence of str, optional
        Any of "ranges", "colour", "kaze", "lbp" and "frangi"; in one string, between commas. By default, those that
        help in an inner cross-validation. ``model_.about["features"]`` names them.
    paper : bool, default False
        It must stay False: this recipe follows no paper.
    sensitivity : float, optional
        With two classes, moves the threshold so that this share of positives is flagged.
    positive : optional
        The positive one of two labels. By default, the one that is not "normal", "no", 0 or the like.
    seed : int, default 0
        Decides every random choice.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> from pfdp.recipes import CustomClassifier
    >>> random = np.random.default_rng(0)
    >>> images = [pfdp.resize(random.integers(0, 256, (side, side), np.uint8), 224) for side in [20, 80] * 6]
    >>> fitted = CustomClassifier(features=["lbp", "frangi"]).fit(images[:10], ["normal", "rough"] * 5)
    >>> fitted.predict(images[10:]).tolist()
    ['normal', 'rough']
    """

    name: ClassVar = "custom"

    features: str | Sequence[str] | None = None
    paper: bool = False
    sensitivity: float | None = None
    positive: object = None
    seed: int = 0
    workers: int | None = None

    def _check_options(self) -> None:
        if self.paper:
            raise ValueError("the recipe custom follows no paper, so it goes without the option paper")
        super()._check_options()
        self._family_names()

    def _family_names(self) -> list[str]:
        if self.features is None:
            return list(FAMILIES)
        given = self.features.split(",") if isinstance(self.features, str) else self.features
        names = [str(name).strip().lower().replace("color", "colour") for name in given]
        if not names:
            raise ValueError(f"features must name at least one of {', '.join(FAMILIES)}")
        for name in names:
            arguments.choice(name, "features", FAMILIES)
        return [name for name in FAMILIES if name in names]

    def _preparation(self) -> Preparation:
        return Preparation(size=SIZE, zooms_to_mask=True)

    def _checks(self) -> Checks:
        return Checks("the subject", _LEAST_SIDE, _LIMITS)

    def _segmenter(self) -> Features | None:
        """Any step finds a mask that cannot be used, and this one is the cheapest."""
        return InRegion((_STEPS["kaze"],))

    def _learn(self, training: Training) -> Model:
        masks = mask_rule(training)  # it may raise, and so comes before the long work
        steps, families = dict(_STEPS), {}
        for name in self._family_names():
            if name == "ranges":
                steps[name], families[name] = learn_ranges(training)
            else:
                families[name] = ridge_scorer(training, InRegion((steps[name],)))
        blended = blend(training, families, required=() if self.features is None else families)
        features = InRegion(tuple(steps[name] for name in blended.names), masks=masks, zooms_to_mask=True)
        return blended.model(training, self.sensitivity, features)
