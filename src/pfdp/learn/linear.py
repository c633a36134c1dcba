"""Linear decisions: the default learner, and scikit-learn's own as plain weights."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss

from pfdp.array_types import Array
from pfdp.features.base import Features, Joined
from pfdp.learn.folds import balance
from pfdp.learn.metrics import operating_point
from pfdp.learn.training import Training
from pfdp.models.image.decisions import Linear
from pfdp.models.image.model import Model

#: About five times apart, for values that are scaled to a total variance of 1.
_PENALTIES = (0.01, 0.1, 0.5, 2.5, 15)


class _Trial(NamedTuple):
    """One penalty's scores out of fold, and the softmax that was fitted on them."""

    loss: float
    penalty: float
    #: From scores to logits.
    matrix: Array
    bias: Array
    probabilities: Array


def linear_model(training: Training, sensitivity: float | None, *steps: Features) -> Model:
    """Ridge regression for each class, and a softmax over its scores, folded into one set of weights.

    The penalty, the softmax and the operating point all come from scores made out of fold.
    """
    if sensitivity is not None and len(training.classes) != 2:
        raise ValueError(f"a sensitivity needs two classes, not {len(training.classes)}")
    values = training.values(*steps)
    usual = values.mean(axis=0, dtype=float)
    scale = np.concatenate([_spread(training.values(step)) for step in steps])
    scale *= np.sqrt(np.sum((values.std(axis=0) / scale) ** 2) or 1)
    scaled = (values - usual) / scale
    targets = np.eye(len(training.classes))[training.truth]

    compact = _with_fewer_columns(scaled)
    penalties = _PENALTIES if training.folds else _PENALTIES[-1:]
    best = min((_try_penalty(training, compact, targets, penalty) for penalty in penalties), key=lambda one: one.loss)
    ridge = Ridge(best.penalty).fit(scaled, targets, balance(training.truth))
    decision = Linear(best.matrix @ ridge.coef_ / scale, usual, best.matrix @ ridge.intercept_ + best.bias)

    threshold = 0.5
    chosen = best.probabilities.argmax(axis=1)
    if sensitivity is not None:
        threshold = operating_point(training.truth, best.probabilities[:, 1], sensitivity)
        chosen = best.probabilities[:, 1] >= threshold
    model = Model(
        size=training.photos[0].pixels.shape[:2],
        features=steps[0] if len(steps) == 1 else Joined(*steps),
        decision=decision,
        classes=training.classes,
        threshold=threshold,
    )
    return training.calibrated(model, chosen, best.probabilities)


def _spread(values: Array) -> Array:
    """A value that hardly varies is not blown up, and a long step counts a little less for each of its values."""
    deviations = values.std(axis=0, dtype=float)
    floor = 0.1 * np.median(deviations) + 1e-6
    return np.asarray((deviations + floor) * len(deviations) ** 0.1)


def _with_fewer_columns(scaled: Array) -> Array:
    """Ridge regression depends only on the products of the rows, so more columns than rows are never needed."""
    if scaled.shape[1] <= len(scaled):
        return scaled
    strengths, axes = np.linalg.eigh(scaled @ scaled.T)
    return np.asarray(axes * np.sqrt(strengths.clip(0)))


def _try_penalty(training: Training, values: Array, targets: Array, penalty: float) -> _Trial:
    truth = training.truth
    everything = np.arange(len(truth))
    scores = np.zeros(targets.shape)
    for train, test in training.folds or [(everything, everything)]:
        ridge = Ridge(penalty).fit(values[train], targets[train], balance(truth[train]))
        scores[test] = ridge.predict(values[test])

    weights = balance(truth)
    spread = scores.std() or 1
    softmax = LogisticRegression(max_iter=1000).fit(scores / spread, truth, weights)
    if len(training.classes) == 2 and softmax.coef_[0, 1] <= 0:  # no signal, which must not turn the scores round
        softmax.coef_[0] = (-0.01, 0.01)
        softmax.intercept_[0] = 0
    probabilities = softmax.predict_proba(scores / spread)
    loss = log_loss(truth, probabilities, sample_weight=weights)
    return _Trial(loss, penalty, softmax.coef_ / spread, softmax.intercept_, probabilities)


def weights_of(classifier: Any) -> Linear:
    """A fitted linear classifier as a decision."""
    return Linear(classifier.coef_, np.zeros(classifier.coef_.shape[1]), classifier.intercept_)
