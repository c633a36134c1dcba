"""The PFDP paper's Tables 4 to 6: its rule with other windows, regions and templates."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from pfdp.io.images.photo import Photo
from pfdp.io.tables.labelled import Labelled
from pfdp.learn import metrics
from pfdp.learn.inputs import attempts
from pfdp.learn.verdicts import truth_of
from pfdp.recipes.throat.rule import paper_rule

_FIGURES = ("accuracy", "balanced_accuracy", "sensitivity", "specificity")


def sweeps(patches: str | os.PathLike[str], data: Labelled, classes: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Figures for each variant on all readable photos. Nothing is fitted, so there are no folds."""
    rule = paper_rule(patches)
    read = attempts(rule.prepare, data.images, None)
    photos = [outcome for outcome in read if isinstance(outcome, Photo)]
    truth = truth_of(data.labels, classes)[[isinstance(outcome, Photo) for outcome in read]]
    found = {}
    for title, options in _variants(rule.counted).items():
        flagged = np.array([result.score for result in paper_rule(patches, **options).screen(photos)], int)
        figures = metrics.measure(truth, flagged, np.eye(2)[flagged])
        found[title] = {name: metrics.number(figures[name][0]) for name in _FIGURES}
    return found


def _variants(names: list[str]) -> dict[str, dict[str, Any]]:
    """The options of `paper_rule` for each row of the paper's tables."""
    variants: dict[str, dict[str, Any]] = {}
    for side in (2, 4, 6, 8, 10):
        variants[f"window {side}"] = {"window": side}
    for start in (20, 30, 40, 50, 60):
        variants[f"region from {start}"] = {"roi": (start, start, start + 140, start + 140)}
    alone = [[name] for name in names]
    for subset in [*alone, names[:2], names[2:4], names[2:5], names]:
        if subset:
            variants[f"templates {', '.join(subset)}"] = {"chosen": subset}
    return variants
