"""The verdicts of an evaluation, and their summary."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from pfdp.array_types import Array
from pfdp.io.tables.table import key
from pfdp.learn import metrics
from pfdp.learn.uncertainty import band_figures
from pfdp.models.result import Result


def truth_of(labels: Sequence[str], classes: Sequence[str]) -> Array:
    places = {key(name): place for place, name in enumerate(classes)}
    for label in set(labels):
        if key(label) not in places:
            raise ValueError(f"the label {label!r} is not one of the model's classes: {', '.join(classes)}")
    return np.array([places[key(label)] for label in labels])


@dataclass(frozen=True, eq=False)
class Evaluation:
    method: str
    classes: tuple[str, ...]
    #: Each case's place in `classes`.
    truth: Array
    groups: Array
    #: For each shuffle, the result of each case.
    runs: list[list[Result]]
    #: An image of each case, or None.
    images: Sequence[Any]
    #: Further entries for the summary.
    beside: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def chosen(self) -> Array:
        """(runs, cases): places in `classes`, and -1 where there is no verdict."""
        return np.array([[-1 if one.label is None else self.classes.index(one.label) for one in r] for r in self.runs])

    @cached_property
    def chances(self) -> Array:
        return np.array([[[one.probabilities.get(c, 0) for c in self.classes] for one in run] for run in self.runs])

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `pfdp evaluate --json` prints. The figures are over the cases that got a verdict."""
        judged = self.chosen >= 0
        if not judged.any(axis=1).all():
            raise ValueError(f"every case was refused; the first has this problem: {self.runs[0][0].problem}")
        runs = [
            metrics.measure(self.truth[ok], picks[ok], chances[ok])
            for picks, chances, ok in zip(self.chosen, self.chances, judged, strict=True)
        ]
        uncertain = np.array([[one.uncertain for one in run] for run in self.runs])
        confusion = np.zeros((len(self.classes),) * 2, int)
        np.add.at(confusion, (self.truth[judged[0]], self.chosen[0, judged[0]]), 1)
        refused = [
            {"path": one.name, "label": self.classes[truth], "problem": one.problem, "code": one.code}
            for one, truth in zip(self.runs[0], self.truth, strict=True)
            if one.problem
        ]
        return {
            "method": self.method,
            "classes": list(self.classes),
            "cases": len(self.truth),
            "groups": len(set(self.groups)),
            "refused": len(refused),
            **{name: metrics.number(np.mean([run[name] for run in runs])) for name in metrics.NAMES},
            **band_figures(np.broadcast_to(self.truth, judged.shape)[judged], self.chosen[judged], uncertain[judged]),
            "intervals": metrics.intervals(self.truth, self.chosen, self.chances, self.groups),
            "confusion": confusion.tolist(),
            "runs": [{name: metrics.number(value[0]) for name, value in run.items()} for run in runs],
            **self.beside,
            "problems": refused,
        }

    def curves(self) -> dict[str, Array]:
        """The first run's ROC curve, as rows of false and true positive rates, for each class against the rest."""
        ok = self.chosen[0] >= 0
        return {
            name: np.column_stack(roc_curve(self.truth[ok] == place, self.chances[0, ok, place])[:2])
            for place, name in enumerate(self.classes)
            if (place or len(self.classes) > 2) and len(set(self.truth[ok] == place)) == 2
        }

    def mistakes(self) -> list[int]:
        """The first run's wrong cases, the most confident first."""
        wrong = np.flatnonzero((self.chosen[0] >= 0) & (self.chosen[0] != self.truth))
        return [int(one) for one in wrong[np.argsort(self.chances[0, wrong, self.truth[wrong]], kind="stable")]]
