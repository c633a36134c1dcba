import numpy as np
import pytest

from pfdp.io.tables.extremes import lie_apart, plausible_range

MEASUREMENTS = {
    "temperature": lambda random, count: random.normal(37.6, 0.9, count).round(1),
    "age": lambda random, count: random.integers(0, 95, count),
    "days of illness": lambda random, count: random.geometric(0.25, count),
    "CRP": lambda random, count: random.lognormal(2.5, 1.3, count).round(1),
    "white cells": lambda random, count: random.lognormal(8.9, 0.35, count).round(-2),
    "saturation": lambda random, count: 100 - random.geometric(0.3, count),
    "base excess": lambda random, count: random.normal(0, 4, count).round(),
    "troponin": lambda random, count: np.where(
        random.random(count) < 0.15, random.lognormal(7, 1.5, count), random.integers(3, 15, count)
    ),
}


@pytest.mark.parametrize("name", MEASUREMENTS)
def test_real_measurements_are_hardly_ever_refused(name):
    random = np.random.default_rng(0)
    refused = []
    for _ in range(20):
        known, new = (MEASUREMENTS[name](random, 200).astype(float) for _ in range(2))
        low, high = plausible_range(known)
        refused += [*lie_apart(known), *((new < low) | (new > high))]
    assert np.mean(refused) < 0.005


@pytest.mark.parametrize(
    ("name", "wrong"),
    [("temperature", 98.6), ("temperature", 385), ("temperature", 3.8), ("temperature", 0), ("age", 1987),
     ("saturation", 0.97)],
)  # fmt: skip
def test_slips_and_other_units(name, wrong):
    known = MEASUREMENTS[name](np.random.default_rng(0), 60).astype(float)
    low, high = plausible_range(known)
    assert not low <= wrong <= high
    assert np.flatnonzero(lie_apart(np.append(known, [wrong] * 2))).tolist() == [60, 61]


def test_a_count_in_thousands_is_out_of_range():
    assert plausible_range(np.arange(4000.0, 16000, 100))[0] > 16
