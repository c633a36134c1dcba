"""Cross-validates a recipe or a pipeline over groups, or tests a model as it is."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
from sklearn.base import BaseEstimator, is_classifier

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.io.tables.options import DataOptions
from pfdp.learn import metrics
from pfdp.learn.base_data_set import DataSet
from pfdp.learn.baselines import baselines, majority, shortcut_cautions
from pfdp.learn.data_sets import Data, as_labelled, check_data_options, read_for_model
from pfdp.learn.folds import USUAL_FOLDS, Folds, Judge, Progress, group_folds, in_rows, out_of_fold, size_cautions
from pfdp.learn.pipelines import pipeline_judge, read_for_pipeline
from pfdp.learn.positive_class import classes_in_order
from pfdp.learn.recipe import Recipe
from pfdp.learn.sites import at_each_site, site_cautions, with_each_left_out
from pfdp.learn.threads import limited_to
from pfdp.learn.verdicts import Evaluation, probabilities_of, truth_of
from pfdp.models.base import ScreeningModel
from pfdp.models.refusals import Refusals
from pfdp.models.result import Result
from pfdp.runtime import pool

_MOST_REPEATS = 1000


class _Trial(NamedTuple):
    """A data set, and what gives the verdicts on it."""

    data_set: DataSet
    classes: tuple[str, ...]
    #: Each row's place in `classes`.
    truth: Array
    #: None for a model, which is not fitted anew.
    judge: Judge[Result] | None

    @property
    def is_cross_validated(self) -> bool:
        return self.judge is not None and self.data_set.held_out is None


def evaluate(
    subject: Recipe[Any] | BaseEstimator | ScreeningModel[Result],
    data: Data,
    *,
    label: str = "label",
    folds: int = USUAL_FOLDS,
    repeats: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = iter,
    positive: object = None,
    **options: Unpack[DataOptions],
) -> Evaluation:
    """Measure how well a recipe, a scikit-learn pipeline or a model does on labelled data.

    A recipe or a pipeline is fitted anew in each fold of each shuffle, and judges the cases left out. Near-copies
    always share a fold, as do the images of a group. A model is tested as it is. Where the data keep a test split,
    there is one fit, and that split is the test. Where they name sites, each site is also left out in turn.

    Parameters
    ----------
    subject : Recipe, scikit-learn classifier or ScreeningModel
        A classifier from `pfdp.recipes`, fitted or not; any other classifier that takes a list of images, such as
        a pipeline of pfdp's transformers or a search over one; or a model.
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
    positive : optional
        For a pipeline, the one of two labels to detect. By default it is the one that is not "normal", "no", 0 or
        the like, and otherwise the later in order. A recipe and a model have their own.
    options : keywords, optional
        `group`, `site`, `path`, `images`, `encoding`, `relabel` and `splits`, as in `pfdp.read_labelled`.

    Returns
    -------
    Evaluation
        Every verdict, and their summary.

    Raises
    ------
    TypeError
        If the subject is none of these, or the data is of the other kind.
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
    check_data_options(data, options)
    if isinstance(subject, Recipe) and workers is None:
        workers = subject.workers
    threads = pool.thread_count(workers)

    with limited_to(threads):
        trial = _read(subject, data, label, positive, threads, options)
        data_set, rows = trial.data_set, trial.data_set.test_rows
        tested = data_set.usable_among(rows)
        if not len(tested):
            raise ValueError(f"no image can be used; the first has this problem: {data_set.refusals[rows[0]].problem}")
        shuffles = _shuffles(trial, folds, range(seed, seed + (repeats or data_set.usual_repeats)))
        if trial.judge:
            judged, method = out_of_fold(trial.judge, shuffles, progress)
            if data_set.held_out is not None:
                method = f"fitted on {len(data_set.training_rows)} other cases"
            cautions = size_cautions(trial.truth[data_set.usable], data_set.groups[data_set.usable], trial.classes)
        else:
            judged = [subject.screen(data_set.to_screen(tested), workers=threads)]
            method = "the model as it is"
            cautions = [f"From the model's fit: {caution}" for caution in subject.cautions]
        runs = [data_set.with_refusals(rows, results) for results in judged]
        return Evaluation(
            method=method if data_set.held_out is None else f"the kept test split, {method}",
            classes=trial.classes,
            truth=trial.truth[rows],
            groups=data_set.groups[rows],
            runs=runs,
            images=[data_set.picture_of(row) for row in rows],
            beside=_beside_the_figures(trial, runs, shuffles[0], cautions, progress),
            out_of_fold=trial.is_cross_validated,
        )


