"""Anaemia-like pallor from the eye or the tongue, after "Computer Aided Detection of Anemia-like Pallor"."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.base import Features
from pfdp.features.checks import CLOSE_UP, Checks
from pfdp.features.segmentation.regions import PlaneStatistics, RegionStatistics, ZoneColours
from pfdp.io.tables.labelled import NEGATIVE
from pfdp.io.tables.table import key
from pfdp.learn.linear import linear_model
from pfdp.learn.ranking import by_three_tests
from pfdp.learn.recipe import Recipe, Training
from pfdp.learn.verdicts import truth_of
from pfdp.models.image.model import Model
from pfdp.recipes.pallor.families import search_hierarchy

_NORMAL_OR_PALE = NEGATIVE | {"regular", "1", "pallor", "pale", "light", "anaemic", "anemic"}


@dataclass(eq=False, repr=False, kw_only=True)
class _PallorClassifier(Recipe):
    size: ClassVar = (125, 125)
    published_only: ClassVar = ("variant", "first")
    site: ClassVar[str]
    best_variant: ClassVar[str]

    paper: bool = False
    variant: str | None = None
    first: Any = None
    sensitivity: float | None = None
    positive: Any = None
    seed: int = 0
    workers: int | None = None

    def _segmenter(self) -> Features:
        if not self.paper:
            return ZoneColours(self.site)
        second = arguments.choice(self.variant or self.best_variant, "variant", ["M1", "M2"])
        return PlaneStatistics(self.site) if second else RegionStatistics(self.site)

    def _learn(self, training: Training) -> Model:
        return linear_model(training, self.sensitivity, self._segmenter())

    def _as_published(self, training: Training) -> Model:
        features, classes = self._segmenter(), training.classes
        if len(classes) > 3:
            raise ValueError(f"the paper's hierarchy has normal, pallor and other, not {len(classes)} classes")
        named = [place for place, name in enumerate(classes) if key(name) in _NORMAL_OR_PALE]
        firsts = named if len(named) == 2 else range(3)
        if self.first is not None:
            firsts = truth_of([str(self.first)], classes).tolist()
        choose = _best_features if isinstance(features, RegionStatistics) else _best_planes
        decision, steps = search_hierarchy(training, training.values(features), choose, firsts)
        return Model(self.size, features, decision, classes, {"steps": steps})


class EyePallorClassifier(_PallorClassifier):
    """Finds the conjunctiva, and weighs its median colour.

    With `paper`: the features of `variant` "M1" or "M2", ranked, into a grid search over classifier families.
    Three classes take two steps, and `first` is the class that the first splits off.
    """

    name, site, best_variant = "pallor-eye", "eye", "M1"
    checks = Checks("an eye", 64, CLOSE_UP)


class TonguePallorClassifier(_PallorClassifier):
    """Finds the tongue, and weighs the colours of five zones. The options are those of `EyePallorClassifier`."""

    name, site, best_variant = "pallor-tongue", "tongue", "M2"
    checks = Checks("a tongue", 64, CLOSE_UP)


def _best_features(values: Array, truth: Array) -> list[Array]:
    """The best 9, 27 or all 54, or the 27 of the conjunctiva or inner tongue."""
    order = np.argsort(-by_three_tests(values, truth), kind="stable")
    return [order[:9], order[:27], np.arange(27), order]


def _best_planes(values: Array, truth: Array) -> list[Array]:
    """The statistics of the best 2, 4, 8 or 16 of the 36 planes."""
    order = np.argsort(-by_three_tests(values, truth).reshape(-1, 3).max(axis=1), kind="stable")
    return [(3 * order[:count, None] + np.arange(3)).ravel() for count in (2, 4, 8, 16)]
