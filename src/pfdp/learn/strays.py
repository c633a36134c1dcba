"""Finds the few images of another kind among a training set, which would teach a model to judge anything.

A constant with no other reason was set by trial, with benchmarks/accuracy/subjects.py.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from pfdp.array_types import Array
from pfdp.errors import Unusable
from pfdp.features.base import Features
from pfdp.features.checks import CHEST, CLOSE_UP, Checks
from pfdp.features.looks import ARRANGEMENT, TEXTURE, has_region
from pfdp.features.quality import quality_of
from pfdp.io.images.photo import Photo, Sighting
from pfdp.learn.training import Training
from pfdp.learn.usual_look import Look, is_enough

#: Strays are at most this share of a set. All that is said of the usual images is said of the rest.
_MOST_STRAYS = 0.15
#: Below this `colour` an image is grey, but for the rounding of a JPEG.
_GREY = 0.02
#: Images of one kind are no strays if they come from more groups than a tenth of all, kept within these bounds.
_COMPANY_SHARE = 0.1
_LEAST_COMPANY, _MOST_COMPANY = 4, 20
#: A stray's company is this many times as far off as that of the usual images.
_FAR = 1.5
#: For each value of a look, and below that of any real set: a fixed rig must not make a small change seem far.
_LEAST_USUAL_DISTANCE = 8
#: The groups among which company is sought, and the images that are compared with them at a time.
_MOST_GROUPS = 1000
_BLOCK = 1000


@dataclass(frozen=True)
class _Colour(Features):
    def __call__(self, photo: Photo) -> Array:
        return np.array([quality_of(photo)["colour"]])


def find_strays(training: Training, checks: Checks) -> list[Unusable | None]:
    """The problem of each image that is far outside the limits, grey among colour photos, or like too few others.

    Where that holds for half of a class, it is what the class looks like, and the class is kept whole.
    """
    faults = checks.outliers(training.photos)
    odd = np.array([fault is not None for fault in faults]) | _differs_in_colour(training)
    was_found = training.photos[0].sighting is Sighting.SEEN  # a finder knows its subject better than looks do
    if is_enough(training) and not was_found:
        odd |= _is_alone(training, ~odd)
    odd_share = np.bincount(training.truth, odd) / np.maximum(np.bincount(training.truth), 1)
    odd &= odd_share[training.truth] < 0.5
    return [stray(checks, fault) if is_odd else None for is_odd, fault in zip(odd, faults, strict=True)]


def stray(checks: Checks, fault: Unusable | None = None) -> Unusable:
    """The problem of an image that a fit leaves out, with its fault of quality if it has one."""
    opening = "it is unlike the other images, and would loosen the model's checks"
    if fault:
        return Unusable(f"{opening}: {fault}", fault.code)
    return Unusable(f"{opening}; if it does show {checks.subject}, add more like it", "no_subject")


def _differs_in_colour(training: Training) -> Array:
    colours = training.values(_Colour())[:, 0]
    if np.mean(colours < CLOSE_UP["colour"]) <= _MOST_STRAYS:
        return np.asarray(colours < _GREY)
    if np.mean(colours >= _GREY) <= _MOST_STRAYS:
        return np.asarray(colours > CHEST["tint"])  # a film may be tinted
    return np.zeros(len(colours), bool)


def _is_alone(training: Training, usual: Array) -> Array:
    """An image with a mask has company if either all of it or its region has."""
    alone = _lacks_company(training, Look(in_region=False), usual)
    masked = np.flatnonzero([has_region(photo) for photo in training.photos])
    if alone[masked].any():
        alone[masked] &= _lacks_company(training.only(masked), Look(in_region=True), usual[masked])
    return alone


def _lacks_company(training: Training, look: Look, usual: Array) -> Array:
    """Among the `usual` images, of which each other group offers one."""
    shuffled = np.random.default_rng(training.seed).permutation(np.flatnonzero(usual))
    _, firsts = np.unique(training.groups[shuffled], return_index=True)
    offered = shuffled[np.sort(firsts)[:_MOST_GROUPS]]
    company = int(np.clip(round(_COMPANY_SHARE * len(offered)), _LEAST_COMPANY, _MOST_COMPANY))
    lacks = np.zeros(len(usual), bool)
    if len(offered) <= company:
        return lacks
    looks = training.values(look)
    for part in (ARRANGEMENT, TEXTURE):
        reach = _reach(looks[:, part], training.groups, offered, company)
        lacks |= reach > _FAR * max(float(np.quantile(reach[usual], 1 - _MOST_STRAYS)), _LEAST_USUAL_DISTANCE)
    return lacks


def _reach(values: Array, groups: Array, offered: Array, company: int) -> Array:
    """The distance from each row, as a root mean square, within which lie so many offered rows of other groups."""
    reach = np.empty(len(values))
    for start in range(0, len(values), _BLOCK):
        block = slice(start, start + _BLOCK)
        distances = cdist(values[block], values[offered])
        distances[groups[block, np.newaxis] == groups[offered]] = np.inf
        reach[block] = np.partition(distances, company - 1, axis=1)[:, company - 1]
    return np.asarray(reach / np.sqrt(values.shape[1]))
