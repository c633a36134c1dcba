"""Learns the finder's sliding templates by logistic regression, in rounds that add its own false windows."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from pfdp.array_types import Array
from pfdp.features.finder.cells import CELL_CHANNELS, TURN, cells_of
from pfdp.features.finder.finder import SHAPES, SUBJECT_CELLS, TEMPLATE_CELLS, SlidingTemplates
from pfdp.learn.finder import windows as geometry
from pfdp.learn.finder.network import rounded_layer, standardised
from pfdp.learn.finder.scenes import Scene
from pfdp.learn.finder.studio import Studio

_ROUNDS = 4
_SCENES_A_ROUND = 600
_FALSE_WINDOWS_A_SCENE = 8
_SMALLEST_SUBJECT = 0.27
_PENALTY = 1 / 0.003


def fit_templates(studio: Studio, effort: float) -> SlidingTemplates:
    heights = _heights(studio.subjects)
    templates = None
    examples: list[tuple[Array, Array]] = []
    for _ in range(_ROUNDS):
        examples += studio.shoot(
            max(round(effort * _SCENES_A_ROUND), 20),
            lambda scene, random: _examples(scene, templates, heights, random),  # noqa: B023
        )
        cells, shapes = (np.concatenate(part) for part in zip(*examples, strict=True))
        templates = _fitted(cells, shapes, heights)
    assert templates is not None
    return templates


def _heights(subjects: list[Scene]) -> tuple[float, ...]:
    """A wide shape and a tall one, among those of the subjects."""
    sizes = np.array([geometry.sizes(subject.box) for subject in subjects if subject.box is not None])
    quartiles = np.quantile(sizes[:, 0] / sizes[:, 1], [0.25, 0.75])
    return tuple(quartiles.clip(0.4, 2).round(2).tolist())


def _examples(
    scene: Scene, templates: SlidingTemplates | None, heights: tuple[float, ...], random: np.random.Generator
) -> tuple[Array, Array]:
    """Cells, and for each the shape of its subject, or -1 for a false window."""
    if templates is None:
        false = geometry.scattered(scene.pixels.shape, _FALSE_WINDOWS_A_SCENE, random)
    else:
        false = templates.propose(scene.pixels, _FALSE_WINDOWS_A_SCENE)
    windows = false[geometry.overlaps(false, scene.box) < geometry.MISS]
    shapes = np.full(len(windows), -1)
    if scene.box is not None:
        height, width = geometry.sizes(scene.box)
        shape = abs(np.log(np.array(heights) * width / height)).argmin()
        windows = np.concatenate([windows, geometry.jittered(scene.box, 3, 0.06, random)])
        shapes = np.append(shapes, [shape] * 3)
    # A template sees square cells, so each window becomes a square that is as wide as its subject.
    sizes = geometry.sizes(windows)
    widths = np.where(windows[:, TURN] % 2, sizes[:, 0], sizes[:, 1])
    windows[:, :4] = geometry.around(geometry.centres(windows), widths[:, None])
    margin = (SUBJECT_CELLS - TEMPLATE_CELLS) // 2
    return cells_of(scene.pixels, windows, SUBJECT_CELLS)[:, margin:-margin, margin:-margin], shapes


def _fitted(cells: Array, shapes: Array, heights: tuple[float, ...]) -> SlidingTemplates:
    weights = np.zeros((TEMPLATE_CELLS, TEMPLATE_CELLS, CELL_CHANNELS, SHAPES))
    biases = np.zeros(SHAPES)
    for shape, height in enumerate(heights):
        # A wide subject does not reach the top and bottom rows.
        unused = max(round((TEMPLATE_CELLS - height * SUBJECT_CELLS) / 2), 0)
        rows = slice(unused, TEMPLATE_CELLS - unused)
        own = shapes == shape if (shapes == shape).any() else shapes >= 0
        chosen = own | (shapes < 0)
        values = standardised(cells[chosen, rows]).reshape(chosen.sum(), -1)
        mean = values.mean(axis=0)
        values -= mean
        fitted = LogisticRegression(alpha=_PENALTY, class_weight="balanced", tol=1e-3, max_iter=1000)
        fitted.fit(values, own[chosen])
        weights[rows, :, :, shape] = fitted.coef_.reshape(-1, TEMPLATE_CELLS, CELL_CHANNELS)
        biases[shape] = fitted.intercept_[0] - fitted.coef_[0] @ mean
    return SlidingTemplates(rounded_layer(weights, biases, on_cells=True), heights, _SMALLEST_SUBJECT)
