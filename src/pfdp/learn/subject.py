"""Learns what a recipe's subject looks like from its training images alone, and sorts out those that do not fit."""

from dataclasses import dataclass

import numpy as np

from pfdp.array_types import Array
from pfdp.features.appearance import Appearance, seen_by
from pfdp.features.base import Features
from pfdp.features.finder.finder import Finder
from pfdp.features.looks import has_region
from pfdp.io.images.photo import Photo
from pfdp.learn.training import Training
from pfdp.learn.usual_look import fit_usual_look, is_enough, turns_into_line
from pfdp.models.loading import chosen_finder

#: A finder knows a set's subject if it sees it in this share of the images, and in the second of every class.
_LEAST_SEEN = 0.95
_LEAST_SEEN_OF_A_CLASS = 0.8
#: A first try on this many images spares a set of another subject the search.
_FIRST_TRY = 8


@dataclass(frozen=True)
class _Sighting(Features):
    """Whether the finder sees its subject, and at which turn."""

    finder: Finder

    def __call__(self, photo: Photo) -> Array:
        return np.array(seen_by(self.finder, photo))


def serving_finder(training: Training) -> Finder | None:
    """The bundled finder, if these are throats. Photos of throats differ too much for their looks to tell them."""
    finder = chosen_finder(True)
    if finder is None or not is_enough(training):
        return None
    if np.mean(training.sample(_FIRST_TRY).values(_Sighting(finder))[:, 0]) < 0.5:
        return None
    seen = training.values(_Sighting(finder))[:, 0]
    by_class = [seen[training.truth == place].mean() for place in np.unique(training.truth)]
    return finder if seen.mean() >= _LEAST_SEEN and min(by_class) >= _LEAST_SEEN_OF_A_CLASS else None


def sightings(training: Training, finder: Finder | None) -> tuple[Array, Array]:
    """For each image, whether it may show the subject, and the quarter turns that make it upright."""
    if finder is None:
        return np.ones(len(training.examples), bool), turns_into_line(training)
    seen, turns = training.values(_Sighting(finder)).T
    return seen.astype(bool), turns.astype(int)


def fit_appearance(training: Training, finder: Finder | None) -> Appearance | None:
    """From upright images without strays. None for a set that is too small."""
    whole = None if finder else fit_usual_look(training, in_region=False)
    if not (finder or whole):
        return None
    masked = np.flatnonzero([has_region(photo) for photo in training.photos])
    return Appearance(region=fit_usual_look(training.only(masked), in_region=True), finder=finder, whole=whole)
