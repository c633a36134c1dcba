"""Random models of every shape that the core admits, which changes to a few bytes of a real one would never reach.

`make test-checked` runs these under AddressSanitizer.
"""

import random

import numpy as np
import pytest

import pfdp
from pfdp.features.counts import SPACES, MatchCounts, Probe
from pfdp.features.finder.cells import CELL_CHANNELS
from pfdp.features.finder.finder import (
    NETWORK_CELLS,
    NETWORK_OUTPUTS,
    SHAPES,
    TEMPLATE_CELLS,
    Finder,
    SlidingTemplates,
)
from pfdp.features.finder.layers import MOST_CHANNELS, Layer
from pfdp.models.flat.file import flat_bytes
from pfdp.models.image.decisions import Linear, Rules
from tests import awkward
from tests.models.flat.hosting import ROUNDS, assert_sane, opened


def between(draw, least, most):
    """A whole number, which is often at an end."""
    return draw.choice([least, most, draw.randint(least, most)])


def random_layer(draw, side, inputs, outputs, pooled=False):
    weights = np.frombuffer(draw.randbytes(side * side * inputs * outputs), np.int8)
    biases = np.array(draw.choices([-1e9, -1, 0, 1, 1e9], k=outputs), np.float32)
    return Layer(weights.reshape(side, side, inputs, outputs), draw.choice([0, 1e-6, 1e-3, 1e9]), biases, pooled)


def random_finder(draw):
    layers = []
    cells, channels = NETWORK_CELLS, CELL_CHANNELS
    for _ in range(between(draw, 0, 7)):
        side = draw.choice([1, draw.randint(1, cells)])
        cells -= side - 1
        pooled = cells > 1 and draw.random() < 0.5
        outputs = draw.choice([8, 16, 24, 40, MOST_CHANNELS])
        layers.append(random_layer(draw, side, channels, outputs, pooled))
        cells, channels = cells // 2 if pooled else cells, outputs
    layers.append(random_layer(draw, cells, channels, NETWORK_OUTPUTS))
    bank = random_layer(draw, TEMPLATE_CELLS, CELL_CHANNELS, SHAPES)
    templates = SlidingTemplates(bank, tuple(draw.choices([0.4, 1, 2], k=SHAPES)), draw.choice([0.1, 0.4, 1]))
    threshold, certain, size_cost, turn_cost = draw.choices([-1e6, 0, 1e6], k=4)
    return Finder(templates, tuple(layers), threshold, certain, size_cost, turn_cost, searches_upright=True)


def random_probe(draw, name, rows, cols):
    height, width = between(draw, 1, rows), between(draw, 1, cols)
    top, left = between(draw, 0, rows - height), between(draw, 0, cols - width)
    window = between(draw, 1, height), between(draw, 1, width)
    low = [between(draw, 0, 127) for _ in range(3)]
    high = [between(draw, 128, 255) for _ in range(3)]
    zone = top, left, top + height, left + width
    return Probe(name, low, high, window, [zone], finding=draw.choice("abcde"), usual=draw.choice([0, 50, 1e12]))


def random_decision(draw, inputs):
    if draw.random() < 0.5:
        return Rules([between(draw, 1, 2**62) for _ in range(inputs)], between(draw, 1, inputs))
    weights = draw.choices([-9e29, -0.1, 0, 0.1, 9e29], k=inputs)
    return Linear([weights], draw.choices([0, 9e29], k=inputs), [0], log_counts=draw.random() < 0.5)


def random_model(draw):
    size = between(draw, 20, 200), between(draw, 20, 200)
    space = draw.choice(SPACES)
    rows, cols = size if space == "rgb" else (size[0] // 2, size[1] // 2)
    probes = [random_probe(draw, str(name), rows, cols) for name in range(between(draw, 1, 20))]
    return pfdp.Model(
        size=size,
        finder=random_finder(draw) if draw.random() < 0.7 else None,
        features=MatchCounts(probes, size, space=space),
        decision=random_decision(draw, len(probes)),
        classes=("no", "yes"),
    )


@pytest.mark.usefixtures("build")
def test_it_opens_and_gives_pythons_answer():
    draw, judged = random.Random(0), 0
    for seed in range(ROUNDS // 4):
        model = random_model(draw)
        image = awkward.blobs((between(draw, 20, 120), between(draw, 20, 120), 3), seed)
        verdict, result = assert_sane(opened(flat_bytes(model)), image), model.judge(image)
        assert (verdict.box, bool(verdict.fault)) == (result.box, bool(result.problem))
        if not verdict.fault:
            assert (verdict.probabilities[1], verdict.counts) == (result.score, list(result.counts.values()))
            judged += 1
    assert judged > ROUNDS // 10
