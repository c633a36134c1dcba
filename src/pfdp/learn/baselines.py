"""What can be scored without looking at the patient."""

from collections.abc import Sequence

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pfdp.array_types import Array
from pfdp.io.images.photo import Photo
from pfdp.learn import metrics
from pfdp.learn.folds import Folds, group_folds

#: A photo is cut into 32x32 blocks, and the two outer rings of them are the outer sixteenth of each side.
_BLOCKS = 32
_RINGS = 2
_BORDER = ~np.pad(np.ones((_BLOCKS - 2 * _RINGS, _BLOCKS - 2 * _RINGS), bool), _RINGS)
#: A strong penalty, since the border has hundreds of values that are much alike.
_INVERSE_PENALTY = 0.01
_SHOWN_METRICS = ("accuracy", "balanced_accuracy", "auroc")


def baselines(
    photos: Sequence[Photo], truth: Array, groups: Array, folds: int, seed: int
) -> dict[str, dict[str, float | None]]:
    """The majority class; and logistic regression on the outer sixteenth of each side, which shows the source."""
    present, truth = np.unique(truth, return_inverse=True)
    if len(present) < 2:
        return {}
    majority = np.zeros((len(truth), len(present)))
    majority[:, np.bincount(truth).argmax()] = 1
    found = {"majority": _figures(truth, majority)}
    splits = group_folds(truth, groups, folds, seed) if photos else []
    if splits:
        found["border"] = _figures(truth, _predict_from_border(photos, truth, splits))
    return found


def _figures(truth: Array, probabilities: Array) -> dict[str, float | None]:
    measured = metrics.measure(truth, probabilities.argmax(axis=1), probabilities)
    return {name: metrics.number(measured[name][0]) for name in _SHOWN_METRICS}


def _predict_from_border(photos: Sequence[Photo], truth: Array, splits: Folds) -> Array:
    borders = np.array([_border(photo.pixels) for photo in photos])
    logistic = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    pipeline = make_pipeline(StandardScaler(), logistic)
    return np.asarray(cross_val_predict(pipeline, borders, truth, cv=splits, method="predict_proba"))


def _border(pixels: Array) -> Array:
    """Plain means of blocks, so that no filter carries the inside out to the border."""
    blocks = cv2.resize(pixels, (_BLOCKS, _BLOCKS), interpolation=cv2.INTER_AREA)
    return np.ravel(blocks[_BORDER]).astype(float)
