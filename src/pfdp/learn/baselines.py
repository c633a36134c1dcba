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
from pfdp.learn.folds import group_folds

_BORDER = ~np.pad(np.ones((28, 28), bool), 2)


def baselines(
    photos: Sequence[Photo], truth: Array, groups: Array, folds: int, seed: int
) -> dict[str, dict[str, float | None]]:
    """The majority class; and logistic regression on the outer sixteenth of each side, which shows the source."""
    present, truth = np.unique(truth, return_inverse=True)
    if len(present) < 2:
        return {}
    chances = {"majority": np.eye(len(present))[np.full(len(truth), np.bincount(truth).argmax())]}
    if photos and (splits := group_folds(truth, groups, folds, seed)):
        # Plain means of blocks, so that no filter carries the inside out to the border.
        blocks = [_blocks(photo.pixels)[_BORDER].ravel() for photo in photos]
        logistic = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced", max_iter=1000))
        chances["border"] = cross_val_predict(logistic, np.array(blocks), truth, cv=splits, method="predict_proba")
    found = {name: metrics.measure(truth, one.argmax(axis=1), one) for name, one in chances.items()}
    shown = ("accuracy", "balanced_accuracy", "auroc")
    return {name: {metric: metrics.number(one[metric][0]) for metric in shown} for name, one in found.items()}


def _blocks(pixels: Array) -> Array:
    return cv2.resize(pixels, (32, 32), interpolation=cv2.INTER_AREA).astype(float)
