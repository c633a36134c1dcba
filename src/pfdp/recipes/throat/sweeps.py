"""The PFDP paper's Tables 4 to 6: its rule with other windows, regions and templates."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from pfdp.io.images.photo import Photo
from pfdp.io.tables.labelled import Labelled
from pfdp.learn import metrics
from pfdp.learn.recipe import attempts
from pfdp.learn.verdicts import truth_of
from pfdp.recipes.throat.rule import paper_rule


def sweeps(patches: str | os.PathLike[str], data: Labelled, classes: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Figures for each variant on all readable photos. Nothing is fitted, so there are no folds."""
    rule = paper_rule(patches)
    names, read = rule.counted, attempts(rule.prepare, data.images, None)
    photos = [one for one in read if isinstance(one, Photo)]
    truth = truth_of(data.labels, classes)[[isinstance(one, Photo) for one in read]]
    subsets = [*([name] for name in names), names[:2], names[2:4], names[2:5], names]
    variants: dict[str, dict[str, Any]] = {
        **{f"window {side}": {"window": side} for side in range(2, 11, 2)},
        **{f"region from {at}": {"roi": (at, at, at + 140, at + 140)} for at in range(20, 61, 10)},
        **{f"templates {', '.join(subset)}": {"chosen": subset} for subset in subsets if subset},
    }
    found = {}
    for title, options in variants.items():
        flagged = np.array([result.score for result in paper_rule(patches, **options).screen(photos)], int)
        figures = metrics.measure(truth, flagged, np.eye(2)[flagged])
        found[title] = {name: metrics.number(figures[name][0]) for name in metrics.NAMES[:4]}
    return found
