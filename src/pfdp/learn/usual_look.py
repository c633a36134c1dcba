"""Learns how the looks of a subject spread, and which way up it goes, with limits from groups that were held out.

A constant with no other reason was set by trial, with benchmarks/accuracy/subjects.py.
"""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold

from pfdp.array_types import Array
from pfdp.features.appearance import ODDITIES, Spread, Uprightness, UsualLook
from pfdp.features.base import Features
from pfdp.features.looks import ARRANGEMENT, TEXTURE, at_each_turn, look_of, region_of, thumbnail_of
from pfdp.io.images.photo import Photo
from pfdp.learn.training import Training

#: Fewer patients show too little of how a subject varies, and nothing is learnt from them.
LEAST_GROUPS = 10
#: More add time and nothing else.
_MOST_IMAGES = 600
_FOLDS = 5
_AXES = 64
#: In levels of a look. Without it, images from a fixed rig would make any small change seem far.
_LEAST_DEVIATION = 3

#: How other photos of one subject may differ: the thumbnail's pixels off each side, degrees, and gains of R, G and B.
_TRIMMED = 8
_TILT = 8
_WARM, _COOL = (1, 0.93, 0.86), (0.86, 0.93, 1)

#: Real sets have more than these medians and deviations of each oddity, which are for drawings and fixed rigs.
_LEAST_MEDIANS = (-0.3, -0.3, 0)
_LEAST_DEVIATIONS = (0.1, 0.08, 0.1)
#: The limit starts from the held-out image with this share of the others beyond it.
_TAIL = 0.0125
#: Or from the same in one class, if that is wider, so that a rare class is not the one to be refused.
_CLASS_TAIL = 0.25
#: A set may have no odd image by chance, so the limit is at least this: with a way up, and with one oddity fewer.
_LEAST_LIMIT, _LEAST_LIMIT_AT_ANY_TURN = 3.9, 3.3

#: The penalty on the weights of uprightness, for each look, as a multiple of a value's mean variance.
_PENALTY = 0.3
#: Where there is no way up, a quarter or a half of the images score best as they are. A subject has one if the first
#: share of all does, and the second of every class; so a class that differs by its turn is never turned into another.
_LEAST_UPRIGHT_SHARE = 0.8
_LEAST_UPRIGHT_SHARE_OF_A_CLASS = 0.6


@dataclass(frozen=True)
class Look(Features):
    """Of a whole photo, or of the region within its mask."""

    in_region: bool

    def __call__(self, photo: Photo) -> Array:
        return look_of(self._thumbnail(photo))

    def _thumbnail(self, photo: Photo) -> Array:
        return thumbnail_of(region_of(photo) if self.in_region else photo.pixels)


@dataclass(frozen=True)
class _Variants(Look):
    """The looks that other photos of the same subject might have and, last, that of its negative."""

    def __call__(self, photo: Photo) -> Array:
        plain = self._thumbnail(photo)
        mirrored = plain[:, ::-1]
        tilted = np.asarray(Image.fromarray(mirrored).rotate(_TILT, Image.Resampling.BICUBIC))
        inside = slice(_TRIMMED, -_TRIMMED)
        variants = [
            plain,
            (mirrored * _WARM).astype(np.uint8),
            (thumbnail_of(plain[inside, inside]) * _COOL).astype(np.uint8),
            thumbnail_of(tilted[inside, inside]),
            255 - plain,
        ]
        return np.concatenate([look_of(variant) for variant in variants])


def is_enough(training: Training) -> bool:
    return len(np.unique(training.groups)) >= LEAST_GROUPS


