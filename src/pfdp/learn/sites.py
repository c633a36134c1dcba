"""Figures for each clinic, camera or other source, and for each as a source that the fit has never seen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pfdp.array_types import Array
from pfdp.learn.base_data_set import DataSet
from pfdp.learn.folds import Judge, Progress
from pfdp.learn.verdicts import main_figures
from pfdp.models.result import Result

#: By site, what `main_figures` gives; or its "cases", and a "problem" that kept it from being tested.
type SiteFigures = dict[str, dict[str, Any]]
#: A smaller loss of balanced accuracy at a new site earns no caution, however sure it is.
_LEAST_LOSS = 0.1


def at_each_site(
    data_set: DataSet, truth: Array, classes: tuple[str, ...], runs: list[list[Result]], *, out_of_fold: bool
) -> SiteFigures:
    """Each run holds the results of the data set's test rows."""
    rows = data_set.test_rows
    found = {}
    for site, places in _places_by_site(data_set, rows).items():
        own_runs = [[run[place] for place in places] for run in runs]
        own = rows[places]
        found[site] = main_figures(classes, truth[own], data_set.groups[own], own_runs, out_of_fold=out_of_fold)
    return found


def with_each_left_out(
    judge: Judge[Result], data_set: DataSet, truth: Array, classes: tuple[str, ...], progress: Progress = iter
) -> SiteFigures:
    """A fit on the other sites judges each. A patient who was seen at two is left out with the site that is tested."""
    rows = data_set.test_rows
    found: SiteFigures = {}
    for site, places in progress(list(_places_by_site(data_set, rows).items())):
        test = rows[places]
        at_site = np.flatnonzero(np.array(data_set.sites) == site)
        train = data_set.apart_from(data_set.training_rows, at_site)
        try:
            if missing := set(range(len(classes))) - set(truth[train]):
                raise ValueError(f"no other site has a case of {classes[min(missing)]!r}")
            results = data_set.with_refusals(test, judge(train, data_set.usable_among(test)))
        except ValueError as error:  # the other sites are too little to fit on, which must not lose the other figures
            found[site] = {"cases": len(test), "problem": str(error)}
        else:
            found[site] = main_figures(classes, truth[test], data_set.groups[test], [results])
    return found


def _places_by_site(data_set: DataSet, rows: Array) -> dict[str, Array]:
    if data_set.sites is None:
        return {}
    sites = np.array(data_set.sites)[rows]
    return {site: np.flatnonzero(sites == site) for site in np.unique(sites).tolist()}


def site_cautions(left_out: Mapping[str, Mapping[str, Any]], balanced_accuracy: float | None) -> list[str]:
    """A sentence for each site at which a model that had not seen it did clearly worse than `balanced_accuracy`."""
    cautions = []
    for site, figures in left_out.items():
        if "problem" in figures:
            continue
        start = f"The figures will not carry over to other sites: fitted without {site!r}, the model"
        if 2 * figures["refused"] > figures["cases"]:
            cautions.append(f"{start} refused {figures['refused']} of the {figures['cases']} cases there.")
            continue
        there = figures["balanced_accuracy"]
        _, at_best = figures["intervals"]["balanced_accuracy"]
        if balanced_accuracy is not None and balanced_accuracy > max(at_best, there + _LEAST_LOSS):
            cautions.append(
                f"{start} had a balanced accuracy of {there:.2f} there, against {balanced_accuracy:.2f} with all sites."
            )
    return cautions
