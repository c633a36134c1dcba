import numpy as np
import pytest

import pfdp
from pfdp.learn import fit_finder
from pfdp.learn.finder.network import Network
from pfdp.models.file import fingerprint
from pfdp.recipes import ThroatClassifier
from tests import awkward, drawings
from tests.twins import finder as twin

EYES = [drawings.eye("normal", seed)[0] for seed in range(8)]
OTHERS = [drawings.tongue("normal", 0)[0], *(awkward.blobs((120, 150, 3), seed, 6) for seed in range(6))]


@pytest.fixture(scope="module")
def finder():
    return fit_finder(EYES, OTHERS, effort=0.1)


def test_learns_another_subject(finder):
    scene = awkward.blobs((400, 600, 3), 99, 20)
    scene[150:330, 300:480] = np.rot90(pfdp.resize(drawings.eye("pallor", 50)[0], 180), -1)
    found = finder.find(scene)
    assert finder.searches_upright
    assert found.turn == 1
    assert found.box == pytest.approx((150, 300, 330, 480), abs=45)
    assert finder.find(awkward.blobs((400, 600, 3), 98, 20)) is None
    assert finder.find(drawings.tongue("pallor", 50)[0]) is None


def test_a_recipe_saves_the_finder_that_it_is_given(finder, tmp_path):
    labels = ["normal", "pallor"] * 4
    images = [drawings.eye(label, seed)[0] for seed, label in enumerate(labels)]
    ThroatClassifier(finder=finder, copies=1).fit(images, labels, range(8)).save(tmp_path / "m.json")
    assert pfdp.load_model(tmp_path / "m.json").finder.find(images[0]) == finder.find(images[0])


def test_the_same_finder_on_any_number_of_threads():
    scene, box = drawings.far_throat(False)
    one, other = (fit_finder([scene, *EYES], OTHERS, boxes=[box, *[None] * 8], effort=0.01, workers=n) for n in (1, 3))
    assert fingerprint(one) == fingerprint(other)


def test_the_rounded_network_says_what_the_trained_one_does():
    random = np.random.default_rng(0)
    network, cells = Network(random), random.integers(0, 200, (8, 12, 12, 16), np.uint8)
    wanted = np.column_stack([np.arange(8) % 2, random.uniform(-0.2, 0.2, (8, 4))])
    for _ in range(100):
        network.learn(cells, wanted, 1e-3)
    said = network(cells)
    assert ((said[:, 0] > 0) == wanted[:, 0]).all()
    assert said[1::2, 1:] == pytest.approx(wanted[1::2, 1:], abs=0.06)
    assert np.array([twin.network(network.rounded(), one) for one in cells]) == pytest.approx(said, abs=0.15)


@pytest.mark.parametrize(
    ("subjects", "others", "boxes", "message"),
    [
        ([], OTHERS, None, "at least one picture"),
        (EYES, [], None, "at least one picture"),
        ("eye.jpg", OTHERS, None, "in a list"),
        (EYES, OTHERS, [None], "1 boxes for 8 subjects"),
        (EYES[:1], OTHERS, [(0, 0, 300, 100)], "reaches outside"),
    ],
)
def test_bad_arguments(subjects, others, boxes, message):
    with pytest.raises(ValueError, match=message):
        fit_finder(subjects, others, boxes=boxes)
