"""Anaemia-like pallor from the eye or the tongue, after "Computer Aided Detection of Anemia-like Pallor"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.base import Features
from pfdp.features.checks import CLOSE_UP, Checks
from pfdp.features.prepare import Preparation
from pfdp.features.segmentation.erythema import Erythema, form_of
from pfdp.features.segmentation.regions import PlaneStatistics, RegionStatistics, ZoneColours
from pfdp.io.tables.labels import NEGATIVE
from pfdp.io.tables.table import key
from pfdp.learn.image_recipe import ImageRecipe
from pfdp.learn.linear import linear_model
from pfdp.learn.ranking import by_three_tests
from pfdp.learn.training import Training
from pfdp.learn.verdicts import truth_of
from pfdp.models.image.model import Model
from pfdp.recipes.pallor.families import search_hierarchy
from pfdp.recipes.pallor.logistic import logistic_model

type Variant = Literal["M1", "M2"]
#: The paper's size.
SIZE = (125, 125)
#: At the paper's size, most of a thin cut-out would be mixed with its ground.
_EYE_SIZE = (250, 250)
#: The paper's first step splits off the normal or the pale cases, never those with other findings.
_NORMAL_OR_PALE = NEGATIVE | {"regular", "1", "pallor", "pale", "light", "anaemic", "anemic"}


@dataclass(eq=False, repr=False, kw_only=True)
class _PallorClassifier(ImageRecipe):
    _published_only: ClassVar = ("variant", "first")
    _site: ClassVar[Literal["eye", "tongue"]]
    _subject: ClassVar[str]
    _usual_variant: ClassVar[Variant]

    paper: bool = False
    variant: Variant | None = None
    first: object = None
    sensitivity: float | None = None
    positive: object = None
    seed: int = 0
    workers: int | None = None

    def _preparation(self) -> Preparation:
        return Preparation(size=SIZE)

    def _checks(self) -> Checks:
        return Checks(self._subject, 64, CLOSE_UP)

    def _segmenter(self) -> Features:
        if not self.paper:
            return self._default_step()
        variant = self.variant or self._usual_variant
        arguments.choice(variant, "variant", ["M1", "M2"])
        return RegionStatistics(self._site) if variant == "M1" else PlaneStatistics(self._site)

    def _default_step(self) -> Features:
        """What is measured without `paper`."""
        raise NotImplementedError

    def _as_published(self, training: Training) -> Model:
        classes = training.classes
        if len(classes) > 3:
            raise ValueError(f"the paper's hierarchy has normal, pallor and other, not {len(classes)} classes")
        features = self._segmenter()
        choose = _best_features if isinstance(features, RegionStatistics) else _best_planes
        decision, steps = search_hierarchy(training, training.values(features), choose, self._first_steps(classes))
        return Model(size=SIZE, features=features, decision=decision, classes=classes, about={"steps": steps})

    def _first_steps(self, classes: Sequence[str]) -> list[int]:
        """The places of the classes that the hierarchy may split off first."""
        if self.first is not None:
            return [int(truth_of([str(self.first)], classes)[0])]
        named = [place for place, name in enumerate(classes) if key(name) in _NORMAL_OR_PALE]
        return named if len(named) == 2 else [0, 1, 2]


class EyePallorClassifier(_PallorClassifier):
    """Pallor from the inside of the lower eyelid: finds the conjunctiva, and weighs its erythema index.

    It takes photos of an eye, with or without masks, and conjunctivas cut out on a plain or transparent ground.
    `pfdp.learn.Recipe` has its methods.

    Parameters
    ----------
    paper : bool, default False
        The method as published: ranked features, into a grid search over classifier families.
    variant : {"M1", "M2"}, optional
        With `paper`, its set of features. By default "M1".
    first : optional
        With `paper` and three classes, which take two steps: the class that the first step splits off.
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
    "Computer Aided Detection of Anemia-like Pallor".

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> from pfdp.recipes import EyePallorClassifier
    >>> mask = np.zeros((125, 125), bool)
    >>> mask[70:110, 20:105] = True
    >>> photos = [np.full((125, 125, 3), (205, green, green), np.uint8) for green in (110, 160, 114, 156, 108, 162)]
    >>> cases = [pfdp.Masked(photo, mask) for photo in photos]
    >>> fitted = EyePallorClassifier().fit(cases[:4], ["normal", "pale"] * 2, groups=range(4))
    >>> fitted.predict(cases[4:]).tolist()
    ['normal', 'pale']
    """

    name = "pallor-eye"
    _site = "eye"
    _subject = "an eye"
    _usual_variant = "M1"

    def _preparation(self) -> Preparation:
        return super()._preparation() if self.paper else Preparation(size=_EYE_SIZE, takes_cut_outs=True)

    def _default_step(self) -> Features:
        return Erythema()

    def _learn(self, training: Training) -> Model:
        step = Erythema(sorted({form_of(photo) for photo in training.photos}))
        # The index alone tells pale from normal. A third class, of other findings, may differ in any way.
        columns = 1 if len(training.classes) == 2 else len(step.names)
        return logistic_model(training, self.sensitivity, step, columns)


class TonguePallorClassifier(_PallorClassifier):
    """Pallor from the tongue: finds the tongue, and weighs the colours of five zones.

    `pfdp.learn.Recipe` has its methods.

    Parameters
    ----------
    paper : bool, default False
        The method as published: ranked features, into a grid search over classifier families.
    variant : {"M1", "M2"}, optional
        With `paper`, its set of features. By default "M2".
    first : optional
        With `paper` and three classes, which take two steps: the class that the first step splits off.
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
    "Computer Aided Detection of Anemia-like Pallor".

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> from pfdp.recipes import TonguePallorClassifier
    >>> mask = np.zeros((125, 125), bool)
    >>> mask[70:110, 20:105] = True
    >>> photos = [np.full((125, 125, 3), (205, green, green), np.uint8) for green in (110, 160, 114, 156, 108, 162)]
    >>> cases = [pfdp.Masked(photo, mask) for photo in photos]
    >>> fitted = TonguePallorClassifier().fit(cases[:4], ["normal", "pale"] * 2, groups=range(4))
    >>> fitted.predict(cases[4:]).tolist()
    ['normal', 'pale']
    """

    name = "pallor-tongue"
    _site = "tongue"
    _subject = "a tongue"
    _usual_variant = "M2"

    def _default_step(self) -> Features:
        return ZoneColours("tongue")

    def _learn(self, training: Training) -> Model:
        return linear_model(training, self.sensitivity, self._default_step())


def _best_features(values: Array, truth: Array) -> list[Array]:
    """The best 9, 27 or all 54, or the 27 of the conjunctiva or inner tongue."""
    order = np.argsort(-by_three_tests(values, truth), kind="stable")
    return [order[:9], order[:27], np.arange(27), order]


def _best_planes(values: Array, truth: Array) -> list[Array]:
    """The three statistics of each of the best 2, 4, 8 or 16 of the 36 planes."""
    plane_scores = by_three_tests(values, truth).reshape(-1, 3).max(axis=1)
    order = np.argsort(-plane_scores, kind="stable")
    return [(3 * order[:count, None] + np.arange(3)).ravel() for count in (2, 4, 8, 16)]
