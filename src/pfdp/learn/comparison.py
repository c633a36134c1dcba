"""Compares two scores on the same patients."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.stats import norm, rankdata

from pfdp.array_types import Array
from pfdp.learn.metrics import number

_Z = norm.ppf(0.975)


def _placements(truth: Array, scores: Array) -> tuple[Array, Array]:
    """For each positive, the share of negatives below it; for each negative, the share of positives above it."""
    ranks, ill, well = rankdata(scores), truth == 1, truth == 0
    return (ranks[ill] - rankdata(scores[ill])) / well.sum(), 1 - (ranks[well] - rankdata(scores[well])) / ill.sum()


def _error(ill: Array, well: Array) -> float:
    """The standard error of a sum or difference of the two sides' means."""
    return float(np.sqrt(sum(side.var(ddof=1) / len(side) if len(side) > 1 else np.nan for side in (ill, well))))


def delong(truth: Array, old: Array, new: Array) -> tuple[float, float]:
    """The gain in AUROC from `old` to `new`, and its two-sided p-value (DeLong et al. 1988)."""
    ill, well = (b - a for a, b in zip(_placements(truth, old), _placements(truth, new), strict=True))
    gain, error = float(ill.mean()), _error(ill, well)
    return gain, float(2 * norm.sf(abs(gain) / error)) if error else float(gain == 0)


def improvement(truth: Array, changes: Array) -> tuple[float, list[float]]:
    """The mean change among positives less that among negatives, with a 95% interval.

    Of the changes in probability this is the integrated discrimination improvement, and of their signs
    the continuous net reclassification improvement.
    """
    ill, well = changes[truth == 1], changes[truth == 0]
    value, margin = float(ill.mean() - well.mean()), _Z * _error(ill, well)
    return value, [value - margin, value + margin]


def compare(truth: Array, ensemble: Array, components: Mapping[str, Array]) -> dict[str, dict[str, Any]]:
    """Each score's AUROC, and what the ensemble gains over each component."""
    found: dict[str, dict[str, Any]] = {}
    for name, scores in {"ensemble": ensemble, **components}.items() if len(set(truth)) == 2 else ():
        sides = _placements(truth, scores)
        ends = np.clip(sides[0].mean() + _Z * _error(*sides) * np.array([-1, 1]), 0, 1)
        found[name] = {"auroc": number(sides[0].mean()), "auroc_interval": [*map(number, ends)]}
        if name in components:
            found[name]["delong_p"] = number(delong(truth, scores, ensemble)[1])
            for title, changes in {"nri": np.sign(ensemble - scores), "idi": ensemble - scores}.items():
                value, interval = improvement(truth, changes)
                found[name] |= {title: number(value), f"{title}_interval": [*map(number, interval)]}
    return found
