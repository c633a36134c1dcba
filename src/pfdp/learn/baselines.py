"""What can be scored without looking at the patient, and the caution when that comes near a model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from sklearn.base import clone
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from pfdp.array_types import Array
from pfdp.learn import metrics
from pfdp.learn.base_data_set import DataSet
from pfdp.learn.file_properties import file_properties
from pfdp.learn.folds import Folds

#: A photo is cut into 32x32 blocks, and the two outer rings of them are the outer sixteenth of each side.
_BLOCKS = 32
_RINGS = 2
_BORDER = ~np.pad(np.ones((_BLOCKS - 2 * _RINGS, _BLOCKS - 2 * _RINGS), bool), _RINGS)
#: A strong penalty, since the border has hundreds of values that are much alike.
_BORDER_PENALTY = 100
_SHOWN_METRICS = ("accuracy", "balanced_accuracy", "auroc")

#: A baseline is near a model if it has this share of the model's AUROC above chance.
_NEAR = 0.7
#: A weaker baseline is no shortcut, however weak the model.
_LEAST_AUROC = 0.7
#: Nor is one that lies within this many standard errors of chance, which luck gives to a small set.
_LEAST_STANDARD_ERRORS = 2.5
#: The baselines that show where a case came from, as a caution names them.
_SHORTCUTS = {
    "border": "the images' borders",
    "files": "the files' size, shape and compression",
    "site": "the sites' names",
}


class Baseline(NamedTuple):
    """Its verdicts on the cases that it was tested on."""

    truth: Array
    probabilities: Array
    groups: Array

    def figures(self) -> dict[str, float | None]:
        measured = metrics.measure(self.truth, self.probabilities.argmax(axis=1), self.probabilities)
        return {name: metrics.number(measured[name][0]) for name in _SHOWN_METRICS}

    def aurocs(self) -> Array:
        return metrics.class_aurocs(self.truth, self.probabilities)


def baselines(data_set: DataSet, truth: Array, classes: int, folds: Folds) -> dict[str, Baseline]:
    """By name, those that the data allow. `truth` has every row of the data set, and `folds` name its rows."""
    found = {}
    for name, (learner, values) in _learners(data_set).items():
        parts = [(_among(train, values), _among(test, values)) for train, test in folds]
        parts = [(train, test) for train, test in parts if len(set(truth[train])) > 1 and test]
        if not parts:
            continue
        probabilities = np.zeros((len(truth), classes))
        for train, test in parts:
            fitted = clone(learner).fit([values[row] for row in train], truth[train])
            probabilities[np.ix_(test, fitted.classes_)] = fitted.predict_proba([values[row] for row in test])
        tested = np.concatenate([test for _, test in parts])
        found[name] = Baseline(truth[tested], probabilities[tested], data_set.groups[tested])
    return found


def _among(rows: Array, values: Mapping[int, Any]) -> list[int]:
    return [row for row in rows.tolist() if row in values]


def _learners(data_set: DataSet) -> dict[str, tuple[Any, Mapping[int, Any]]]:
    """For each baseline, its classifier and what that is given of each row."""
    photos = data_set.photos()
    borders = {row: _border(photo.pixels) for row, photo in photos.items()}
    files = {row: np.arcsinh(file_properties(data_set.source_of(row), photo)) for row, photo in photos.items()}
    # The tree sees a class that has several sizes or formats, which no straight line parts from the rest.
    tree = DecisionTreeClassifier(max_depth=5, min_samples_leaf=3, class_weight="balanced", random_state=0)
    line_and_tree = VotingClassifier([("line", _logistic(StandardScaler())), ("tree", tree)], voting="soft")
    sites = {row: [site] for row, site in enumerate(data_set.sites or [])}
    return {
        "border": (_logistic(StandardScaler(), _BORDER_PENALTY), borders),
        "files": (line_and_tree, files),
        "site": (_logistic(OneHotEncoder(handle_unknown="ignore")), sites),
    }


def _logistic(encoder: Any, penalty: float = 1) -> Any:
    return make_pipeline(encoder, LogisticRegression(alpha=penalty, class_weight="balanced", max_iter=1000))


def _border(pixels: Array) -> Array:
    """Plain means of blocks, so that no filter carries the inside out to the border."""
    blocks = cv2.resize(pixels, (_BLOCKS, _BLOCKS), interpolation=cv2.INTER_AREA)
    return np.ravel(blocks[_BORDER]).astype(float)


def majority(truth: Array, classes: int, groups: Array) -> Baseline:
    """It gives every case the commonest class."""
    commonest = np.full(len(truth), np.bincount(truth).argmax())
    return Baseline(truth, np.eye(classes)[commonest], groups)


def shortcut_cautions(found: Mapping[str, Baseline], model_aurocs: Array, classes: Sequence[str]) -> list[str]:
    """A sentence for each baseline that comes near the model. One class is enough, which a mean would hide."""
    cautions = []
    for name, baseline in found.items():
        aurocs = baseline.aurocs()
        near = [place for place in range(len(classes)) if _is_near(baseline, place, aurocs[place], model_aurocs[place])]
        if not near:
            continue
        place = max(near, key=lambda place: aurocs[place])
        what = "the classes apart" if len(classes) == 2 else f"{classes[place]!r} from the other classes"
        cautions.append(
            f"The figures will not carry over to other sources: {_SHORTCUTS[name]} alone tell {what} "
            f"(AUROC {aurocs[place]:.2f}), so a model can score well by where a case came from, whatever it shows."
        )
    return cautions


def _is_near(baseline: Baseline, place: int, auroc: float, model_auroc: float) -> bool:
    if not auroc >= _LEAST_AUROC:  # it is NaN for a class that was not tested
        return False
    in_class = baseline.truth == place
    inside, outside = len(set(baseline.groups[in_class])), len(set(baseline.groups[~in_class]))
    error_by_chance = np.sqrt((inside + outside + 1) / (12 * inside * outside))  # as in Mann and Whitney's test
    return bool(auroc - 0.5 >= max(_NEAR * (model_auroc - 0.5), _LEAST_STANDARD_ERRORS * error_by_chance))
