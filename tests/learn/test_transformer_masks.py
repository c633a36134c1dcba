import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import pfdp
from pfdp import learn
from tests.io.images.scenes import saved
from tests.lesions import lesion, with_other_surroundings

IMAGE, MASK = lesion("rough", 0, 256)
ANYTHING = pfdp.Templates([[0, 0, 0]], [[255, 255, 255]])
TRANSFORMERS = {
    "kaze": learn.KazeTransformer(),
    "strongest": learn.KazeTransformer(strongest=4),
    "lbp": learn.LbpTransformer(colour=True),
    "colour": learn.ColourTransformer(site=None),
    "matches": learn.MatchTransformer(pfdp.Templates([[150, 100, 0]], [[255, 255, 255]])),
    "contrast": learn.MatchTransformer(pfdp.Templates([[0, 0, 0]], [[126, 255, 255]]), space="local-contrast"),
    "blurred": make_pipeline(learn.FilterTransformer(sigma=3), learn.LbpTransformer()),
    "ridges": make_pipeline(learn.FilterTransformer("frangi"), learn.KazeTransformer(size=128)),
}


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_only_the_inside_of_a_mask_is_measured(name):
    other = with_other_surroundings(IMAGE, MASK)
    images = [pfdp.Masked(IMAGE, MASK), pfdp.Masked(saved(other), saved(np.uint8(MASK * 255))), IMAGE]
    masked, other_surroundings, whole = TRANSFORMERS[name].fit_transform(images)
    np.testing.assert_array_equal(masked, other_surroundings)
    assert masked.any()
    assert not np.allclose(masked, whole)


def test_matches_are_counted_inside_the_mask():
    assert learn.MatchTransformer(ANYTHING, window=1).transform([pfdp.Masked(IMAGE, MASK)]).tolist() == [[MASK.sum()]]


def test_an_empty_mask_is_refused():
    with pytest.raises(pfdp.Unusable, match="mask is empty"):
        learn.KazeTransformer().transform([pfdp.Masked(IMAGE, MASK & False)])
