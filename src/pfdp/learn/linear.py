"""Linear decisions: the default learner, and scikit-learn's own as plain weights."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss

from pfdp.array_types import Array
from pfdp.features.base import Features, Joined
from pfdp.learn.folds import balance
from pfdp.learn.metrics import operating_point
from pfdp.learn.recipe import Training
from pfdp.models.image.decisions import Linear
from pfdp.models.image.model import Model

_PENALTIES = (0.01, 0.1, 0.5, 2.5, 15)


def linear_model(training: Training, sensitivity: float | None, *steps: Features) -> Model:
    """Ridge regression for each class, and a softmax over its scores, folded into one set of weights.

    The penalty, the softmax and the operating point all come from scores made out of fold.
    """
    truth, weights, values = training.truth, balance(training.truth), training.values(*steps)
    usual = values.mean(axis=0, dtype=float)
    # A long step counts a little less for each value, and a value that hardly varies is not blown up.
    scale = np.concatenate([_spread(training.values(step)) for step in steps])
    scale *= np.sqrt(np.sum((values.std(axis=0) / scale) ** 2) or 1)
    scaled, targets = (values - usual) / scale, np.eye(len(training.classes))[truth]
    if scaled.shape[1] > len(scaled):  # the same fits, on fewer columns
        strengths, axes = np.linalg.eigh(scaled @ scaled.T)
        reduced = axes * np.sqrt(strengths.clip(0))
    else:
        reduced = scaled
    everything, trials = np.arange(len(truth)), []
    for penalty in _PENALTIES if training.folds else _PENALTIES[-1:]:
        scores = np.zeros(targets.shape)
        for train, test in training.folds or [(everything, everything)]:
            ridge = Ridge(penalty).fit(reduced[train], targets[train], balance(truth[train]))
            scores[test] = ridge.predict(reduced[test])
        *softmax, chances = _softmax(scores, truth, weights)
        trials.append((log_loss(truth, chances, sample_weight=weights), penalty, softmax, chances))
    _, penalty, (matrix, bias), chances = min(trials, key=lambda trial: trial[0])
    ridge = Ridge(penalty).fit(scaled, targets, weights)
    decision = Linear(matrix @ ridge.coef_ / scale, usual, matrix @ ridge.intercept_ + bias)
    threshold, chosen = 0.5, chances.argmax(axis=1)
    if sensitivity is not None:
        if len(training.classes) != 2:
            raise ValueError(f"a sensitivity needs two classes, not {len(training.classes)}")
        threshold = operating_point(truth, chances[:, 1], sensitivity)
        chosen = chances[:, 1] >= threshold
    features = steps[0] if len(steps) == 1 else Joined(*steps)
    model = Model(training.photos[0].pixels.shape[:2], features, decision, training.classes, threshold=threshold)
    return training.calibrated(model, chosen, chances)


def _spread(values: Array) -> Array:
    deviations = values.std(axis=0, dtype=float)
    floor = 0.1 * np.median(deviations) + 1e-6
    return np.asarray((deviations + floor) * len(deviations) ** 0.1)


def _softmax(scores: Array, truth: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The matrix and bias from scores to logits, and the probabilities that they give."""
    spread = scores.std() or 1
    fitted = LogisticRegression(max_iter=1000).fit(scores / spread, truth, weights)
    if scores.shape[1] == 2 and fitted.coef_[0, 1] <= 0:  # no signal, which must not turn the scores round
        fitted.coef_[0], fitted.intercept_[0] = (-0.01, 0.01), 0
    return fitted.coef_ / spread, fitted.intercept_, fitted.predict_proba(scores / spread)


def weights_of(classifier: Any) -> Linear:
    """A fitted linear classifier as a decision."""
    return Linear(classifier.coef_, np.zeros(classifier.coef_.shape[1]), classifier.intercept_)
