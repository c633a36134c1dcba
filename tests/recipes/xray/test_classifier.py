import numpy as np
import pytest

import pfdp
from pfdp.recipes import XrayClassifier
from tests import drawings

LABELS = ["normal", "other"] * 4
LEFT_LUNG = np.zeros((224, 224), bool)
LEFT_LUNG[25:195, 115:205] = True


def films(mask=None):
    drawn = [drawings.chest(label, seed)[0] for seed, label in enumerate(LABELS)]
    return drawn if mask is None else [pfdp.Masked(film, mask) for film in drawn]


@pytest.mark.parametrize("paper", [False, True])
def test_only_what_lies_within_a_mask_is_measured(paper):
    model = XrayClassifier(paper=paper).fit(films(LEFT_LUNG), LABELS, range(8)).model_
    film, marked = drawings.chest("other", 99)[0], drawings.chest("pallor", 50)[0]
    plain, changed, whole = model.screen(
        [pfdp.Masked(film, LEFT_LUNG), pfdp.Masked(np.where(LEFT_LUNG, film, marked), LEFT_LUNG), film]
    )
    assert plain.label is not None
    assert changed.probabilities == plain.probabilities
    assert whole.code == "bad_mask"


def test_a_model_of_whole_films_does_not_pass_over_a_mask():
    model = XrayClassifier().fit(films(), LABELS, range(8)).model_
    assert "fitted on whole images" in model.screen(films(LEFT_LUNG)[0])[0].problem


def test_a_film_with_an_empty_mask_is_left_out():
    images = [pfdp.Masked(films()[0], LEFT_LUNG & False), *films(LEFT_LUNG)[1:]]
    left_out = XrayClassifier().fit_data(pfdp.Labelled(images, LABELS, list("abcdefgh")))
    assert [result.code for result in left_out] == ["bad_mask"]
