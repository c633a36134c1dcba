"""Linear decisions: the default learner, and scikit-learn's own as plain weights."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, Ridge

from pfdp.array_types import Array
from pfdp.features.base import Features, Joined
from pfdp.learn.folds import Folds, balance
from pfdp.learn.metrics import operating_point
from pfdp.learn.training import Training
from pfdp.models.image.decisions import Linear
from pfdp.models.image.model import Model

#: About five times apart, for values that are scaled to a total variance of 1.
_PENALTIES = (0.01, 0.1, 0.5, 2.5, 15)


class Scorer(NamedTuple):
    """A score for each class: `weights @ (values - usual) + bias`."""

    weights: Array
    usual: Array
    bias: Array
    #: (photos, classes), each from a fit that had not seen the photo.
    scores: Array


class Softmax(NamedTuple):
    """From scores to probabilities."""

    #: (classes, classes) and (classes,), which give the logits. Two classes have only the positive one's row.
    matrix: Array
    bias: Array

    def probabilities(self, scores: Array) -> Array:
        logits = scores @ self.matrix.T + self.bias
        if len(self.bias) == 1:
            logits = np.hstack([np.zeros_like(logits), logits])
        return np.asarray(softmax(logits, axis=1))

    def loss(self, scores: Array, truth: Array) -> float:
        """The mean log loss, with every class weighing the same."""
        of_truth = self.probabilities(scores)[np.arange(len(truth)), truth]
        return float(np.mean(-np.log(of_truth.clip(np.finfo(float).eps)) * balance(truth)))

    def after(self, scorer: Scorer) -> Linear:
        """Both steps as one set of weights."""
        return Linear(self.matrix @ scorer.weights, scorer.usual, self.matrix @ scorer.bias + self.bias)


def linear_model(training: Training, sensitivity: float | None, *steps: Features) -> Model:
    """Ridge regression for each class, and a softmax over its scores, folded into one set of weights.

    The penalty, the softmax and the operating point all come from scores made out of fold.
    """
    scorer = ridge_scorer(training, *steps)
    last = fit_softmax(scorer.scores, training.truth)
    features = steps[0] if len(steps) == 1 else Joined(*steps)
    return calibrated_model(training, sensitivity, features, last.after(scorer), last.probabilities(scorer.scores))


def calibrated_model(
    training: Training, sensitivity: float | None, features: Features, decision: Linear, probabilities: Array
) -> Model:
    """The model with its threshold, figures and uncertain band, from `probabilities` that were made out of fold."""
    threshold = 0.5
    chosen = probabilities.argmax(axis=1)
    if sensitivity is not None:
        if len(training.classes) != 2:
            raise ValueError(f"a sensitivity needs two classes, not {len(training.classes)}")
        threshold = operating_point(training.truth, probabilities[:, 1], sensitivity)
        chosen = (probabilities[:, 1] >= threshold).astype(np.intp)
    model = Model(
        size=training.photos[0].pixels.shape[:2],
        features=features,
        decision=decision,
        classes=training.classes,
        threshold=threshold,
    )
    return training.calibrated(model, chosen, probabilities)


def inner_folds(training: Training) -> Folds:
    """Where a set is too small for folds, all of it stands for both parts."""
    everything = np.arange(len(training.truth))
    return training.folds or [(everything, everything)]


def ridge_scorer(training: Training, *steps: Features) -> Scorer:
    """Ridge regression for each class, with the penalty that does best out of fold."""
    truth = training.truth
    values = training.values(*steps)
    usual = values.mean(axis=0, dtype=float)
    scale = np.concatenate([_spread(training.values(step)) for step in steps])
    scale *= np.sqrt(np.sum((values.std(axis=0) / scale) ** 2) or 1)
    scaled = (values - usual) / scale
    targets = np.eye(len(training.classes))[truth]

    compact = _with_fewer_columns(scaled)
    trials = {}
    for penalty in _PENALTIES if training.folds else _PENALTIES[-1:]:
        trials[penalty] = scores = np.zeros(targets.shape)
        for train, test in inner_folds(training):
            ridge = Ridge(penalty).fit(compact[train], targets[train], balance(truth[train]))
            scores[test] = ridge.predict(compact[test])
    losses = {penalty: fit_softmax(scores, truth).loss(scores, truth) for penalty, scores in trials.items()}
    best = min(losses, key=losses.__getitem__)

    ridge = Ridge(best).fit(scaled, targets, balance(truth))
    return Scorer(ridge.coef_ / scale, usual, ridge.intercept_, trials[best])


def _with_fewer_columns(scaled: Array) -> Array:
    """Ridge regression depends only on the products of the rows, so more columns than rows are never needed."""
    if scaled.shape[1] <= len(scaled):
        return scaled
    strengths, axes = np.linalg.eigh(scaled @ scaled.T)
    return np.asarray(axes * np.sqrt(strengths.clip(0)))


def _spread(values: Array) -> Array:
    """A value that hardly varies is not blown up, and a long step counts a little less for each of its values."""
    deviations = values.std(axis=0, dtype=float)
    floor = 0.1 * np.median(deviations) + 1e-6
    return np.asarray((deviations + floor) * len(deviations) ** 0.1)


def fit_softmax(scores: Array, truth: Array) -> Softmax:
    spread = scores.std() or 1
    fitted = LogisticRegression(max_iter=1000).fit(scores / spread, truth, balance(truth))
    if scores.shape[1] == 2 and fitted.coef_[0, 1] <= 0:  # no signal, which must not turn the scores round
        return Softmax(np.array([[-0.01, 0.01]]) / spread, np.zeros(1))
    return Softmax(fitted.coef_ / spread, fitted.intercept_)


def weights_of(classifier: Any) -> Linear:
    """A fitted linear classifier as a decision."""
    return Linear(classifier.coef_, np.zeros(classifier.coef_.shape[1]), classifier.intercept_)
