"""Pharyngitis from a throat photo: the PFDP paper's templates, learned from labelled photos."""

import os
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.checks import THROAT, THROAT_UNFOUND, Checks
from pfdp.features.counts import MatchCounts, Probe
from pfdp.features.finder.finder import Finder
from pfdp.features.prepare import Preparation
from pfdp.kernels.contrast import local_contrast
from pfdp.kernels.filters import gaussian
from pfdp.learn.recipe import Recipe, Training
from pfdp.models.band import Band
from pfdp.models.image.model import Model
from pfdp.models.loading import chosen_finder
from pfdp.recipes.throat import candidates, templates
from pfdp.recipes.throat.candidates import Zone
from pfdp.recipes.throat.rule import REGION, SIZE, paper_rule, read_patches

#: On the 128x128 grid of local contrast. Each is its own mirror image.
ZONES = {
    "the tonsils": Zone([(36, 14, 102, 54), (36, 74, 102, 114)], "on the tonsils"),
    "the upper tonsils": Zone([(32, 16, 68, 52), (32, 76, 68, 112)], "on the tonsils"),
    "the lower tonsils": Zone([(64, 16, 104, 52), (64, 76, 104, 112)], "on the tonsils"),
    "the middle": Zone([(36, 46, 102, 82)], "around the uvula and the back wall"),
    "the whole throat": Zone([(36, 20, 102, 108)], "across the throat"),
    "the palate": Zone([(4, 16, 40, 112)], "on the soft palate"),
    "the tongue": Zone([(92, 16, 124, 112)], "at the back of the tongue"),
}
RANGES = 400
#: The search's memory grows with the square of the photos, so a larger set gives it a random sample.
MAX_PHOTOS = 5000


@dataclass(eq=False, repr=False, kw_only=True)
class ThroatClassifier(Recipe):
    """Learns at most 32 templates on local contrast, each with its window, zone and weight.

    `decision` is "score" (logistic, on log counts), "rules" (`at_least` of the templates reach their own
    minimum; most, by default) or "any". `sensitivity` moves the operating point. `patches`, a folder of
    exudate patches, adds candidates like them. `copies` counts each photo with its augmented copies.
    `finder` is True for the bundled throat finder, a `Finder` of your own, or False to judge whole photos.
    With `paper`, nothing is learned: the model is the paper's rule on `patches`.
    """

    name: ClassVar = "throat"
    size: ClassVar = SIZE

    paper: bool = False
    templates: int | None = None
    decision: str = "score"
    at_least: int | None = None
    sensitivity: float | None = None
    patches: str | os.PathLike[str] | None = None
    copies: int | None = None
    positive: Any = None
    seed: int = 0
    workers: int | None = None
    finder: Finder | bool = True

    @property
    def checks(self) -> Checks:  # type: ignore[override]
        return THROAT if self._preparation().finder else THROAT_UNFOUND

    def _preparation(self) -> Preparation:
        if self.paper and isinstance(self.finder, Finder):
            raise ValueError("the paper's rule looks at whole photos, and takes no finder")
        return Preparation(size=SIZE, finder=None if self.paper else chosen_finder(self.finder))

    def _learn(self, training: Training) -> Model:
        _require_two(training.classes)
        random = np.random.default_rng(self.seed)
        training = training.sample(MAX_PHOTOS)
        images, folds = [photo.pixels for photo in training.photos], training.folds
        ranges = candidates.open_ranges(RANGES, random)
        if self.patches is not None:
            ranges += candidates.ranges_like(read_patches(self.patches), images)
        probes = candidates.probes(ranges, ZONES)
        emphasis = np.array([_trust(probe) for probe in probes])
        learn = templates.learner(self.decision, self.templates, self.at_least, emphasis)
        enough = min(max(2400 // len(images), 1), 8)
        copies = enough if self.copies is None else arguments.whole(self.copies, "copies", 1, 64)
        counts = templates.count_candidates(probes, images, copies, self.seed, training.threads)
        chosen, decision, threshold, scores = templates.learn_decision(
            learn, counts, training.truth, folds, self.sensitivity, training.threads
        )
        kept = templates.finished([probes[one] for one in chosen], counts[chosen][:, training.truth == 0, 0])
        features = MatchCounts(kept, SIZE, space="local-contrast")
        model = Model(SIZE, features, decision, training.classes, threshold=threshold)
        model = training.calibrated(model, scores >= threshold, np.column_stack([1 - scores, scores]))
        return model if self.decision == "score" else replace(model, uncertain=Band())  # a rule scores 0 or 1

    def _as_published(self, training: Training) -> Model:
        if (self.templates, self.decision, self.copies) != (None, "score", None):
            raise ValueError("the paper's rule learns nothing: it takes only patches and at_least")
        _require_two(training.classes)
        ill = [photo.pixels for photo, truth in zip(training.photos, training.truth, strict=True) if truth]
        patches = self.patches or [_palest_patch(image) for image in ill[:: max(len(ill) // 5, 1)][:5]]
        about = {"patches": "given" if self.patches else "cut automatically from positive training photos"}
        return replace(paper_rule(patches, at_least=self.at_least or 1), classes=training.classes, about=about)


def _require_two(classes: tuple[str, ...]) -> None:
    if len(classes) != 2:
        raise ValueError(f"the throat recipe tells two classes apart, not {', '.join(classes[:20])}")


def _trust(probe: Probe) -> int:
    """Highest for a clinician's patch on the tonsils, then for anything there that is less red and not darker."""
    if len(probe.zones) != 2:
        return 1
    return 10 if "like patch" in probe.name else 3 if probe.high[1] < 128 <= probe.high[0] else 1


def _palest_patch(image: Array) -> Array:
    """Stands in for the clinician: the 13x13 pixels of the region that are palest for their surroundings."""
    top, left, bottom, right = REGION
    contrast = gaussian(local_contrast(image), 2)[top // 2 : bottom // 2, left // 2 : right // 2]
    row, col = np.unravel_index((contrast[..., 0] - contrast[..., 1]).argmax(), contrast.shape[:2])
    return image[top + 2 * row - 6 :, left + 2 * col - 6 :][:13, :13]
