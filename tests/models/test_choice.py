"""The core's choice of frames, against its plain definition."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pfdp.features.quality import MEASURES
from pfdp.models.choice import Choice, Rated, merit, pooled


def test_merit_is_what_saved_models_were_fitted_with():
    measures = dict.fromkeys(MEASURES, 0.0) | {"focus": 0.29, "contrast": 0.5, "brightness": 79, "white": 0.1}
    expected = math.log(0.3) + 0.5 * math.log(0.41) - 0.5 * (math.log(2) + 0.4 + 0.2)
    assert merit(measures | {"clipped": 0.2}) == pytest.approx(expected, abs=1e-12)


@given(st.lists(st.sampled_from([-2, -1.5, -1.3, -1.25, -1]), max_size=50), st.integers(1, 32))
def test_the_best_are_kept_and_of_equals_the_earliest(merits, most):
    choice = Choice(most)
    choice.consider(range(len(merits)), lambda shot: Rated(merits[shot.source], shot.source), 1)
    ranked = sorted(range(len(merits)), key=lambda number: -merits[number])[:most]
    assert [kept for kept, _ in choice.chosen()] == [number for number in ranked if merits[number] >= max(merits) - 0.4]


def test_pooling():
    assert pooled([[0.5, 0.5], [0.1, 0.9]]) == pytest.approx([0.25, 0.75])  # odds of 1 and 9 give 3
