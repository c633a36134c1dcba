"""Logistic regression on a few values, with nothing to tune.

Sets of eyes are small. A penalty and a calibration that are chosen on a few dozen cases add more noise than they save.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression

from pfdp.array_types import Array
from pfdp.features.base import Features
from pfdp.learn.linear import calibrated_model, inner_folds
from pfdp.learn.training import Training
from pfdp.models.image.decisions import Linear
from pfdp.models.image.model import Model


def logistic_model(training: Training, sensitivity: float | None, step: Features, columns: int) -> Model:
    """On the step's first `columns` values. The operating point comes from scores made out of fold."""
    values, truth = training.values(step), training.truth
    probabilities = np.zeros((len(truth), len(training.classes)))
    for train, test in inner_folds(training):
        decision = _fitted(values[train], truth[train], columns)
        probabilities[test] = [decision(row) for row in values[test]]
    return calibrated_model(training, sensitivity, step, _fitted(values, truth, columns), probabilities)


def _fitted(values: Array, truth: Array, columns: int) -> Linear:
    usual = values.mean(axis=0, dtype=float)
    scale = values.std(axis=0, dtype=float) + 1e-6  # a value that never varies is not divided by 0
    scaled = (values - usual) / scale
    regression = LogisticRegression(class_weight="balanced").fit(scaled[:, :columns], truth)
    weights = np.pad(regression.coef_, [(0, 0), (0, values.shape[1] - columns)])
    return Linear(weights / scale, usual, regression.intercept_)
