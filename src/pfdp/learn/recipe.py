"""What all recipes share: a scikit-learn classifier whose fitted state is a pfdp model."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.io.tables.cohort import Cohort
from pfdp.io.tables.labels import NEGATIVE, ordered_classes
from pfdp.io.tables.table import key
from pfdp.learn.data_sets import Data, DataSet
from pfdp.learn.threads import limited_to
from pfdp.models.base import Case, ScreeningModel
from pfdp.models.result import Result
from pfdp.runtime import pool

M = TypeVar("M", bound=ScreeningModel[Result])
#: The libraries that are given a seed take 32 bits.
_LARGEST_SEED = 2**31


class Recipe(ClassifierMixin, BaseEstimator, Generic[M]):  # type: ignore[misc]
    """The base of every classifier in `pfdp.recipes`: a scikit-learn classifier whose fitted state is a pfdp model.

    Attributes
    ----------
    model_ : ScreeningModel
        After a fit, the model that screens, with its checks, and that `save` writes.
    classes_ : numpy.ndarray
        After a fit, the labels in sorted order, which is that of the columns of `predict_proba`.
    problems_ : list of Result
        After a fit, the cases that it had to leave out.

    Examples
    --------
    >>> from pfdp.learn import Recipe
    >>> from pfdp.recipes import ThroatClassifier
    >>> isinstance(ThroatClassifier(), Recipe)
    True
    """

    #: On the command line, and in a model's `about`.
    name: ClassVar[str]
    #: Whether a fit may be long, and so takes `progress` and `checkpoints`.
    fits_networks: ClassVar[bool] = False

    # Each recipe is a dataclass, with these among its fields.
    paper: bool
    sensitivity: float | None
    positive: object
    seed: int
    workers: int | None

    model_: M
    classes_: NDArray[Any]
    problems_: list[Result]

    def fit(self, X: Iterable[Case] | Cohort, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Fit on cases that are at hand. Those that show no subject are left out, and listed in `problems_`.

        Parameters
        ----------
        X : iterable
            Images: paths, bytes or uint8 arrays. For the influenza recipe, `Patient` objects or a `Cohort`.
        y : array_like
            A label for each case. Only a `Cohort`, which holds its labels, goes without.
        groups : array_like, optional
            The patient of each case, whose cases share an inner fold. Without, near-copies are found and kept together.

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If an option is wrong, or the labels or groups are missing or unclear. The recipe is then not fitted.
        ImageError, Unusable
            If an image cannot be read or measured. `fit_data` leaves such images out.

        Examples
        --------
        >>> from pfdp.cli.synthetic import draw_throat
        >>> from pfdp.recipes import ThroatClassifier
        >>> photos = [draw_throat(inflamed=seed % 2 == 1, seed=seed) for seed in range(8)]
        >>> ThroatClassifier(copies=1).fit(photos, ["normal", "sore"] * 4, groups=range(8)).model_
        <pfdp.Model for normal, sore>
        """
        self._forget()
        cases = self._cases(X)
        if y is None and isinstance(X, Cohort):
            y = X.labels
        labels = column_or_1d(y, warn=True)
        patients = None if groups is None else np.asarray(groups)
        _check_labels(len(cases), labels, patients)
        arguments.whole(self.seed, "seed", 0, _LARGEST_SEED)
        self._check_options()

        sorted_labels = np.unique(labels)
        classes = self._ordered_classes(sorted_labels)
        places = np.array([classes.index(str(label)) for label in sorted_labels])
        truth = places[np.searchsorted(sorted_labels, labels)]
        threads = pool.thread_count(self.workers)
        with limited_to(threads):
            model, problems = self._fit_model(cases, truth, classes, patients, threads)

        title = f"{self.name}, as published" if self.paper else self.name
        self.model_ = replace(model, about={"recipe": title, **model.about})
        self.classes_ = sorted_labels
        self.problems_ = problems
        return self

    def fit_data(self, data: str | os.PathLike[str], label: str = "label") -> list[Result]:
        """Fit on a folder of classes or a table, as `pfdp fit` does.

        Near-copies stay together in the inner folds, whatever groups the table gives them.

        Parameters
        ----------
        data : str or path
            A folder with a subfolder for each class, or a table.
        label : str, default "label"
            The table's column of labels.

        Returns
        -------
        list of Result
            The cases that had to be left out, each with its problem.

        Raises
        ------
        TableError
            If the table cannot be read, or is ambiguous.
        ValueError
            If a class has no usable case, or the positive class is unclear.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> from PIL import Image
        >>> from pfdp.cli.synthetic import draw_throat
        >>> from pfdp.recipes import ThroatClassifier
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     for seed, label in enumerate(["normal", "sore"] * 3):
        ...         pathlib.Path(folder, label).mkdir(exist_ok=True)
        ...         Image.fromarray(draw_throat(label == "sore", seed)).save(f"{folder}/{label}/{seed}.jpg")
        ...     pathlib.Path(folder, "sore", "empty.jpg").touch()
        ...     [result.code for result in ThroatClassifier(copies=1).fit_data(folder)]
        ['unreadable']
        """
        self._forget()
        data_set = self.read(data, label, self.workers)
        labels = [data_set.labels[row] for row in data_set.usable]
        for name in ordered_classes(data_set.labels, self.positive):
            if name not in labels:
                cause = data_set.refusals[data_set.labels.index(name)].problem
                raise ValueError(f"no image of class {name!r} can be used: {cause}")
        with limited_to(pool.thread_count(self.workers)):
            groups = data_set.groups_for_one_fit()
        self.fit(data_set.to_fit(data_set.usable), labels, groups)
        self.problems_ = [*data_set.refusals.values(), *self.problems_]
        return self.problems_

    def predict(self, X: Iterable[Case] | Cohort) -> NDArray[Any]:
        """Give each case's label. Images skip the model's checks: where no subject is found, all of one is judged.

        Parameters
        ----------
        X : iterable
            Cases, as in `fit`.

        Returns
        -------
        numpy.ndarray
            One of `classes_` for each case.

        Raises
        ------
        NotFittedError
            Before a fit, or after one that failed.
        ImageError, Unusable
            If an image cannot be measured, or a patient cannot be judged. ``model_.screen`` reports such cases instead.

        Examples
        --------
        >>> from pfdp.cli.synthetic import draw_throat
        >>> from pfdp.recipes import ThroatClassifier
        >>> photos = [draw_throat(inflamed=seed % 2 == 1, seed=seed) for seed in range(8)]
        >>> fitted = ThroatClassifier(copies=1).fit(photos, ["normal", "sore"] * 4, groups=range(8))
        >>> fitted.predict([draw_throat(inflamed=True, seed=99)]).tolist()
        ['sore']
        """
        names = self._class_names()
        return self.classes_[[names.index(str(result.label)) for result in self._judge(self._cases(X))]]

    def predict_proba(self, X: Iterable[Case] | Cohort) -> NDArray[np.float64]:
        """Give each case's probabilities.

        Parameters
        ----------
        X : iterable
            Cases, as in `fit`.

        Returns
        -------
        numpy.ndarray
            (cases, classes), in the order of `classes_`.

        Raises
        ------
        NotFittedError, ImageError, Unusable
            As in `predict`.

        Examples
        --------
        >>> from pfdp.cli.synthetic import draw_throat
        >>> from pfdp.recipes import ThroatClassifier
        >>> photos = [draw_throat(inflamed=seed % 2 == 1, seed=seed) for seed in range(8)]
        >>> fitted = ThroatClassifier(copies=1).fit(photos, ["normal", "sore"] * 4, groups=range(8))
        >>> fitted.predict_proba(photos[:3]).argmax(axis=1).tolist()
        [0, 1, 0]
        """
        names = self._class_names()
        return np.array([[result.probabilities[name] for name in names] for result in self._judge(self._cases(X))])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model, for `pfdp.load_model` and `pfdp screen --model`.

        Parameters
        ----------
        path : str or path
            The file to write.

        Raises
        ------
        NotFittedError
            Before a fit, or after one that failed.

        Examples
        --------
        >>> import pfdp, tempfile
        >>> from pfdp.cli.synthetic import draw_throat
        >>> from pfdp.recipes import ThroatClassifier
        >>> photos = [draw_throat(inflamed=seed % 2 == 1, seed=seed) for seed in range(8)]
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     ThroatClassifier(copies=1).fit(photos, ["normal", "sore"] * 4, range(8)).save(f"{folder}/mine.json")
        ...     pfdp.load_model(f"{folder}/mine.json")
        <pfdp.Model for normal, sore>
        """
        check_is_fitted(self)
        self.model_.save(path)

    # A kind of recipe fills in the next five.

    def read(self, data: Data, label: str, workers: int | None) -> DataSet:
        """The data as this recipe fits on it."""
        raise NotImplementedError

    def _cases(self, X: Any) -> Any:
        """What the user gave, checked, as the other steps take it. It has a length."""
        raise NotImplementedError

    def _check_options(self) -> None:
        """Raises before the long work."""

    def _fit_model(
        self, cases: Any, truth: Array, classes: tuple[str, ...], groups: Array | None, threads: int
    ) -> tuple[M, list[Result]]:
        """The model, with "fitted on" in its `about`, and the cases left out.

        `truth` holds each case's place in `classes`.
        """
        raise NotImplementedError

    def _judge(self, cases: Any) -> Sequence[Result]:
        """A verdict for every case, or an error."""
        raise NotImplementedError

    def _has_operating_point(self) -> bool:
        return self.sensitivity is not None

    def _ordered_classes(self, labels: Array) -> tuple[str, ...]:
        """From the distinct labels in sorted order."""
        names = [str(label) for label in labels]
        if len({key(name) for name in names}) < len(names):
            raise ValueError(f"some labels differ only in case or spacing: {names}")
        positive = next((label for label in labels if label == self.positive), self.positive)
        is_unclear = positive is None and len(names) == 2 and sum(key(name) in NEGATIVE for name in names) != 1
        # An operating point on the wrong one of two words would do harm, so those must be told apart by the user.
        if is_unclear and (labels.dtype.kind in "biuf" or not self._has_operating_point()):
            positive = names[1]  # as everywhere in scikit-learn
        return ordered_classes(names, positive)

    def _class_names(self) -> list[str]:
        check_is_fitted(self)
        return [str(label) for label in self.classes_]

    def _forget(self) -> None:
        """So that a fit that fails does not leave an earlier one's model to answer."""
        for name in ("model_", "classes_", "problems_"):
            if hasattr(self, name):
                delattr(self, name)


def _check_labels(cases: int, labels: Array, groups: Array | None) -> None:
    for given in [labels] if groups is None else [labels, groups]:
        if given.shape[:1] != (cases,):
            raise ValueError(f"there are {cases} cases, so there must be as many labels and groups")
        if any(value is None or key(str(value)) in ("nan", "<na>") for value in given):
            raise ValueError("a label or a group is missing")
    check_classification_targets(labels)
