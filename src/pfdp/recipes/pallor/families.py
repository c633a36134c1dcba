"""The pallor paper's grid search over classifier families, and its two-step hierarchy."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from pfdp.array_types import Array
from pfdp.learn.folds import Folds, group_folds
from pfdp.learn.onnx_export import exported
from pfdp.learn.recipe import Training
from pfdp.models.image.decisions import Decision, Hierarchy

#: From training values and classes to the sets of columns worth trying.
Chooser = Callable[[Array, Array], Sequence[Array]]


class Step(NamedTuple):
    decision: Decision
    description: str
    accuracy: float


class _Poisson(LogisticRegression):  # type: ignore[misc]
    """Poisson regression of the label, positive where its mean passes a half. It predicts and exports as a logistic."""

    def fit(self, X: Array, y: Array) -> Self:
        counts = PoissonRegressor(alpha=1 / self.C / len(y), max_iter=300).fit(X, y)
        self.coef_, self.intercept_ = counts.coef_[None], np.array([counts.intercept_ + np.log(2)])
        self.classes_, self.n_features_in_ = np.arange(2), X.shape[1]
        return self


def _families(seed: int, cases: int) -> dict[str, list[Any]]:
    trees = {"n_estimators": 32, "random_state": seed}
    return {
        "logistic regression": [LogisticRegression(C=c, max_iter=1000) for c in (0.1, 1, 10)],
        "support vector machine": [SVC(C=c) for c in (1, 10)],
        "boosted trees": [GradientBoostingClassifier(max_depth=depth, learning_rate=0.2, **trees) for depth in (1, 3)],
        "decision forest": [RandomForestClassifier(max_depth=depth, **trees) for depth in (4, None)],
        "extra trees": [ExtraTreesClassifier(max_depth=depth, **trees) for depth in (4, None)],
        "neural network": [
            MLPClassifier([16], alpha=a, solver="lbfgs", max_iter=100, random_state=seed) for a in (0.1, 3)
        ],
        "Poisson regression": [_Poisson(C=c) for c in (0.1, 1)],
        "nearest neighbours": [KNeighborsClassifier(k) for k in (1, 5, 9) if 3 * k <= cases],
    }


def search_step(values: Array, truth: Array, groups: Array, choose: Chooser, seed: int) -> Step:
    """The best columns under logistic regression, then the best classifier on those, by three inner folds.

    The columns are ranked anew in every fold.
    """
    everything = np.arange(len(truth))
    folds: Folds = group_folds(truth, groups, 3, seed) or [(everything, everything)]
    offered = [choose(values[train], truth[train]) for train, _ in folds]

    def accuracy(classifier: Any, option: int) -> float:
        said = np.zeros_like(truth)
        for (train, test), options in zip(folds, offered, strict=True):
            kept = values[:, options[option]]
            said[test] = (
                make_pipeline(StandardScaler(), clone(classifier)).fit(kept[train], truth[train]).predict(kept[test])
            )
        return float(balanced_accuracy_score(truth, said))

    with warnings.catch_warnings(action="ignore"):  # some of the grid does not converge, and loses
        option = max(range(len(offered[0])), key=lambda one: accuracy(LogisticRegression(max_iter=1000), one))
        grid = [
            (accuracy(one, option), name, one) for name, family in _families(seed, len(truth)).items() for one in family
        ]
        score, name, best = max(grid, key=lambda trial: trial[0])
        if isinstance(best, SVC):  # it has no probabilities of its own
            best = CalibratedClassifierCV(best, cv=folds, ensemble=False)
        columns = np.sort(choose(values, truth)[option]).tolist()
        pipeline = make_pipeline(make_column_transformer((StandardScaler(), columns)), best).fit(values, truth)
    if isinstance(best, _Poisson):
        best.__class__ = LogisticRegression
    return Step(exported(pipeline, values.shape[1]), f"{name} on {len(columns)} features", score)


def search_hierarchy(
    training: Training, values: Array, choose: Chooser, firsts: Sequence[int]
) -> tuple[Decision, list[str]]:
    """Two classes take one step. Of three, each of `firsts` is tried as the class that is split off first."""
    truth, groups = training.truth, training.groups
    if len(training.classes) == 2:
        step = search_step(values, truth, groups, choose, training.seed)
        return step.decision, [step.description]
    orders = []
    for first in firsts:
        rest, later = truth != first, max({0, 1, 2} - {first})
        top = search_step(values, (~rest).astype(int), groups, choose, training.seed)
        orders.append(
            (first, top, search_step(values[rest], 1 * (truth[rest] == later), groups[rest], choose, training.seed))
        )
    first, top, second = max(orders, key=lambda order: order[1].accuracy * (1 + 2 * order[2].accuracy))
    words = [f"{training.classes[first]} or not: {top.description}", f"the others: {second.description}"]
    return Hierarchy(first, [top.decision, second.decision]), words
