"""Learns a few templates and their decision from labelled photos."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.counts import MatchCounts, Probe
from pfdp.learn.augment import rephotographed
from pfdp.learn.folds import Folds
from pfdp.learn.metrics import threshold_for
from pfdp.models.image.decisions import COUNT_OFFSET, Decision, Linear, Rules
from pfdp.recipes.throat.weighing import Score, Vote, fit_score, fit_vote
from pfdp.runtime import pool

DECISIONS = ("score", "rules", "any")
MAX_TEMPLATES = 32


def count_candidates(probes: Sequence[Probe], images: Sequence[Array], copies: int, seed: int, threads: int) -> Array:
    """uint16 (candidates, photos, copies). The first copy is the photo itself, and the second its mirror."""
    counter = MatchCounts(probes, images[0].shape[:2], space="local-contrast")

    def count(index: int) -> Array:
        image, random = images[index], np.random.default_rng([seed, index])
        more = [rephotographed(image, random, bool(copy % 2)) for copy in range(2, copies)]
        return counter.count([image, image[:, ::-1], *more][:copies], 1).T.astype(np.uint16)

    return np.stack(list(pool.stream(count, range(len(images)), threads)), axis=1)


def learner(
    decision: str, templates: int | None, at_least: int | None, emphasis: Array
) -> Callable[[Array, Array], Score | Vote]:
    default = (MAX_TEMPLATES, 21, 4)[arguments.choice(decision, "decision", DECISIONS)]
    count = arguments.whole(default if templates is None else templates, "templates", 1, MAX_TEMPLATES)
    if at_least is not None and decision != "rules":
        raise ValueError("at_least goes with the decision 'rules'")
    if decision == "score":
        return partial(fit_score, templates=count, emphasis=emphasis)
    needed = 1 if decision == "any" else count // 2 + 1 if at_least is None else at_least
    return partial(fit_vote, templates=count, at_least=arguments.whole(needed, "at_least", 1, count))


def learn_decision(
    learn: Callable[[Array, Array], Score | Vote],
    counts: Array,
    truth: Array,
    folds: Folds,
    sensitivity: float | None,
    threads: int,
) -> tuple[Array, Decision, float, Array]:
    """The chosen candidates, their decision, its threshold, and each photo's score.

    The score's scale and the operating point come from photos that were left out of the search.
    """
    everything = np.arange(len(truth))
    rows = [everything, *(train for train, _ in folds)]
    final, *partials = pool.stream(lambda part: learn(counts.take(part, axis=1), truth[part]), rows, min(threads, 3))
    margins = final.margin(counts[..., 0])
    for fitted, (_, test) in zip(partials, folds, strict=True):
        margins[test] = fitted.margin(counts[:, test, 0])
    slope, bias = (1.0, 0.0) if isinstance(final, Vote) else _calibration(margins, truth)
    margins = slope * margins + bias
    cut = 0.0 if sensitivity is None else threshold_for(truth, margins, sensitivity=sensitivity)
    if isinstance(final, Vote):
        minimum = np.maximum(np.ceil(final.minimum * np.exp(cut) - 0.5), 1).astype(int)
        return final.chosen, Rules(minimum.tolist(), final.at_least), 0.5, (margins >= cut).astype(float)
    usual = np.exp(final.centre) - COUNT_OFFSET
    decision = Linear([(slope * final.weights).round(4)], usual.round(2), [round(bias, 4)], log_counts=True)
    return final.chosen, decision, float(f"{expit(cut):.4g}"), expit(margins)


def _calibration(margins: Array, truth: Array) -> tuple[float, float]:
    """Platt's scaling for equally common classes. The bias is a small column, so that few photos move it little."""
    spread = margins.std() or 1
    columns = np.column_stack([margins / spread, np.full(len(truth), 0.3)])
    slope, bias = LogisticRegression(fit_intercept=False, class_weight="balanced").fit(columns, truth).coef_[0]
    return max(slope, 0.05) / spread, 0.3 * bias  # never negative, even where the photos hold no signal


def finished(probes: Sequence[Probe], negative_counts: Array) -> list[Probe]:
    """Numbered from T1, each with its usual count. `negative_counts` is (probes, photos of the negative class)."""
    return [
        replace(probe, name=f"T{place} {probe.name.partition(' ')[2]}", usual=float(np.median(counts)))
        for place, (probe, counts) in enumerate(zip(probes, negative_counts, strict=True), 1)
    ]
