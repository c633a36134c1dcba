"""What a fit finds out about its own figures, for its model's `about`."""

from typing import Any

import numpy as np

from pfdp.array_types import Array
from pfdp.learn.base_data_set import DataSet
from pfdp.learn.baselines import baselines, shortcut_cautions
from pfdp.learn.folds import USUAL_FOLDS, Judge, group_folds, in_rows, size_cautions
from pfdp.learn.sites import site_cautions, with_each_left_out
from pfdp.learn.verdicts import main_figures
from pfdp.models.base import ScreeningModel
from pfdp.models.result import Result


def validated(
    model: ScreeningModel[Result], judge: Judge[Result], data_set: DataSet, truth: Array, seed: int, threads: int
) -> dict[str, Any]:
    """Its groups, its figures on a kept test split and at new sites, and its cautions. `judge` makes further fits."""
    classes = model.classes
    about: dict[str, Any] = {"groups": data_set.grouping}
    if data_set.held_out is not None:
        test = data_set.test_rows
        screened = model.screen(data_set.to_screen(data_set.usable_among(test)), workers=threads)
        about["tested"] = main_figures(
            classes, truth[test], data_set.groups[test], [data_set.with_refusals(test, screened)]
        )
    left_out = with_each_left_out(judge, data_set, truth, classes)
    if left_out:
        about["sites left out"] = left_out

    rows = data_set.training_rows
    folds = in_rows(group_folds(truth[rows], data_set.groups[rows], USUAL_FOLDS, seed), rows)
    measured = model.about.get("measured", {})
    # A method as published measures nothing while it fits, so only a baseline that is nearly perfect is near it.
    aurocs = np.array(measured.get("auroc_by_class", np.ones(len(classes))), float)
    cautions = [
        *size_cautions(truth[rows], data_set.groups[rows], classes),
        *model.cautions,
        *shortcut_cautions(baselines(data_set, truth, len(classes), folds), aurocs, classes),
        *site_cautions(left_out, measured.get("balanced_accuracy")),
    ]
    if cautions:
        about["cautions"] = cautions
    return about
