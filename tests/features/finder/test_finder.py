"""The finder's parts in the core, beside their slow twins, and the bundled finder on synthetic throats."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pfdp
from pfdp.cli.synthetic import draw_throat
from pfdp.features.finder.cells import cells_of, turned_clockwise
from pfdp.runtime import isa
from tests import awkward
from tests.drawings import far_throat
from tests.twins import finder as twin

FINDER = pfdp.load_model("throat").finder


def whole(image, side, turn=0):
    return cells_of(image, np.array([[0, 0, *image.shape[:2], turn, 0]]), side)[0]


def overlap(box, other):
    common = np.maximum(np.minimum(box[2:], other[2:]) - np.maximum(box[:2], other[:2]), 0).prod()
    return common / (sum(np.subtract(one[2:], one[:2]).prod() for one in (box, other)) - common)


def test_cells_of_a_flat_image_worked_on_paper():
    """No edges and no contrast; redness is (150 - 34) / (150 + 34 + 16) = 0.58, and 60 + 250 * 0.58 = 205."""
    image = np.full((8, 8, 3), (150, 34, 90), np.uint8)
    expected = [0] * 12 + [128, 128, 0, 205]
    assert (whole(image, 2) == expected).all()
    assert twin.cells(image)[1, 0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("side", [1, 3, 12, 17])
def test_cells_match_the_twin(build, side):
    image = awkward.blobs((4 * side, 4 * side, 3), seed=side)
    assert abs(whole(image, side) - twin.cells(image)).max() < 0.6


def test_turning_the_cells_is_turning_the_image(build):
    image = awkward.blobs((40, 40, 3))
    assert abs(turned_clockwise(whole(image, 10)) - whole(np.rot90(image, -1), 10).astype(int)).max() <= 1
    assert (whole(image, 10, turn=1) == whole(np.rot90(image), 10)).all()


def test_the_network_matches_the_twin(build):
    """A close-up that is certain gets one look, with its mirror image."""
    image = pfdp.resize(draw_throat(False, 1), 48)
    expected = np.mean([twin.network(FINDER.layers, whole(one, 12))[0] for one in (image, image[:, ::-1])])
    last = FINDER.layers[-1]
    score_only = np.int8([1, 0, 0, 0, 0])  # a box that stays on the whole photo
    still = replace(last, weights=last.weights * score_only, biases=last.biases * score_only)
    finder = replace(FINDER, layers=(*FINDER.layers[:-1], still), certain=-100, size_cost=0)
    assert finder.best_window(image).score == pytest.approx(expected, abs=0.02)


def test_the_sliding_templates_match_the_twin(build):
    """At 40 pixels and one level, a cell is 4 pixels, and the level reaches one cell past each edge."""
    image, templates = pfdp.resize(draw_throat(False, 1), 40), replace(FINDER.templates, smallest=1)
    cells = cells_of(image, np.array([[-4, -4, 44, 44, 0, 0]]), 12)[0]
    scores = twin.correlate(templates.layer, cells)
    row, col, _ = np.unravel_index(scores.argmax(), scores.shape)
    best = templates.propose(image, 1)[0]
    assert best[4:] == pytest.approx([0, scores.max()], abs=1e-3)
    assert (best[:2] + best[2:4]) / 2 == pytest.approx([4 * row + 12, 4 * col + 12])


@pytest.mark.parametrize("turn", range(4))
def test_finds_a_small_throat_at_each_turn(build, turn):
    scene, box = far_throat(False)
    marked = np.zeros(scene.shape[:2], bool)
    marked[box[0] : box[2], box[1] : box[3]] = True
    rows, cols = np.nonzero(np.rot90(marked, -turn))
    found = FINDER.find(np.rot90(scene, -turn))
    assert found.turn == turn
    assert overlap(found.box, (rows.min(), cols.min(), rows.max() + 1, cols.max() + 1)) > 0.6


@settings(max_examples=40)
@given(shape=st.tuples(awkward.widths, st.integers(1, 900)), layout=awkward.layouts, seed=awkward.seeds)
def test_any_image_gets_the_same_box_inside_it_on_every_build(build, shape, layout, seed):
    image = awkward.blobs((*shape[:: 1 if seed % 2 else -1], 3), seed)
    found = FINDER.best_window(layout(image))
    top, left, bottom, right = found.box
    assert 0 <= top < bottom <= image.shape[0]
    assert 0 <= left < right <= image.shape[1]
    assert isa.load("baseline").find(FINDER._flat, image, image.shape) == (found.box, found.turn, found.score)


@pytest.mark.parametrize("turn", [1, 2, 3])
def test_a_turned_subject_gets_the_upright_ones_box(build, turn):
    scene = far_throat(True, (150, 130), (30, 20, 110, 115))[0]  # so small that it is searched without resizing
    top, left, bottom, right = FINDER.find(scene).box
    marked = np.zeros(scene.shape[:2], bool)
    marked[top:bottom, left:right] = True
    rows, cols = np.nonzero(np.rot90(marked, -turn))
    expected = (rows.min(), cols.min(), rows.max() + 1, cols.max() + 1)
    found = FINDER.find(np.rot90(scene, -turn))
    assert (found.box, found.turn) == (expected, turn)
    assert found.score == replace(FINDER, searches_upright=False).find(np.rot90(scene, -turn)).score


def test_a_finder_that_was_saved_without_that_second_search_goes_without():
    assert FINDER.searches_upright
    assert not pfdp.load_model(Path(__file__).parents[2] / "models/fixtures/v2-throat.json").finder.searches_upright
