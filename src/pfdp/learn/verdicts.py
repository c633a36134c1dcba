"""The verdicts of an evaluation, and their summary."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_curve

from pfdp.array_types import Array
from pfdp.io.images.reading import Source
from pfdp.io.tables.table import key
from pfdp.learn import metrics
from pfdp.learn.intervals import intervals
from pfdp.learn.uncertainty import band_figures
from pfdp.models.result import Result

#: Stands in `chosen` for a case that got no verdict.
_NO_VERDICT = -1


def truth_of(labels: Sequence[str], classes: Sequence[str]) -> Array:
    """Each label's place among the classes."""
    places = {key(name): place for place, name in enumerate(classes)}
    for label in labels:
        if key(label) not in places:
            raise ValueError(
                f"the label {label!r} is not one of the model's classes: {', '.join(classes)}; "
                f"map it to one, as in --relabel '{label}={classes[-1]}', or leave it out with --relabel '{label}='"
            )
    return np.array([places[key(label)] for label in labels])


def probabilities_of(results: Sequence[Result], classes: Sequence[str]) -> Array:
    """(results, classes), with zeros for a case that got no verdict."""
    return np.array([[result.probabilities.get(name, 0) for name in classes] for result in results])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation:
    """What `evaluate` found. A run is one shuffle of the folds. With a kept test split, the cases are its own.

    Attributes
    ----------
    method : str
        How the verdicts were made, in words.
    classes : tuple of str
        Of two, the negative one comes first.
    truth : numpy.ndarray
        Each case's place in `classes`.
    groups : numpy.ndarray
        A number for each case, shared by those that stayed in one fold.
    runs : list of list of Result
        For each run, the result of each case.
    images : sequence
        An image of each case, or None.
    beside : dict
        Further entries for the summary, such as the baselines and the cautions.
    out_of_fold : bool
        Whether the verdicts come from cross-validation, which widens the intervals.

    Examples
    --------
    >>> import pfdp
    >>> from pfdp.cli.synthetic import draw_throat
    >>> data = pfdp.Labelled([draw_throat(False, 0), draw_throat(True, 1)], ["normal", "pharyngitis"])
    >>> evaluation = pfdp.learn.evaluate(pfdp.load_model("throat"), data)
    >>> [result.label for result in evaluation.runs[0]]
    ['normal', 'pharyngitis']
    """

    method: str
    classes: tuple[str, ...]
    truth: NDArray[np.int64]
    groups: NDArray[np.int64]
    runs: list[list[Result]]
    images: Sequence[Source | None]
    beside: dict[str, Any] = field(default_factory=dict)
    out_of_fold: bool = False

    @cached_property
    def _chosen(self) -> Array:
        """(runs, cases): places in `classes`."""
        places: dict[str | None, int] = {name: place for place, name in enumerate(self.classes)}
        return np.array([[places.get(result.label, _NO_VERDICT) for result in run] for run in self.runs])

    @cached_property
    def _judged(self) -> Array:
        """(runs, cases)."""
        return np.asarray(self._chosen != _NO_VERDICT)

    @cached_property
    def _probabilities(self) -> Array:
        """(runs, cases, classes)."""
        return np.array([probabilities_of(run, self.classes) for run in self.runs])

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `pfdp evaluate --json` prints: the metrics over the cases that got a verdict, with their intervals.

        Raises
        ------
        ValueError
            If every case was refused.

        Examples
        --------
        >>> import pfdp
        >>> from pfdp.cli.synthetic import draw_throat
        >>> data = pfdp.Labelled([draw_throat(False, 0), draw_throat(True, 1)], ["normal", "pharyngitis"])
        >>> summary = pfdp.learn.evaluate(pfdp.load_model("throat"), data).summary
        >>> summary["cases"], summary["refused"], summary["auroc"]
        (2, 0, 1.0)
        """
        if not self._judged.any(axis=1).all():
            refused = self.runs[int(np.argmin(self._judged.any(axis=1)))]
            [(problem, _)] = Counter(result.problem for result in refused).most_common(1)
            raise ValueError(f"every case was refused; the commonest problem is this: {problem}")
        runs = [
            metrics.measure(self.truth[judged], chosen[judged], probabilities[judged])
            for chosen, probabilities, judged in zip(self._chosen, self._probabilities, self._judged, strict=True)
        ]
        problems = self._problems()
        return {
            "method": self.method,
            "classes": list(self.classes),
            "cases": len(self.truth),
            "groups": len(set(self.groups)),
            "refused": len(problems),
            **{name: metrics.number(np.mean([run[name] for run in runs])) for name in metrics.NAMES},
            **self._band_figures(),
            "intervals": intervals(
                self.truth, self._chosen, self._probabilities, self.groups, out_of_fold=self.out_of_fold
            ),
            "confusion": self._confusion().tolist(),
            "runs": [{name: metrics.number(value[0]) for name, value in run.items()} for run in runs],
            **self.beside,
            "problems": problems,
        }

    def _problems(self) -> list[dict[str, str | None]]:
        return [
            {"path": result.name, "label": self.classes[truth], "problem": result.problem, "code": result.code}
            for result, truth in zip(self.runs[0], self.truth, strict=True)
            if result.problem
        ]

    def _band_figures(self) -> dict[str, float | None]:
        """Over all runs."""
        truth = np.broadcast_to(self.truth, self._judged.shape)
        uncertain = np.array([[result.uncertain for result in run] for run in self.runs])
        return band_figures(truth[self._judged], self._chosen[self._judged], uncertain[self._judged])

    def _confusion(self) -> Array:
        """Of the first run, with a row for each true class."""
        judged = self._judged[0]
        confusion = np.zeros((len(self.classes), len(self.classes)), int)
        np.add.at(confusion, (self.truth[judged], self._chosen[0, judged]), 1)
        return confusion

    def curves(self) -> dict[str, NDArray[np.float64]]:
        """Give the first run's ROC curves: the positive class's, or of more classes each one's against the rest.

        Returns
        -------
        dict
            By class, rows of the false and the true positive rate.

        Examples
        --------
        >>> import pfdp
        >>> from pfdp.cli.synthetic import draw_throat
        >>> data = pfdp.Labelled([draw_throat(False, 0), draw_throat(True, 1)], ["normal", "pharyngitis"])
        >>> pfdp.learn.evaluate(pfdp.load_model("throat"), data).curves()["pharyngitis"].tolist()
        [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0]]
        """
        judged = self._judged[0]
        curves = {}
        for place in [1] if len(self.classes) == 2 else range(len(self.classes)):
            is_class = self.truth[judged] == place
            if is_class.any() and not is_class.all():
                false_rates, true_rates, _ = roc_curve(is_class, self._probabilities[0, judged, place])
                curves[self.classes[place]] = np.column_stack([false_rates, true_rates])
        return curves

    def mistakes(self) -> list[int]:
        """List the first run's wrong cases.

        Returns
        -------
        list of int
            Their places in the data, the most confident first.

        Examples
        --------
        >>> import pfdp
        >>> from pfdp.cli.synthetic import draw_throat
        >>> data = pfdp.Labelled([draw_throat(False, 0), draw_throat(True, 1)], ["normal", "normal"])
        >>> pfdp.learn.evaluate(pfdp.load_model("throat"), data).mistakes()
        [1]
        """
        wrong = np.flatnonzero(self._judged[0] & (self._chosen[0] != self.truth))
        of_the_true_class = self._probabilities[0, wrong, self.truth[wrong]]
        return [int(case) for case in wrong[np.argsort(of_the_true_class, kind="stable")]]


def main_figures(
    classes: tuple[str, ...], truth: Array, groups: Array, runs: list[list[Result]], *, out_of_fold: bool = False
) -> dict[str, Any]:
    """The summary in short, for a part of a data set. Where every case was refused, there are only the counts."""
    counts = {"cases": len(truth), "refused": sum(result.problem is not None for result in runs[0])}
    runs = [run for run in runs if any(result.problem is None for result in run)]
    if not runs:
        return counts
    part = Evaluation(
        method="", classes=classes, truth=truth, groups=groups, runs=runs, images=[], out_of_fold=out_of_fold
    )
    summary = part.summary
    # A mean of rates over several classes misleads where the part has only some of them.
    names = metrics.MAIN if len(classes) == 2 else ("balanced_accuracy", "auroc")
    return {
        **counts,
        **{name: summary[name] for name in names},
        "intervals": {name: summary["intervals"][name] for name in names},
    }