def _read(subject: Any, data: Data, label: str, positive: object, threads: int, options: DataOptions) -> _Trial:
    if positive is not None and isinstance(subject, ScreeningModel | Recipe):
        raise TypeError("positive= is for a pipeline; a recipe takes its own, and a model's is fixed")
    if isinstance(subject, ScreeningModel):
        data_set = read_for_model(subject, data, label, threads, **options)
        return _Trial(data_set, subject.classes, truth_of(data_set.labels, subject.classes), None)
    if isinstance(subject, Recipe):
        subject._check_settings()
        data_set = subject.read(data, label, threads, **options)
        classes = classes_in_order(np.unique(data_set.labels), subject.positive, may_choose=False)
        truth = truth_of(data_set.labels, classes)
        return _Trial(data_set, classes, truth, subject._judge_of_unseen(data_set, truth, classes, threads))
    if not (isinstance(subject, BaseEstimator) and is_classifier(subject)):
        raise TypeError(
            f"expected a recipe, such as ThroatClassifier(), a pipeline that ends in a classifier, or a model, "
            f"not {subject!r}"
        )
    labelled = as_labelled(data, label, **options)
    classes = classes_in_order(np.unique(labelled.labels), positive, may_choose=True)
    data_set = read_for_pipeline(labelled, threads)
    truth = truth_of(data_set.labels, classes)
    return _Trial(data_set, classes, truth, pipeline_judge(subject, data_set, truth, classes))


def _shuffles(trial: _Trial, count: int, seeds: Sequence[int]) -> list[Folds]:
    """The folds of each. A model needs none, but the baselines beside it are fitted, if the groups allow."""
    data_set, classes, truth, judge = trial
    rows = data_set.training_rows
    if judge:
        data_set.require_every_class(truth, classes)
    if data_set.held_out is not None:
        return [[(rows, data_set.usable_among(data_set.test_rows))]]
    if judge:
        return [data_set.folds(truth, classes, count, seed) for seed in seeds]
    return [in_rows(group_folds(truth[rows], data_set.groups[rows], count, seeds[0]), rows)]


def _beside_the_figures(
    trial: _Trial, runs: list[list[Result]], folds: Folds, cautions: list[str], progress: Progress
) -> dict[str, Any]:
    """The baselines, the sites and the cautions that they give rise to, and how the data were taken."""
    data_set, classes, truth, judge = trial
    rows = data_set.test_rows
    entries = {
        "grouping": data_set.grouping,
        "notes": [*data_set.notes(), *Refusals(runs[0]).remarks(len(rows))],
        "conflicts": data_set.conflicts(),
        **data_set.entries(truth, rows, runs[0]),
    }
    aurocs, balanced_accuracy = _first_figures(truth[rows], runs[0], classes)
    cautions = [*cautions, *entries.pop("cautions", [])]

    tested = data_set.usable_among(rows)
    entries["baselines"] = {}
    if len(set(truth[tested])) > 1:
        found = baselines(data_set, truth, len(classes), folds)
        shown = {"majority": majority(truth[tested], len(classes), data_set.groups[tested]), **found}
        entries["baselines"] = {name: baseline.figures() for name, baseline in shown.items()}
        by_class = {"model": aurocs} | {name: baseline.aurocs() for name, baseline in found.items()}
        entries["auroc_by_class"] = {name: list(map(metrics.number, areas)) for name, areas in by_class.items()}
        cautions += shortcut_cautions(found, aurocs, classes)

    if data_set.sites:
        entries["sites"] = at_each_site(data_set, truth, classes, runs, out_of_fold=trial.is_cross_validated)
        if judge:
            entries["sites_left_out"] = with_each_left_out(judge, data_set, truth, classes, progress)
            cautions += site_cautions(entries["sites_left_out"], balanced_accuracy)
    return {**entries, "cautions": cautions}


def _first_figures(truth: Array, results: Sequence[Result], classes: tuple[str, ...]) -> tuple[Array, float | None]:
    """Each class's AUROC, and the balanced accuracy, over the cases of one run that got a verdict."""
    truth = truth[[result.label is not None for result in results]]
    results = [result for result in results if result.label is not None]
    if not results:
        return np.full(len(classes), np.nan), None
    probabilities = probabilities_of(results, classes)
    chosen = truth_of([str(result.label) for result in results], classes)
    [balanced_accuracy] = metrics.measure(truth, chosen, probabilities)["balanced_accuracy"]
    return metrics.class_aurocs(truth, probabilities), balanced_accuracy
