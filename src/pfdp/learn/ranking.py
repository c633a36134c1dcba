"""Scores that rank features, higher first. Each takes values (cases, features) and their classes."""

import warnings

import numpy as np
from scipy.stats import entropy, rankdata
from sklearn.feature_selection import chi2, f_classif, mutual_info_classif
from sklearn.preprocessing import minmax_scale

from pfdp.array_types import Array


def by_entropy(values: Array) -> Array:
    """Of each feature's histogram over the cases, in 16 bins."""
    bins = np.minimum(minmax_scale(values) * 16, 15).astype(int)
    return np.asarray(entropy([(bins == one).sum(axis=0) for one in range(16)]))


def by_three_tests(values: Array, truth: Array) -> Array:
    """The mean rank by F-score, mutual information and chi-squared."""
    with warnings.catch_warnings(action="ignore"):  # a constant feature scores NaN, and ranks last
        scores = [f_classif(values, truth)[0], chi2(minmax_scale(values).clip(0), truth)[0]]
    scores.append(mutual_info_classif(values, truth, random_state=0))
    return np.asarray(rankdata(np.nan_to_num(scores), axis=1).mean(axis=0))