def fit_usual_look(training: Training, *, in_region: bool) -> UsualLook | None:
    """None for a set that is too small."""
    training = training.sample(_MOST_IMAGES)
    if not is_enough(training):
        return None
    variants = _variants(training, in_region)
    has_way_up = _has_way_up(training, variants)
    oddities = np.empty((len(variants), ODDITIES))
    for train, test in GroupKFold(_FOLDS).split(variants, groups=training.groups):
        _, oddities[test] = _fit_unlimited(variants[train], has_way_up).examine(variants[test, 0])
    usual = replace(
        _fit_unlimited(variants, has_way_up),
        medians=np.maximum(np.median(oddities, axis=0), _LEAST_MEDIANS).round(3),
        deviations=np.maximum(oddities.std(axis=0), _LEAST_DEVIATIONS).round(3),
    )
    least = _LEAST_LIMIT if has_way_up else _LEAST_LIMIT_AT_ANY_TURN
    return replace(usual, limit=max(_upper_edge(usual.strangeness(oddities), training.truth), least))


def turns_into_line(training: Training) -> Array:
    """For each image, the quarter turns that bring it into line with the rest."""
    sample = training.sample(_MOST_IMAGES)
    if not (is_enough(sample) and _has_way_up(sample, _variants(sample, in_region=False))):
        return np.zeros(len(training.examples), int)
    uprightness = _fit_uprightness(_variants(sample, in_region=False))
    return np.asarray(uprightness(at_each_turn(training.values(Look(in_region=False)))).argmax(axis=1))


def _variants(training: Training, in_region: bool) -> Array:
    """(images, variants, length)."""
    return training.values(_Variants(in_region)).reshape(len(training.examples), -1, TEXTURE.stop)


def _upper_edge(strangeness: Array, truth: Array) -> float:
    by_class = [np.quantile(strangeness[truth == place], 1 - _CLASS_TAIL) for place in np.unique(truth)]
    return round(float(max(np.quantile(strangeness, 1 - _TAIL), *by_class)), 2)


def _fit_unlimited(variants: Array, has_way_up: bool) -> UsualLook:
    looks = variants[:, :-1]
    if not has_way_up:  # then any turn is as likely as the one that an image has
        looks = np.concatenate([looks, at_each_turn(looks[:, 0])[:, 1:]], axis=1)
    return UsualLook(
        arrangement=_fit_spread(looks[..., ARRANGEMENT]),
        texture=_fit_spread(looks[..., TEXTURE]),
        uprightness=_fit_uprightness(variants) if has_way_up else None,
    )


def _fit_spread(values: Array) -> Spread:
    rows = values.reshape(-1, values.shape[-1])
    variances, directions = np.linalg.eigh(np.cov(rows, rowvar=False))  # the least first
    count = min(_AXES, len(values))  # few images tell few axes
    axes = directions[:, -count:].T
    kept_variances = np.append(variances[-count:], variances[:-count].mean())
    return Spread(
        centre=rows.mean(axis=0, dtype=float).round(1),
        axes=np.rint(127 * axes / abs(axes).max(axis=1, keepdims=True)).astype(np.int8),
        deviations=np.sqrt(kept_variances + _LEAST_DEVIATION**2).round(2),
    )


def _has_way_up(training: Training, variants: Array) -> bool:
    scores = np.empty((len(variants), 4))
    for train, test in GroupKFold(_FOLDS).split(variants, groups=training.groups):
        scores[test] = _fit_uprightness(variants[train])(at_each_turn(variants[test, 0]))
    is_upright = scores[:, 0] > scores[:, 1:].max(axis=1)
    by_class = [is_upright[training.truth == place].mean() for place in np.unique(training.truth)]
    return bool(is_upright.mean() >= _LEAST_UPRIGHT_SHARE and min(by_class) >= _LEAST_UPRIGHT_SHARE_OF_A_CLASS)


def _fit_uprightness(variants: Array) -> Uprightness:
    looks = at_each_turn(variants)[..., ARRANGEMENT]
    is_upright = np.zeros(looks.shape[:-1])
    is_upright[:, :-1, 0] = 1
    rows = looks.reshape(is_upright.size, -1)
    variance = float(rows.var(axis=0).mean()) + _LEAST_DEVIATION**2
    fitted = Ridge(alpha=_PENALTY * len(rows) * variance).fit(rows, is_upright.ravel())
    weights = fitted.coef_.astype(float).round(7)
    return Uprightness(weights, round(float(fitted.intercept_), 4))
