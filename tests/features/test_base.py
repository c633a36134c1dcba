import pytest

from pfdp.features.embedding import Embedding
from pfdp.features.texture import KazeCells


def test_a_step_from_a_file_names_the_key_that_is_wrong():
    assert KazeCells.from_json(KazeCells(grid=2).to_json(), (64, 64)) == KazeCells(grid=2)
    with pytest.raises(ValueError, match="the step 'kaze-cells' has the unknown key 'gird'"):
        KazeCells.from_json({"gird": 2}, (64, 64))
    with pytest.raises(ValueError, match="the step 'embedding' lacks the key 'graph'"):
        Embedding.from_json({}, (64, 64))
