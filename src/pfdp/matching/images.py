"""Finds the transform between two images of one scene."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, overload

import numpy as np

from pfdp import arguments
from pfdp.matching.alignment import PARAMETERS, Transform, View, align
from pfdp.matching.match import Match
from pfdp.matching.pixels import AnyImage, is_batch
from pfdp.matching.views import Scene, Viewpoint
from pfdp.runtime import pool

#: Most pairs match in the coarse views. The sides were set by trial.
_COARSE, _FINE, _FINEST = Viewpoint(180), Viewpoint(400), Viewpoint(800)
_TILTED = [Viewpoint(200, 2, angle) for angle in (0, 90, 45, 135)]
_STEEP = [Viewpoint(340, 3.5, angle) for angle in (0, 90, 30, 60, 120, 150)]
#: A strip that is more times as long as it is wide is not tilted: its turned view would be huge, and nearly empty.
_LONGEST_TO_TILT = 12
#: An image this many times smaller than the other may be a part of it. The views in which it is sought have at most
#: this side, and the part has this side in them if it can.
_PART, _LARGEST_SIDE, _PART_SIDE = 3, 2000, 110

#: Evidence is the area that agrees, in tiles of 16x16 pixels, times the share of the places that agree. Different
#: patients' X-rays reach about 1.5. This much is a match, and this much ends the search.
_LEAST_EVIDENCE, _AMPLE_EVIDENCE = 4.0, 10.0


class _Options(NamedTuple):
    transform: Transform
    quick: bool
    seed: int


@overload
def match_images(  # type: ignore[overload-overlap]  # a path is a sequence too
    first: AnyImage,
    second: AnyImage,
    *,
    transform: Transform = "homography",
    quick: bool = False,
    seed: int = 0,
    workers: int | None = None,
) -> Match: ...
@overload
def match_images(
    first: Sequence[AnyImage],
    second: AnyImage | Sequence[AnyImage],
    *,
    transform: Transform = "homography",
    quick: bool = False,
    seed: int = 0,
    workers: int | None = None,
) -> list[Match]: ...
@overload
def match_images(
    first: AnyImage,
    second: Sequence[AnyImage],
    *,
    transform: Transform = "homography",
    quick: bool = False,
    seed: int = 0,
    workers: int | None = None,
) -> list[Match]: ...
def match_images(
    first: AnyImage | Sequence[AnyImage],
    second: AnyImage | Sequence[AnyImage],
    *,
    transform: Transform = "homography",
    quick: bool = False,
    seed: int = 0,
    workers: int | None = None,
) -> Match | list[Match]:
    """Find how two images of one scene lie on each other.

    KAZE keypoints of small views suggest a transform. Tiles of the images themselves then confirm it, and refine it
    at full size. A pair that does not match at once is tried at finer scales and from tilted views.

    Parameters
    ----------
    first, second : str, os.PathLike, bytes, binary file, PIL.Image.Image or array_like
        Files, or grey or RGB arrays of any real type, size and contrast. A batch is a list on one side or on both.
    transform : {"homography", "affine", "similarity"}, default "homography"
        A homography fits any flat scene, or any scene from one place. An affine map has no perspective,
        and a similarity only turns, scales and shifts.
    quick : bool, default False
        Try the small views alone. Hard pairs are then missed, and different scenes are told apart many times sooner.
    seed : int, default 0
        Of the robust fit. One seed gives one result, on every build and for every thread count.
    workers : int, optional
        The most threads to use. By default, all usable cores.

    Returns
    -------
    Match or list of Match
        False for different scenes, for mirror images, and where there is too little detail to fix the transform.
        A batch gives a list.

    Raises
    ------
    ImageError
        If a file cannot be read, or an array has no pixels.
    TypeError
        If an array does not hold real numbers.
    ValueError
        If an array holds NaN, two batches differ in length, or `transform` is unknown.

    Examples
    --------
    >>> import numpy as np, pfdp
    >>> random = np.random.default_rng(0)
    >>> scene, other = (pfdp.gaussian(random.random((300, 400)), 3) for _ in range(2))
    >>> match = pfdp.match_images(scene, np.rot90(scene), transform="similarity")
    >>> (match.matrix.round(1) + 0).tolist()
    [[0.0, 1.0, 0.0], [-1.0, 0.0, 399.0], [0.0, 0.0, 1.0]]
    >>> pfdp.match_images(scene, other)
    <no match>
    """
    arguments.choice(transform, "transform", list(PARAMETERS))
    options = _Options(transform, bool(quick), arguments.whole(seed, "seed", 0, 2**64 - 1))
    threads = pool.thread_count(workers)
    sides = [_listed(first), _listed(second)]
    if not any(isinstance(side, list) for side in sides):
        one, other = pool.stream(_scene_of, sides, threads)
        return _match_scenes(one, other, options, threads)

    # An image that goes with every item of a batch is read and described once.
    pairs, _ = arguments.paired(*(side if isinstance(side, list) else _scene_of(side) for side in sides))
    return list(pool.stream(partial(_match_pair, options), pairs, threads))


def _listed(images: AnyImage | Sequence[AnyImage]) -> Any:
    """A batch as a list, and one image as it is."""
    return list(images) if is_batch(images) else images


def _scene_of(image: AnyImage | Scene) -> Scene:
    """With the view that is always needed."""
    scene = image if isinstance(image, Scene) else Scene(image)
    scene.view(_COARSE)
    return scene


def _match_pair(options: _Options, pair: tuple[AnyImage | Scene, AnyImage | Scene]) -> Match:
    return _match_scenes(_scene_of(pair[0]), _scene_of(pair[1]), options, 1)


def _match_scenes(first: Scene, second: Scene, options: _Options, threads: int) -> Match:
    best = Match(matrix=None, points=np.zeros((0, 2, 2)), score=0.0, shapes=(first.shape, second.shape))
    most_evidence = _LEAST_EVIDENCE
    for views in _attempts(first, second, options.quick, threads):
        aligned = align(*views, options.transform, seed=options.seed, workers=threads)
        evidence = aligned.support * aligned.share
        if evidence > most_evidence:
            most_evidence = evidence
            matrix = aligned.matrix / aligned.matrix[2, 2]
            best = replace(best, matrix=matrix, points=aligned.points, score=aligned.share)
        if evidence >= _AMPLE_EVIDENCE:
            break
    return best


def _attempts(first: Scene, second: Scene, quick: bool, threads: int) -> Iterator[tuple[View, View]]:
    """Pairs of views, the cheapest and likeliest first. Each step's new views are made side by side."""
    for viewpoints in _steps(first, second, quick):
        wanted = dict.fromkeys(view for pair in viewpoints for view in zip((first, second), pair, strict=True))
        new = [(scene, viewpoint) for scene, viewpoint in wanted if not scene.has_view(viewpoint)]
        list(pool.stream(partial(_make_view, max(threads // max(len(new), 1), 1)), new, threads))
        for one, other in viewpoints:
            yield first.view(one), second.view(other)


def _make_view(threads: int, wanted: tuple[Scene, Viewpoint]) -> View:
    scene, viewpoint = wanted
    return scene.view(viewpoint, threads)


def _steps(first: Scene, second: Scene, quick: bool) -> Iterator[list[tuple[Viewpoint, Viewpoint]]]:
    yield [(_COARSE, _COARSE)]
    if quick:
        return
    smaller, larger = sorted([first.side, second.side])
    if larger > _PART * smaller:
        zoom = min(_PART_SIDE / smaller, _LARGEST_SIDE / larger, 2)
        yield [(Viewpoint(zoom * first.side), Viewpoint(zoom * second.side))]
    yield [(_COARSE, _FINE), (_FINE, _COARSE), (_FINE, _FINE)]
    if all(max(scene.shape) <= _LONGEST_TO_TILT * min(scene.shape) for scene in (first, second)):
        for tilted in _TILTED:
            yield [(tilted, _COARSE), (_COARSE, tilted)]
        for steep in _STEEP:
            yield [(steep, _FINE), (_FINE, steep)]
    yield [(_COARSE, _FINEST), (_FINEST, _COARSE), (_FINEST, _FINEST)]
