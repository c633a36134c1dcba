"""Scores that rank features, higher first. Each takes values (cases, features)."""

import warnings

import numpy as np
from scipy.stats import entropy, rankdata
from sklearn.feature_selection import chi2, f_classif, mutual_info_classif
from sklearn.preprocessing import minmax_scale

from pfdp.array_types import Array

#: Few enough that the histogram of a few hundred cases is not mostly noise.
_BINS = 16


def by_entropy(values: Array) -> Array:
    """The entropy of each feature's histogram over the cases."""
    bins = np.minimum(minmax_scale(values) * _BINS, _BINS - 1).astype(int)
    histograms = [(bins == index).sum(axis=0) for index in range(_BINS)]
    return np.asarray(entropy(histograms))


def by_three_tests(values: Array, truth: Array) -> Array:
    """The mean rank by F-score, mutual information and chi-squared."""
    with warnings.catch_warnings(action="ignore"):  # a constant feature scores NaN, and ranks last
        f_scores, _ = f_classif(values, truth)
        chi_squared, _ = chi2(minmax_scale(values).clip(0), truth)  # it takes no negative value
    information = mutual_info_classif(values, truth, random_state=0)
    scores = np.nan_to_num([f_scores, chi_squared, information])
    return np.asarray(rankdata(scores, axis=1).mean(axis=0))
