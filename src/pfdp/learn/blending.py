"""A linear decision on several families of features, each fitted alone and kept only if it helps out of fold.

One regression on all the values would let thousands of idle ones drown the few that tell the classes apart.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from pfdp.array_types import Array
from pfdp.features.base import Features
from pfdp.learn.folds import balance
from pfdp.learn.linear import Scorer, Softmax, calibrated_model, fit_softmax, inner_folds
from pfdp.learn.training import Training
from pfdp.models.image.decisions import Linear
from pfdp.models.image.model import Model

#: A further family must take this share off the loss. A smaller gain is not worth slowing every screening.
_LEAST_GAIN = 0.02
#: And it must take this much off the loss summed over the photos, or it may have helped by luck. Set on samples of 15
#: tongues a class, where 2 let in idle families and 4 missed useful ones.
_LEAST_EVIDENCE = 3
#: What a family that is kept still counts for, beside the best one.
_LEAST_SHARE = 0.05


class Blend(NamedTuple):
    #: The families that were kept, in the order in which they were given.
    names: list[str]
    #: On their values, end to end.
    decision: Linear
    #: For each photo, from weights and a choice of families that were made without it.
    probabilities: Array

    def model(self, training: Training, sensitivity: float | None, features: Features) -> Model:
        """`features` measures the families that were kept. The model's `about` names them."""
        model = calibrated_model(training, sensitivity, features, self.decision, self.probabilities)
        return replace(model, about={"features": ", ".join(self.names), **model.about})


class _Mixture(NamedTuple):
    #: What each family's scores are multiplied by, which is always positive.
    shares: dict[str, float]
    softmax: Softmax
    loss: float


def blend(training: Training, families: Mapping[str, Scorer], required: Collection[str] = ()) -> Blend:
    """The scores of the `required` families and of those that help, summed and put through a softmax."""
    truth = training.truth
    if not training.folds:  # nothing can show which of them help
        required = required or list(families)
        families = {name: families[name] for name in families if name in required}

    def scores_of(rows: Array | slice) -> dict[str, Array]:
        return {name: family.scores[rows] for name, family in families.items()}

    # The best of several families looks good even on random labels, so the choice is cross-validated too.
    probabilities = np.zeros((len(truth), len(training.classes)))
    for train, test in inner_folds(training):
        trial = _best_mixture(scores_of(train), truth[train], required)
        probabilities[test] = trial.softmax.probabilities(_summed(scores_of(test), trial.shares))

    all_scores = scores_of(slice(None))
    shares, softmax, _ = _best_mixture(all_scores, truth, required)
    names = [name for name in families if name in shares]
    together = Scorer(
        weights=np.hstack([shares[name] * families[name].weights for name in names]),
        usual=np.concatenate([families[name].usual for name in names]),
        bias=_summed({name: families[name].bias for name in names}, shares),
        scores=_summed(all_scores, shares),
    )
    return Blend(names, softmax.after(together), probabilities)


def _best_mixture(scores: Mapping[str, Array], truth: Array, required: Collection[str]) -> _Mixture:
    """The required families or else the best one, and then each that helps most, for as long as one helps enough."""

    def best_with_one_more(kept: Collection[str]) -> _Mixture:
        trials = [_mixture(scores, truth, [*kept, name]) for name in scores if name not in kept]
        return min(trials, key=lambda trial: trial.loss)

    best = _mixture(scores, truth, list(required)) if required else best_with_one_more([])
    while len(best.shares) < len(scores):
        larger = best_with_one_more(best.shares)
        if best.loss - larger.loss < max(_LEAST_GAIN * best.loss, _LEAST_EVIDENCE / len(truth)):
            break
        best = larger
    return best


def _mixture(scores: Mapping[str, Array], truth: Array, names: list[str]) -> _Mixture:
    """The shares with which these families' scores come nearest to the truth, and the softmax on their sum."""
    stacked = np.array([scores[name] for name in names])
    classes = stacked.shape[2]
    weights = np.sqrt(balance(truth))[:, None]
    columns = (stacked - stacked.mean(axis=2, keepdims=True)) * weights
    targets = (np.eye(classes)[truth] - 1 / classes) * weights
    found, _ = nnls(columns.reshape(len(names), -1).T, targets.ravel())
    shares = dict(zip(names, np.maximum(found / (found.max() or 1), _LEAST_SHARE).tolist(), strict=True))
    summed = _summed(scores, shares)
    softmax = fit_softmax(summed, truth)
    return _Mixture(shares, softmax, softmax.loss(summed, truth))


def _summed(arrays: Mapping[str, Array], shares: Mapping[str, float]) -> Array:
    return np.asarray(np.sum([share * arrays[name] for name, share in shares.items()], axis=0))
