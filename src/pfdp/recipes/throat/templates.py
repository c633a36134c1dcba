"""Learns a few templates and their decision from labelled photos."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.counts import MatchCounts, Probe
from pfdp.io.images.photo import Photo
from pfdp.learn.augment import rephotographed
from pfdp.learn.metrics import threshold_for
from pfdp.learn.training import Training
from pfdp.models.image.decisions import COUNT_OFFSET, CoreDecision, Linear, Rules
from pfdp.recipes.throat.candidates import Candidate
from pfdp.recipes.throat.weighing import Score, Vote, bytes_to_fit, fit_score, fit_vote
from pfdp.runtime import pool

type DecisionName = Literal["score", "rules", "any"]
#: From counts (candidates, photos, copies) and the photos' classes to a decision on a few candidates.
type Learner = Callable[[Array, Array], Score | Vote]
MAX_TEMPLATES = 32
_USUAL_TEMPLATES = {"score": MAX_TEMPLATES, "rules": 21, "any": 4}
#: Each search holds its own copy of the counts, so only as many run at once as fit in this many bytes.
_MEMORY_FOR_SEARCHES = 800_000_000
#: The bias enters Platt's scaling as a column of this size, so that few photos move it little.
_BIAS_COLUMN = 0.3
#: The slope is never negative, even where the photos hold no signal.
_LEAST_SLOPE = 0.05


class Learned(NamedTuple):
    #: The candidates that were kept.
    chosen: Array
    decision: CoreDecision
    threshold: float
    #: Each photo's, out of fold.
    scores: Array


def count_candidates(probes: Sequence[Probe], photos: Sequence[Photo], copies: int, seed: int, threads: int) -> Array:
    """uint16 (candidates, photos, copies). The first copy is the photo itself, and the second its mirror."""
    counter = MatchCounts(_numbered(probes), photos[0].pixels.shape[:2], space="local-contrast")

    def count(index: int) -> Array:
        image = photos[index].pixels
        random = np.random.default_rng([seed, index])
        versions = [image, image[:, ::-1]][:copies]
        versions += [rephotographed(image, random, flip=bool(copy % 2)) for copy in range(2, copies)]
        return counter.count(versions, workers=1).T.astype(np.uint16)

    return np.stack(list(pool.stream(count, range(len(photos)), threads)), axis=1)


def learner(decision: DecisionName, templates: int | None, at_least: int | None, emphasis: Array) -> Learner:
    arguments.choice(decision, "decision", list(_USUAL_TEMPLATES))
    count = _USUAL_TEMPLATES[decision] if templates is None else templates
    count = arguments.whole(count, "templates", 1, MAX_TEMPLATES)
    if at_least is not None and decision != "rules":
        raise ValueError("at_least goes with the decision 'rules'")
    if decision == "score":
        return partial(fit_score, templates=count, emphasis=emphasis)
    if at_least is None:
        at_least = 1 if decision == "any" else count // 2 + 1
    return partial(fit_vote, templates=count, at_least=arguments.whole(at_least, "at_least", 1, count))


def learn_decision(learn: Learner, counts: Array, training: Training, sensitivity: float | None) -> Learned:
    """The score's scale and the operating point come from photos that were left out of the search."""
    truth = training.truth

    def learn_on(rows: Array) -> Score | Vote:
        return learn(counts.take(rows, axis=1), truth[rows])

    parts = [np.arange(len(truth)), *(train for train, _ in training.folds)]
    at_once = max(_MEMORY_FOR_SEARCHES // bytes_to_fit(counts), 1)
    final, *of_folds = pool.stream(learn_on, parts, min(training.threads, at_once))
    margins = final.margin(counts[..., 0])
    for fitted, (_, test) in zip(of_folds, training.folds, strict=True):
        margins[test] = fitted.margin(counts[:, test, 0])
    if isinstance(final, Vote):
        return _as_rules(final, margins, truth, sensitivity)
    return _as_weights(final, margins, truth, sensitivity)


def _as_rules(vote: Vote, margins: Array, truth: Array, sensitivity: float | None) -> Learned:
    cut = 0.0 if sensitivity is None else threshold_for(truth, margins, sensitivity=sensitivity)
    minimum = np.maximum(np.ceil(vote.minimum * np.exp(cut) - 0.5), 1).astype(int)
    return Learned(vote.chosen, Rules(minimum.tolist(), vote.at_least), 0.5, (margins >= cut).astype(float))


def _as_weights(score: Score, margins: Array, truth: Array, sensitivity: float | None) -> Learned:
    """The numbers are rounded, so that the model's file is short and easy to read."""
    slope, bias = _calibration(margins, truth)
    log_odds = slope * margins + bias
    cut = 0.0 if sensitivity is None else threshold_for(truth, log_odds, sensitivity=sensitivity)
    neutral_counts = np.exp(score.centre) - COUNT_OFFSET
    decision = Linear([(slope * score.weights).round(4)], neutral_counts.round(2), [round(bias, 4)], log_counts=True)
    return Learned(score.chosen, decision, float(f"{expit(cut):.4g}"), expit(log_odds))


def _calibration(margins: Array, truth: Array) -> tuple[float, float]:
    """The slope and bias of Platt's scaling, for equally common classes."""
    spread = margins.std() or 1
    columns = np.column_stack([margins / spread, np.full(len(truth), _BIAS_COLUMN)])
    slope, bias = LogisticRegression(fit_intercept=False, class_weight="balanced").fit(columns, truth).coef_[0]
    return max(slope, _LEAST_SLOPE) / spread, _BIAS_COLUMN * bias


def finished(chosen: Sequence[Candidate], are_signs: Sequence[bool], negative_counts: Array) -> list[Probe]:
    """Numbered, each with its finding and its usual count. `negative_counts` is (chosen, negative photos)."""
    probes = []
    for candidate, is_sign, counts in zip(chosen, are_signs, negative_counts, strict=True):
        finding = candidate.probe.finding if is_sign else candidate.normal_look
        probes.append(replace(candidate.probe, finding=finding, usual=float(np.median(counts))))
    return _numbered(probes)


def _numbered(probes: Sequence[Probe]) -> list[Probe]:
    return [replace(probe, name=f"T{place} {probe.name}") for place, probe in enumerate(probes, 1)]
