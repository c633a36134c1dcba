import numpy as np
import pytest
from scipy.special import expit

from pfdp.learn.uncertainty import band_figures, uncertain_band


def scored(separation, seed):
    truth = np.arange(4000) % 2
    scores = expit(separation * (np.random.default_rng(seed).normal(separation * (truth - 0.5))))
    return truth, scores >= 0.5, scores


def band_of(truth, chosen, scores):
    return uncertain_band(truth, chosen, np.column_stack([1 - scores, scores]), 0.5)


def test_the_error_outside_the_band_holds_on_new_cases():
    band = band_of(*scored(2.4, 0))
    truth, chosen, scores = scored(2.4, 1)
    figures = band_figures(truth, chosen, np.array([band.holds(score) for score in scores]))
    assert (chosen != truth).mean() > 0.1
    assert figures["error_when_certain"] == pytest.approx(0.05, abs=0.012)
    assert 0.15 < figures["uncertain_share"] < 0.35


def test_a_perfect_model_keeps_a_band_and_a_weak_one_still_answers():
    band = band_of(np.array([0, 1]), np.array([0, 1]), np.array([0.45, 0.55]))
    assert (band.low, band.high) == (0.3775, 0.6225)
    truth, chosen, scores = scored(1, 0)
    band = band_of(truth, chosen, scores)
    assert np.mean([band.holds(score) for score in scores]) == pytest.approx(0.5, abs=0.01)


def test_among_several_classes_the_lowest_scores_are_uncertain():
    probabilities = np.array([[0.9, 0.05, 0.05], [0.05, 0.8, 0.15], [0.1, 0.2, 0.7], [0.6, 0.3, 0.1]])
    band = uncertain_band(np.array([0, 1, 2, 1]), probabilities.argmax(axis=1), probabilities, 0.5)
    assert (band.low, band.high) == (0, 0.7)
