"""Pharyngitis from a throat photo: the PFDP paper's templates, learned from labelled photos."""

import os
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from pfdp import arguments
from pfdp.features.checks import THROAT, THROAT_UNFOUND, Checks
from pfdp.features.counts import MatchCounts
from pfdp.features.finder.finder import Finder
from pfdp.features.prepare import Preparation
from pfdp.learn.image_recipe import ImageRecipe
from pfdp.learn.training import Training
from pfdp.models.band import Band
from pfdp.models.image.model import Model
from pfdp.models.loading import chosen_finder
from pfdp.recipes.throat import candidates, templates
from pfdp.recipes.throat.patches import palest_patches
from pfdp.recipes.throat.rule import SIZE, paper_rule, read_patches
from pfdp.recipes.throat.templates import DecisionName

#: The search's memory grows with the square of the photos, so a larger set gives it a random sample.
MAX_PHOTOS = 5000
#: By default, photos are copied until there are about this many, up to `_USUAL_COPIES` times each.
_ENOUGH_COPIES = 2400
_USUAL_COPIES = 8
_MOST_COPIES = 64


@dataclass(eq=False, repr=False, kw_only=True)
class ThroatClassifier(ImageRecipe):
    """Pharyngitis from a photo: finds the throat, and learns up to 32 templates on its local contrast.

    `pfdp.learn.Recipe` has its methods.

    Parameters
    ----------
    paper : bool, default False
        Learn nothing, and apply the paper's rule with `patches` to whole photos.
    finder : bool or Finder, default True
        True for the bundled throat finder, a finder of your own, or False to judge whole photos.
    templates : int, optional
        How many to keep, up to 32. By default 32 for a score, 21 for rules and 4 for "any".
    decision : {"score", "rules", "any"}, default "score"
        Logistic on the logarithms of the counts; or `at_least` templates, or any one, must reach their own minimum.
    at_least : int, optional
        The rules that must hold. By default most of them, or 1 with `paper`.
    patches : str or path, optional
        A folder of exudate patches, which adds candidates like them.
    copies : int, optional
        How often each photo is counted, with augmentations. By default up to 8.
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
    "A novel approach to classify pharyngitis using potential features based on doctor's perspective".

    Examples
    --------
    >>> from pfdp.cli.synthetic import draw_throat
    >>> from pfdp.recipes import ThroatClassifier
    >>> photos = [draw_throat(inflamed=seed % 2 == 1, seed=seed) for seed in range(8)]
    >>> fitted = ThroatClassifier(templates=4).fit(photos, ["normal", "sore"] * 4, groups=range(8))
    >>> [result] = fitted.model_.screen(draw_throat(inflamed=True, seed=99))
    >>> result.label, len(result.counts)
    ('sore', 4)
    """

    name: ClassVar = "throat"
    #: The finder does that, within the one call into the core that all of this recipe's models must stay.
    _learns_appearance: ClassVar = False

    paper: bool = False
    finder: Finder | bool = True
    templates: int | None = None
    decision: DecisionName = "score"
    at_least: int | None = None
    patches: str | os.PathLike[str] | None = None
    copies: int | None = None
    sensitivity: float | None = None
    positive: object = None
    seed: int = 0
    workers: int | None = None

    def _preparation(self) -> Preparation:
        if self.paper and isinstance(self.finder, Finder):
            raise ValueError("the paper's rule looks at whole photos, and takes no finder")
        return Preparation(size=SIZE, finder=None if self.paper else chosen_finder(self.finder))

    def _checks(self) -> Checks:
        return THROAT if self._preparation().finder else THROAT_UNFOUND

    def _is_one_sided(self) -> bool:
        """A rule looks for signs of the positive class, so it must know which that is."""
        return super()._is_one_sided() or self.paper or self.decision != "score"

    def _learn(self, training: Training) -> Model:
        _require_two(training.classes)
        training = training.sample(MAX_PHOTOS)
        photos = training.photos

        ranges = candidates.open_ranges(np.random.default_rng(self.seed))
        if self.patches is not None:
            ranges += candidates.ranges_like(read_patches(self.patches), photos)
        offered = candidates.candidates_from(ranges)
        probes = [candidate.probe for candidate in offered]
        emphasis = np.array([candidate.emphasis for candidate in offered])
        learn = templates.learner(self.decision, self.templates, self.at_least, emphasis)
        counts = templates.count_candidates(probes, photos, self._copies(len(photos)), self.seed, training.threads)
        learned = templates.learn_decision(learn, counts, training, self.sensitivity)

        negative_counts = counts[learned.chosen][:, training.truth == 0, 0]
        kept = templates.finished([offered[index] for index in learned.chosen], learned.decision.signs, negative_counts)
        model = Model(
            size=SIZE,
            features=MatchCounts(kept, SIZE, space="local-contrast"),
            decision=learned.decision,
            classes=training.classes,
            threshold=learned.threshold,
        )
        probabilities = np.column_stack([1 - learned.scores, learned.scores])
        model = training.calibrated(model, learned.scores >= learned.threshold, probabilities)
        return model if self.decision == "score" else replace(model, uncertain=Band())  # a rule scores 0 or 1

    def _copies(self, photos: int) -> int:
        if self.copies is not None:
            return arguments.whole(self.copies, "copies", 1, _MOST_COPIES)
        return min(max(_ENOUGH_COPIES // photos, 1), _USUAL_COPIES)

    def _as_published(self, training: Training) -> Model:
        if self.templates is not None or self.decision != "score" or self.copies is not None:
            raise ValueError("the paper's rule learns nothing: it takes only patches and at_least")
        _require_two(training.classes)
        if self.patches:
            rule, origin = paper_rule(self.patches, at_least=self.at_least or 1), "given"
        else:
            positives = [photo for photo, truth in zip(training.photos, training.truth, strict=True) if truth]
            rule = paper_rule(palest_patches(positives), at_least=self.at_least or 1)
            origin = "cut automatically from positive training photos"
        return replace(rule, classes=training.classes, about={"patches": origin})


def _require_two(classes: tuple[str, ...]) -> None:
    if len(classes) != 2:
        raise ValueError(f"the throat recipe tells two classes apart, not {', '.join(classes[:20])}")
