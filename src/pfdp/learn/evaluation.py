"""Cross-validates a recipe over groups, or tests a model as it is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.io.tables.labels import ordered_classes
from pfdp.learn.baselines import baselines
from pfdp.learn.data_sets import Data, DataSet, read_for_model
from pfdp.learn.folds import Progress, out_of_fold, required_folds
from pfdp.learn.recipe import Recipe
from pfdp.learn.threads import limited_to
from pfdp.learn.verdicts import Evaluation, truth_of
from pfdp.models.base import ScreeningModel
from pfdp.models.result import Result
from pfdp.runtime import pool

_MOST_REPEATS = 1000


def evaluate(
    subject: Recipe[Any] | ScreeningModel[Result],
    data: Data,
    *,
    label: str = "label",
    folds: int = 5,
    repeats: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = iter,
) -> Evaluation:
    """Measure how well a recipe or a model does on labelled data.

    A recipe is fitted anew in each fold of each shuffle, and screens the cases left out. Near-copies always share a
    fold, as do the images of a group. A model is tested as it is.

    Parameters
    ----------
    subject : Recipe or ScreeningModel
        A classifier from `pfdp.recipes`, fitted or not, or a model.
    data : str, path, Labelled or Cohort
        A folder of classes or a table, or what was read from one.
    label : str, default "label"
        The table's column of labels.
    folds : int, default 5
        Fewer are used where a class has fewer groups.
    repeats : int, optional
        Shuffles of the folds. By default 3, or 1 where networks are fitted.
    seed : int, default 0
        Decides the shuffles.
    workers : int, optional
        The most threads to use, in the fits too. By default, the recipe's own setting.
    progress : callable, optional
        Wraps the list of fits, as ``tqdm`` does.

    Returns
    -------
    Evaluation
        Every verdict, and their summary.

    Raises
    ------
    TypeError
        If the subject is neither a recipe nor a model, or the data is of the other kind.
    ValueError
        If no case can be used, a class has too few groups, or a label is not among a model's classes.
    TableError
        If the table cannot be read, or is ambiguous.

    Examples
    --------
    >>> import pfdp
    >>> from pfdp.cli.synthetic import draw_throat
    >>> photos = [draw_throat(inflamed=seed % 2 == 1, seed=seed) for seed in range(6)]
    >>> data = pfdp.Labelled(photos, ["normal", "pharyngitis"] * 3)
    >>> pfdp.learn.evaluate(pfdp.load_model("throat"), data).summary["confusion"]
    [[3, 0], [0, 3]]
    """
    folds = arguments.whole(folds, "folds", 2)
    if repeats is not None:
        repeats = arguments.whole(repeats, "repeats", 1, _MOST_REPEATS)
    if isinstance(subject, ScreeningModel):
        data_set = read_for_model(subject, data, label, workers)
        classes = subject.classes
    elif isinstance(subject, Recipe):
        workers = subject.workers if workers is None else workers
        data_set = subject.read(data, label, workers)
        classes = ordered_classes(data_set.labels, subject.positive)
    else:
        raise TypeError(f"expected a recipe, such as ThroatClassifier(), or a model, not {subject!r}")
    truth = truth_of(data_set.labels, classes)
    if not len(data_set.usable):
        raise ValueError(f"no image can be used; the first has this problem: {data_set.refusals[0].problem}")

    with limited_to(pool.thread_count(workers)):
        if isinstance(subject, ScreeningModel):
            judged = [subject.screen(data_set.to_screen(data_set.usable), workers=workers)]
            method = "the model as it is"
        else:
            seeds = range(seed, seed + (repeats or data_set.usual_repeats))
            judged, method = _cross_validate(subject, data_set, truth, classes, folds, seeds, workers, progress)
        runs = [_with_refusals(results, data_set) for results in judged]
        notes = {**data_set.notes(truth, runs[0]), "baselines": _baselines(data_set, truth, folds, seed)}
        return Evaluation(
            method=method,
            classes=classes,
            truth=truth,
            groups=data_set.groups,
            runs=runs,
            images=data_set.pictures(),
            beside=notes,
        )


def _cross_validate(
    recipe: Recipe[Any],
    data_set: DataSet,
    truth: Array,
    classes: tuple[str, ...],
    folds: int,
    seeds: Sequence[int],
    workers: int | None,
    progress: Progress,
) -> tuple[list[list[Result]], str]:
    """For each shuffle, the results of the usable rows; and the method in words."""
    usable, groups = data_set.usable, data_set.groups
    labels = np.array(classes)[truth]
    positive = classes[1] if len(classes) == 2 else recipe.positive

    def judge(train: Array, test: Array) -> list[Result]:
        rows = usable[train]
        fresh = clone(recipe).set_params(positive=positive, workers=workers)
        model: ScreeningModel[Result] = fresh.fit(data_set.to_fit(rows), labels[rows], groups[rows]).model_
        return model.screen(data_set.to_screen(usable[test]), workers=workers)

    shuffles = [required_folds(truth[usable], groups[usable], folds, seed, classes) for seed in seeds]
    return out_of_fold(judge, shuffles, progress)


def _with_refusals(results: Sequence[Result], data_set: DataSet) -> list[Result]:
    """A result for every row, from those of the usable rows."""
    by_row = dict(zip(data_set.usable.tolist(), results, strict=True)) | data_set.refusals
    return [by_row[row] for row in range(len(by_row))]


def _baselines(data_set: DataSet, truth: Array, folds: int, seed: int) -> dict[str, dict[str, float | None]]:
    photos = data_set.photos()
    rows = list(photos) or data_set.usable
    return baselines(list(photos.values()), truth[rows], data_set.groups[rows], folds, seed)
