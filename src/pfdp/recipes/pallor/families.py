"""The pallor paper's grid search over classifier families, and its two-step hierarchy."""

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
from pfdp.learn.training import Training
from pfdp.models.image.decisions import Decision, Hierarchy

#: From training values and classes to the sets of columns worth trying.
type Chooser = Callable[[Array, Array], Sequence[Array]]

#: Few folds and few trees, so that the whole grid is tried in seconds.
_INNER_FOLDS = 3
_TREES = 32
#: Nearest neighbours are tried only where they are at most a third of the cases, which an inner fold always has.
_CASES_PER_NEIGHBOUR = 3


class Step(NamedTuple):
    """One choice between two classes, with its balanced accuracy in the inner folds."""

    decision: Decision
    description: str
    accuracy: float


class _Trial(NamedTuple):
    family: str
    classifier: Any
    accuracy: float


class _Order(NamedTuple):
    """A hierarchy that tells class `first` from the others, and then those apart."""

    first: int
    top: Step
    second: Step

    @property
    def accuracy(self) -> float:
        """Roughly the mean recall: one class needs the first step to be right, and two need both."""
        return self.top.accuracy * (1 + 2 * self.second.accuracy) / 3


class _Poisson(LogisticRegression):  # type: ignore[misc]
    """Poisson regression of the label, positive where its mean passes a half.

    A mean of `exp(z)` passes a half where `z + log(2)` passes 0, so it predicts as a logistic regression does.
    """

    def fit(self, X: Array, y: Array) -> Self:
        alpha = self.alpha / len(y)  # the same penalty, in this regressor's terms
        regressor = PoissonRegressor(alpha=alpha, max_iter=300).fit(X, y)
        self.coef_ = regressor.coef_[np.newaxis]
        self.intercept_ = np.array([regressor.intercept_ + np.log(2)])
        self.classes_ = np.arange(2)
        self.n_features_in_ = X.shape[1]
        return self

    def as_logistic(self) -> LogisticRegression:
        """The same fitted rule, in a class that the ONNX exporter knows."""
        logistic = LogisticRegression()
        logistic.coef_ = self.coef_
        logistic.intercept_ = self.intercept_
        logistic.classes_ = self.classes_
        logistic.n_features_in_ = self.n_features_in_
        return logistic


def _families(seed: int, cases: int) -> dict[str, list[Any]]:
    """The paper's families, each from simple to flexible. The settings are pfdp's, and were set by trial."""
    trees = {"n_estimators": _TREES, "random_state": seed}
    return {
        "logistic regression": [LogisticRegression(alpha=alpha, max_iter=1000) for alpha in (10, 1, 0.1)],
        "support vector machine": [SVC(C=c) for c in (1, 10)],
        "boosted trees": [GradientBoostingClassifier(max_depth=depth, learning_rate=0.2, **trees) for depth in (1, 3)],
        "decision forest": [RandomForestClassifier(max_depth=depth, **trees) for depth in (4, None)],
        "extra trees": [ExtraTreesClassifier(max_depth=depth, **trees) for depth in (4, None)],
        "neural network": [
            MLPClassifier([16], alpha=alpha, solver="lbfgs", max_iter=100, random_state=seed) for alpha in (0.1, 3)
        ],
        "Poisson regression": [_Poisson(alpha=alpha) for alpha in (10, 1)],
        "nearest neighbours": [KNeighborsClassifier(k) for k in (1, 5, 9) if k * _CASES_PER_NEIGHBOUR <= cases],
    }


def search_step(values: Array, truth: Array, groups: Array, choose: Chooser, seed: int) -> Step:
    """The best columns under logistic regression, then the best classifier on those, by inner folds.

    The columns are ranked anew in every fold. Of equal trials, the first wins.
    """
    folds: Folds = group_folds(truth, groups, _INNER_FOLDS, seed)
    if not folds:  # too few groups, so each trial is judged on its own training cases
        rows = np.arange(len(truth))
        folds = [(rows, rows)]
    options_by_fold = [choose(values[train], truth[train]) for train, _ in folds]

    def accuracy(classifier: Any, option: int) -> float:
        predicted = np.zeros_like(truth)
        for (train, test), options in zip(folds, options_by_fold, strict=True):
            kept = values[:, options[option]]
            pipeline = make_pipeline(StandardScaler(), clone(classifier))
            predicted[test] = pipeline.fit(kept[train], truth[train]).predict(kept[test])
        return float(balanced_accuracy_score(truth, predicted))

    with warnings.catch_warnings(action="ignore"):  # some of the grid does not converge, and loses
        logistic = LogisticRegression(max_iter=1000)
        best_option = int(np.argmax([accuracy(logistic, option) for option in range(len(options_by_fold[0]))]))
        trials = []
        for family, classifiers in _families(seed, len(truth)).items():
            trials += [_Trial(family, classifier, accuracy(classifier, best_option)) for classifier in classifiers]
        best = max(trials, key=lambda trial: trial.accuracy)
        columns = np.sort(choose(values, truth)[best_option]).tolist()
        decision = _final_fit(best.classifier, columns, values, truth, folds)
    return Step(decision, f"{best.family} on {len(columns)} features", best.accuracy)


def _final_fit(classifier: Any, columns: list[int], values: Array, truth: Array, folds: Folds) -> Decision:
    scaler = make_column_transformer((StandardScaler(), columns))
    if isinstance(classifier, SVC):  # it has no probabilities of its own
        classifier = CalibratedClassifierCV(classifier, cv=folds, ensemble=False)
    classifier.fit(scaler.fit_transform(values), truth)
    if isinstance(classifier, _Poisson):
        classifier = classifier.as_logistic()
    return exported(make_pipeline(scaler, classifier), values.shape[1])


def search_hierarchy(
    training: Training, values: Array, choose: Chooser, firsts: Sequence[int]
) -> tuple[Decision, list[str]]:
    """Two classes take one step. Of three, each of `firsts` is tried as the class that is split off first."""
    if len(training.classes) == 2:
        step = search_step(values, training.truth, training.groups, choose, training.seed)
        return step.decision, [step.description]
    orders = [_search_order(training, values, choose, first) for first in firsts]
    best = max(orders, key=lambda order: order.accuracy)
    descriptions = [
        f"{training.classes[best.first]} or not: {best.top.description}",
        f"the others: {best.second.description}",
    ]
    return Hierarchy(best.first, [best.top.decision, best.second.decision]), descriptions


def _search_order(training: Training, values: Array, choose: Chooser, first: int) -> _Order:
    is_first = training.truth == first
    top = search_step(values, is_first.astype(int), training.groups, choose, training.seed)
    others = ~is_first
    is_later = training.truth[others] == max({0, 1, 2} - {first})  # the second step's positive class
    second = search_step(values[others], is_later.astype(int), training.groups[others], choose, training.seed)
    return _Order(first, top, second)
