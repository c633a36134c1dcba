"""`fit_finder`: the templates first, then the network, on the windows that the finder so far gets wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pfdp import arguments
from pfdp.array_types import Array
from pfdp.features.finder.cells import cells_of
from pfdp.features.finder.finder import NETWORK_CELLS, Finder, SlidingTemplates
from pfdp.io.images.reading import Source, read_for_search
from pfdp.learn.finder import windows as geometry
from pfdp.learn.finder.network import Network
from pfdp.learn.finder.scenes import Scene, kept, whole_box
from pfdp.learn.finder.studio import Studio
from pfdp.learn.finder.templates import fit_templates
from pfdp.learn.inputs import image_list
from pfdp.learn.threads import limited_to
from pfdp.runtime import pool

_ROUNDS = 20
_SCENES_A_ROUND = 600
#: Making a window takes longer than learning from it, so each is used twice.
_PASSES = 2
_BATCH = 64
_RATE = 3e-3
#: The rate rises over this share of the fit, and then falls to nothing.
_WARM_UP = 0.05
#: These were chosen by cross-validation on throats, in `benchmarks/accuracy/finder.py`.
_CERTAIN = 1.0
_SIZE_COST = 2.25
_TURN_COST = 0.5
#: While the network learns, small windows are held back less, so that it meets more of their mistakes.
_SIZE_COST_WHILE_FITTING = 1.5
#: The threshold lets this share of new scenes without a subject pass. Unseen real look-alikes pass a little more often.
_FALSE_SHARE = 0.005
_SCENES_FOR_THRESHOLD = 4000
#: Other pictures that are all easy say nothing of harder ones, and must not take the threshold down with them.
_LEAST_THRESHOLD = -1


def fit_finder(
    subjects: Iterable[Source],
    others: Iterable[Source],
    *,
    boxes: Sequence[Sequence[int] | None] | None = None,
    effort: float = 1,
    seed: int = 0,
    workers: int | None = None,
) -> Finder:
    """Learn to find a subject in photos, from close-ups of it and pictures of other things.

    The close-ups are moved, relit and pasted into the other pictures, so no boxes are needed. A fit takes a minute
    or two, however many pictures there are. It gives the same finder for any number of threads.

    Parameters
    ----------
    subjects : iterable of images
        Upright close-ups, each filled by the subject: paths, bytes or uint8 arrays.
    others : iterable of images
        Pictures without the subject. The most useful are its usual surroundings, and things that resemble it.
    boxes : sequence, optional
        For each of `subjects`, None for a close-up, or the subject's (top, left, bottom, right) in a wider photo.
    effort : float, default 1
        Multiplies the length of the fit, from 0.01 to 100.
    seed : int, default 0
        Decides every random choice.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    pfdp.Finder
        Give it to a recipe as ``finder=``, and it is saved with the model.

    Raises
    ------
    ValueError
        If there are no subjects or no others, or the boxes do not fit the subjects.
    ImageError
        If an image cannot be read.

    Examples
    --------
    >>> import numpy as np
    >>> from pfdp.cli.synthetic import draw_throat
    >>> from pfdp.learn import fit_finder
    >>> random = np.random.default_rng(0)
    >>> others = [random.integers(0, 256, (6, 6, 3), np.uint8).repeat(20, 0).repeat(20, 1) for _ in range(8)]
    >>> finder = fit_finder([draw_throat(False, seed) for seed in range(8)], others, effort=0.1)
    >>> finder.find(draw_throat(False, 99)).turn
    0
    """
    threads = pool.thread_count(workers)
    effort = arguments.number(effort, "effort", 0.01, 100)
    arguments.whole(seed, "seed", 0, 2**31)
    subjects, others = image_list(subjects), image_list(others)
    boxes = [None] * len(subjects) if boxes is None else boxes
    if not subjects or not others:
        raise ValueError("a finder needs at least one picture of the subject, and one of something else")
    if len(boxes) != len(subjects):
        raise ValueError(f"there are {len(boxes)} boxes for {len(subjects)} subjects; give None for a close-up")
    subject_scenes = list(pool.stream(lambda pair: _read_subject(*pair), zip(subjects, boxes, strict=True), threads))
    other_scenes = list(pool.stream(lambda image: kept(read_for_search(image).pixels, None), others, threads))
    with limited_to(threads):
        studio = Studio(subject_scenes, other_scenes, seed, threads)
        templates = fit_templates(studio, min(effort, 1))
        finder = replace(_fit_network(studio, templates, effort, np.random.default_rng(seed)), size_cost=_SIZE_COST)
        threshold = _threshold(finder, Studio(subject_scenes, other_scenes, seed + 1, threads), min(effort, 1))
    return replace(finder, threshold=threshold, certain=max(finder.certain, threshold), searches_upright=True)


def _threshold(finder: Finder, studio: Studio, effort: float) -> float:
    """A longer fit gives higher scores, so no one threshold serves every finder."""

    def false_score(scene: Scene, random: np.random.Generator) -> float | None:
        return finder.best_window(scene.pixels).score if scene.box is None else None

    scores = studio.shoot(round(effort * _SCENES_FOR_THRESHOLD), false_score)
    highest = np.quantile([score for score in scores if score is not None], 1 - _FALSE_SHARE)
    return round(max(float(highest), _LEAST_THRESHOLD), 2)


def _read_subject(image: Source, box: Sequence[int] | None) -> Scene:
    photo = read_for_search(image)
    if box is None:
        return kept(photo.pixels, whole_box(photo.pixels))
    checked = arguments.box(box, "a subject's box")
    arguments.require_inside(checked, photo.original, "a subject's box")
    return kept(photo.pixels, np.array(checked) * photo.pixels.shape[0] / photo.original[0])


def _fit_network(studio: Studio, templates: SlidingTemplates, effort: float, random: np.random.Generator) -> Finder:
    network = Network(random)
    finder = Finder(
        templates,
        network.rounded(),
        threshold=0,
        certain=_CERTAIN,
        size_cost=_SIZE_COST_WHILE_FITTING,
        turn_cost=_TURN_COST,
    )
    rounds = max(round(_ROUNDS * effort), 4)
    scenes = round(_SCENES_A_ROUND * _ROUNDS * effort / rounds)
    for done in range(rounds):
        examples = studio.shoot(scenes, partial(_examples, finder))
        cells, wanted = (np.concatenate(part) for part in zip(*examples, strict=True))
        order = np.concatenate([random.permutation(len(cells)) for _ in range(_PASSES)])
        batches = np.array_split(order, len(order) // _BATCH)
        for step, batch in enumerate(batches, 1):
            progress = (done + step / len(batches)) / rounds
            network.learn(cells[batch], wanted[batch], _RATE * min(progress / _WARM_UP, 1 - progress))
        finder = replace(finder, layers=network.rounded())
        if done % 4 == 1:
            studio.favour_mistakes(finder)
    return finder


def _examples(finder: Finder, scene: Scene, random: np.random.Generator) -> tuple[Array, Array]:
    """Cells of windows like those that a search meets, and what the network should say of them."""
    best = finder.best_window(scene.pixels)
    whole_turn = 0 if random.random() < 0.5 else random.integers(1, 4)
    chosen = [
        finder.templates.propose(scene.pixels, 6),
        geometry.scattered(scene.pixels.shape, 1, random),
        geometry.as_windows(whole_box(scene.pixels)[None], whole_turn),
        geometry.as_windows(geometry.jittered(np.array(best.box), 3, 0.05, random)[:, :4], best.turn),
    ]
    if scene.box is not None:
        chosen.append(geometry.jittered(scene.box, 3, 0.07, random))
        chosen.append(geometry.jittered(scene.box, 3, 0.22, random))
        chosen.append(geometry.as_windows(scene.box[None], random.integers(1, 4)))
    if scene.decoy is not None:
        chosen.append(geometry.jittered(scene.decoy, 2, 0.07, random))
    windows = geometry.mostly_inside(np.concatenate(chosen), scene.pixels.shape)
    return cells_of(scene.pixels, windows, NETWORK_CELLS), geometry.wanted_outputs(windows, scene.box)
