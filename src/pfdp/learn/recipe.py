"""What all recipes share: a scikit-learn classifier whose fitted state is a pfdp model."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.io.tables.cohort import Cohort
from pfdp.io.tables.labels import ordered_classes
from pfdp.io.tables.options import DataOptions
from pfdp.io.tables.table import key
from pfdp.learn.base_data_set import DataSet
from pfdp.learn.data_sets import Data, check_data_options
from pfdp.learn.folds import USUAL_FOLDS, Judge
from pfdp.learn.grouping import conflict_in_words
from pfdp.learn.positive_class import classes_in_order, refuse_unclear_codes
from pfdp.learn.threads import limited_to
from pfdp.learn.validation import validated
from pfdp.learn.verdicts import truth_of
from pfdp.models.base import Case, ScreeningModel
from pfdp.models.refusals import Refusals
from pfdp.models.result import Result
from pfdp.runtime import pool

#: The libraries that are given a seed take 32 bits.
_LARGEST_SEED = 2**31


class Recipe[M: ScreeningModel[Result]](ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The base of every classifier in `pfdp.recipes`: a scikit-learn classifier whose fitted state is a pfdp model.

    Attributes
    ----------
    model_ : ScreeningModel
        After a fit, the model that screens, with its checks, and that `save` writes.
    classes_ : numpy.ndarray
        After a fit, the labels in sorted order, which is that of the columns of `predict_proba`.
    problems_ : list of Result
        After a fit, the cases that it had to leave out.
    notes_ : list of str
        After a fit, what else it noticed, such as copies whose labels conflict. They may name files, so the model
        does not hold them. It does hold its ``cautions``.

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
    notes_: list[str]
    #: scikit-learn's tools fit clones, and some of them recode the labels first.
    _is_clone = False

    def __sklearn_clone__(self) -> Self:
        copy: Self = super().__sklearn_clone__()
        copy._is_clone = True
        return copy

    def fit(self, X: Iterable[Case] | Cohort, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Fit on cases that are at hand. Those that show no subject are left out, and listed in `problems_`.

        Parameters
        ----------
        X : iterable
            Images: paths, bytes or uint8 arrays. For the influenza recipe, `Patient` objects or a `Cohort`.
        y : array_like
            A label for each case. Only a `Cohort`, which holds its labels, goes without.
        groups : array_like, optional
            The patient of each case, whose cases share an inner fold. So do near-copies, with or without groups.

        Returns
        -------
        self

        Raises
        ------
        ValueError
            If an option is wrong, or the labels or groups are missing or unclear, or the groups are too few to set
            an operating point. The recipe is then not fitted.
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
        self._check_settings()

        sorted_labels = np.unique(labels)
        if self._is_clone:
            refuse_unclear_codes(sorted_labels, self.positive, is_one_sided=self._is_one_sided())
        # An operating point on the wrong one of two words would do harm, so those must be told apart by the user.
        classes = classes_in_order(sorted_labels, self.positive, may_choose=not self._has_operating_point())
        threads = pool.thread_count(self.workers)
        with limited_to(threads):
            data_set = self._data_set(cases, [str(label) for label in labels], patients, threads)
            self._fit_whole(data_set, truth_of(data_set.labels, classes), classes, threads)
        self.classes_ = sorted_labels
        return self

    def fit_data(
        self, data: str | os.PathLike[str], label: str = "label", **options: Unpack[DataOptions]
    ) -> list[Result]:
        """Fit on a folder of classes or a table, as `pfdp fit` does.

        Near-copies stay together in the inner folds, whatever groups the table gives them. With `site`, a further
        fit is made without each site, and is tested there. A test split that is kept is tested, and not fitted on.

        Parameters
        ----------
        data : str or path
            A folder with a subfolder for each class, or a table.
        label : str, default "label"
            The table's column of labels.
        options : keywords, optional
            `group`, `site`, `path`, `images`, `encoding`, `relabel` and `splits`, as in `pfdp.read_labelled`.

        Returns
        -------
        list of Result
            The cases that had to be left out, each with its problem.

        Raises
        ------
        TableError
            If the table cannot be read, or is ambiguous.
        ValueError
            If a class has usable cases in fewer than two groups, so that nothing can be validated, or the positive
            class is unclear.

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
        self._check_settings()
        check_data_options(data, options)
        threads = pool.thread_count(self.workers)
        with limited_to(threads):
            data_set = self.read(data, label, self.workers, **options)
            classes = ordered_classes(data_set.labels, self.positive)
            truth = truth_of(data_set.labels, classes)
            data_set.require_every_class(truth, classes)
            if not self.paper:  # a method as published measures nothing, and may need no folds
                data_set.folds(truth, classes, USUAL_FOLDS, self.seed)
            self._fit_whole(data_set, truth, classes, threads)
        self.classes_ = np.unique(classes)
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

    def _check_settings(self) -> None:
        arguments.whole(self.seed, "seed", 0, _LARGEST_SEED)
        self._check_options()

    def _fit_whole(self, data_set: DataSet, truth: Array, classes: tuple[str, ...], threads: int) -> None:
        """The fit that is kept, with all that can be said of its figures."""
        model, problems = self._fit_rows(data_set, data_set.training_rows, truth, classes, threads)
        judge = self._judge_of_unseen(data_set, truth, classes, threads)
        title = f"{self.name}, as published" if self.paper else self.name
        about = {"recipe": title, **model.about, **validated(model, judge, data_set, truth, self.seed, threads)}
        self.model_ = replace(model, about=about)
        self.problems_ = [*data_set.refusals.values(), *problems]
        self.notes_ = [
            *data_set.notes(),
            *map(conflict_in_words, data_set.conflicts()),
            *Refusals(self.problems_).remarks(len(truth)),
        ]

    def _fit_rows(
        self, data_set: DataSet, rows: Array, truth: Array, classes: tuple[str, ...], threads: int
    ) -> tuple[M, list[Result]]:
        cases = self._cases(data_set.to_fit(rows))
        model, problems = self._fit_model(cases, truth[rows], classes, data_set.groups[rows], threads)
        if self._has_operating_point() and "measured" not in model.about:
            raise ValueError(
                "an operating point is set on cases that a fit has not seen, and a class has too few groups to leave "
                "any out; add patients, or fit without --sensitivity"
            )
        return model, problems

    def _judge_of_unseen(
        self, data_set: DataSet, truth: Array, classes: tuple[str, ...], threads: int
    ) -> Judge[Result]:
        """It fits this recipe on some rows, and screens others with the model."""
        recipe: Self = clone(self).set_params(workers=threads)
        if recipe.fits_networks:
            recipe.set_params(checkpoints=None)  # those belong to the fit that is kept

        def judge(train: Array, test: Array) -> list[Result]:
            model, _ = recipe._fit_rows(data_set, train, truth, classes, threads)
            return model.screen(data_set.to_screen(test), workers=threads)

        return judge

    # A kind of recipe fills in the next six.

    def read(self, data: Data, label: str, workers: int | None, **options: Unpack[DataOptions]) -> DataSet:
        """The data as this recipe fits on it."""
        raise NotImplementedError

    def _data_set(self, cases: Any, labels: list[str], groups: Array | None, threads: int) -> DataSet:
        """The same for cases that are at hand. It raises for one that cannot be read."""
        raise NotImplementedError

    def _cases(self, X: Any) -> Any:
        """What the user gave, checked, as the other steps take it. It has a length."""
        raise NotImplementedError

    def _check_options(self) -> None:
        """Raises before the long work."""

    def _fit_model(
        self, cases: Any, truth: Array, classes: tuple[str, ...], groups: Array, threads: int
    ) -> tuple[M, list[Result]]:
        """The model, with "fitted on" in its `about`, and the cases left out.

        `truth` holds each case's place in `classes`. Near-copies are already joined in `groups`.
        """
        raise NotImplementedError

    def _judge(self, cases: Any) -> Sequence[Result]:
        """A verdict for every case, or an error."""
        raise NotImplementedError

    def _has_operating_point(self) -> bool:
        return self.sensitivity is not None

    def _is_one_sided(self) -> bool:
        """Whether the answers depend on which of two classes is the positive one."""
        return self._has_operating_point()

    def _class_names(self) -> list[str]:
        check_is_fitted(self)
        return [str(label) for label in self.classes_]

    def _forget(self) -> None:
        """So that a fit that fails does not leave an earlier one's model to answer."""
        for name in ("model_", "classes_", "problems_", "notes_"):
            if hasattr(self, name):
                delattr(self, name)


def _check_labels(cases: int, labels: Array, groups: Array | None) -> None:
    for given in [labels] if groups is None else [labels, groups]:
        if given.shape[:1] != (cases,):
            raise ValueError(f"there are {cases} cases, so there must be as many labels and groups")
        if any(value is None or key(str(value)) in ("nan", "<na>") for value in given):
            raise ValueError("a label or a group is missing")
    check_classification_targets(labels)
