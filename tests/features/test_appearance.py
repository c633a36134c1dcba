import json
from pathlib import Path

import numpy as np
import pytest

import pfdp
from pfdp.features.appearance import Spread

FIXTURE = Path(__file__).parents[1] / "models/fixtures/v3-appearance.json"


def test_a_distance_on_paper():
    """One axis with a deviation of 2, and 1 in the other direction: the root of ((6 / 2)² + 4²) / 2."""
    spread = Spread(np.array([1.0, 1.0]), np.array([[127, 0]], np.int8), np.array([2.0, 1.0]))
    assert spread.distance(np.array([7.0, 5.0])) == pytest.approx(12.5**0.5)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda look: look.update(limit=-1), "limit on strangeness"),
        (lambda look: look.update(deviations=[1, 0, 1]), "above 0"),
        (lambda look: look.update(medians=[1]), "3 finite medians"),
        (lambda look: look.update(other=1), "unknown key 'other'"),
        (lambda look: look.pop("limit"), "'limit' is missing"),
        (lambda look: look["texture"].update(axes="AAAA"), "damaged"),
        (lambda look: look["texture"].update(centre=[1e300] * 136), "136 finite"),
        (lambda look: look["uprightness"].update(weights=[1]), "320 finite weights"),
    ],
)
def test_a_damaged_look_is_told(damage, message, tmp_path):
    content = json.loads(FIXTURE.read_text())
    damage(content["checks"]["appearance"]["whole"])
    (tmp_path / "m.json").write_text(json.dumps(content))
    with pytest.raises(pfdp.ModelError, match=message):
        pfdp.load_model(tmp_path / "m.json")
