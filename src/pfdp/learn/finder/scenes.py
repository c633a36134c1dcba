"""Makes many training scenes from a few pictures: moved, pasted on backgrounds, and lit in other ways."""

from typing import NamedTuple

import cv2
import numpy as np

from pfdp.array_types import Array
from pfdp.kernels.resize import resize_region
from pfdp.learn.finder.looks import blotched, clouds, in_colours_of, mixed, relit

#: The shorter side of a scene: that of the copy which the core searches.
SCENE_SIDE = 160
#: Pictures are kept at this size, so that a part of one can still fill a scene.
_KEPT_SIDE = 256
_MOST_TILT = 22
#: How far a picture's parts stray from their places, as a share of its size.
_MOST_BEND = 0.05
#: The shares of scenes that get each treatment.
_MIXED, _BLOTCHED, _PASTED, _CUT_OFF, _RECOLOURED = 0.5, 0.3, 0.6, 0.35, 0.25
#: Of the scenes without a subject. Few real pictures are shapeless, but a blurred or covered lens gives such.
_MADE_UP = 0.08


class Scene(NamedTuple):
    pixels: Array
    #: Around the upright subject, as floats; None where there is none.
    box: Array | None
    #: Around something else that was pasted in, whose edges must not pass for a subject's.
    decoy: Array | None = None


def kept(pixels: Array, box: Array | None) -> Scene:
    """A picture at the size at which fitting holds it."""
    height, width = pixels.shape[:2]
    scale = _KEPT_SIDE / max(min(height, width), max(height, width) / 2)
    size = max(round(height * scale), 8), max(round(width * scale), 8)
    return Scene(resize_region(pixels, size), None if box is None else box * scale)


def whole_box(pixels: Array) -> Array:
    return np.array([0, 0, *pixels.shape[:2]], float)


def subject_scene(subject: Scene, partner: Scene, background: Array, random: np.random.Generator) -> Scene:
    """`partner` is another subject, which may lend some of its parts."""
    assert subject.box is not None
    assert partner.box is not None
    is_close_up = np.allclose(subject.box, whole_box(subject.pixels), atol=1)
    if is_close_up or random.random() < 0.25:
        pixels = _moved(subject.pixels, subject.box, random, _MOST_TILT)
        if random.random() < _MIXED:
            pixels = mixed(pixels, _moved(partner.pixels, partner.box, random, _MOST_TILT / 4), random)
        if random.random() < _BLOTCHED:
            pixels = blotched(pixels, random)
        scene = _pasted(pixels, background, random) if random.random() < _PASTED else Scene(pixels, whole_box(pixels))
    else:
        scene = _in_its_surroundings(subject, random)
    if random.random() < _CUT_OFF:
        scene = _cut_off(scene, random)
    return Scene(relit(scene.pixels, random), scene.box)


def other_scene(other: Array, background: Array, palette: Array, random: np.random.Generator) -> Scene:
    """Treated as subjects are, so that the treatment tells nothing. Some take the colours of the subject `palette`."""
    if random.random() < _MADE_UP:
        other = clouds(palette, random)
    shape = np.array(other.shape[:2])
    size = shape * (1 if random.random() < 0.5 else random.uniform(0.5, 1, 2))
    corner = random.random(2) * (shape - size)
    most_tilt = 45 if random.random() < 0.3 else _MOST_TILT
    pixels = _moved(other, np.concatenate([corner, corner + size]), random, most_tilt)
    if random.random() < _RECOLOURED:
        pixels = in_colours_of(pixels, palette)
    if random.random() < _MIXED / 2:
        pixels = mixed(pixels, background, random)
    if random.random() < _BLOTCHED:
        pixels = blotched(pixels, random)
    decoy = None
    if random.random() < _PASTED / 2:
        pixels, decoy, _ = _pasted(pixels, background, random)
    if random.random() < _CUT_OFF:
        pixels, decoy, _ = _cut_off(Scene(pixels, whole_box(pixels) if decoy is None else decoy), random)
    return Scene(relit(pixels, random), None, decoy)


def _cut_off(scene: Scene, random: np.random.Generator) -> Scene:
    """As if the camera were aimed beside the box, so that the frame's edge hides a part of it."""
    assert scene.box is not None
    shape, size = np.array(scene.pixels.shape[:2]), scene.box[2:] - scene.box[:2]
    hidden = size * random.uniform(0.05, 0.3, 2)
    shifts = np.where(random.random(2) < 0.5, -scene.box[:2] - hidden, shape - scene.box[2:] + hidden).astype(int)
    shifts *= [(1, 0), (0, 1), (1, 0), (0, 1), (1, 1)][random.integers(5)]
    start, stop = np.maximum(-shifts, 0), shape - np.maximum(shifts, 0)
    pixels = scene.pixels[start[0] : stop[0], start[1] : stop[1]]
    # What comes into view on the other side is unknown, so it is made up in several ways, or left out.
    border = random.choice([cv2.BORDER_REFLECT_101, cv2.BORDER_REPLICATE, cv2.BORDER_CONSTANT, -1, -1])
    if border < 0:
        return Scene(pixels, scene.box - np.tile(start, 2))
    before = shape - stop
    pixels = cv2.copyMakeBorder(pixels, before[0], start[0], before[1], start[1], int(border))
    return Scene(pixels, scene.box + np.tile(shifts, 2))


def _moved(pixels: Array, box: Array, random: np.random.Generator, most_tilt: float) -> Array:
    """The content of a box: tilted, stretched, bent, seen from a little to one side, and mirrored half of the time."""
    size = (box[2:] - box[:2])[::-1]
    centre = (box[:2] + box[2:])[::-1] / 2
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    corners = (square * random.uniform(0.85, 1.05, 2) + random.normal(0, 0.035, (4, 2))) * size
    corners = corners @ _rotation(random, most_tilt) + centre
    stretched = size * np.exp(random.normal(0, 0.1, 2))
    width, height = np.maximum(stretched * SCENE_SIDE / max(stretched.min(), stretched.max() / 2), 8).astype(int)
    left, right = np.linspace(corners[0], corners[3], 5), np.linspace(corners[1], corners[2], 5)
    knots = np.linspace(left, right, 5, axis=1) if random.random() < 0.5 else np.linspace(right, left, 5, axis=1)
    knots += random.normal(0, _MOST_BEND * random.random(), knots.shape) * size
    # Resizing repeats the outer knots for half a step, so the map is made larger and trimmed.
    margin = np.array([width, height]) // 8
    places = cv2.resize(knots.astype(np.float32), (width + 2 * margin[0], height + 2 * margin[1]))
    places = places[margin[1] : -margin[1], margin[0] : -margin[0]]
    return cv2.remap(pixels, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT_101)


def _rotation(random: np.random.Generator, most_tilt: float) -> Array:
    """Half of all photos are nearly level."""
    angle = np.radians(random.uniform(-most_tilt, most_tilt) * (1 if random.random() < 0.5 else 0.3))
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _in_its_surroundings(subject: Scene, random: np.random.Generator) -> Scene:
    """A boxed subject stays in its own photo, which is moved about it."""
    assert subject.box is not None
    size = (subject.box[2:] - subject.box[:2])[::-1]
    centre = (subject.box[:2] + subject.box[2:])[::-1] / 2
    scale = SCENE_SIDE * random.uniform(0.28, 0.75) / size.max() * np.exp(random.normal(0, 0.1, 2))
    new_size = np.minimum(size * scale, SCENE_SIDE)
    new_centre = new_size / 2 + random.random(2) * (SCENE_SIDE - new_size)
    linear = _rotation(random, _MOST_TILT) * scale * (random.choice([-1, 1]), 1)
    transform = np.column_stack([linear, new_centre - linear @ centre])
    pixels = cv2.warpAffine(subject.pixels, transform, (SCENE_SIDE, SCENE_SIDE), borderMode=cv2.BORDER_REPLICATE)
    return Scene(pixels, np.concatenate([(new_centre - new_size / 2)[::-1], (new_centre + new_size / 2)[::-1]]))


def _pasted(pixels: Array, background: Array, random: np.random.Generator) -> Scene:
    """On a picture or a plain ground, with a hard or a soft edge."""
    canvas = resize_region(background, (SCENE_SIDE, SCENE_SIDE))
    if random.random() < 0.2:
        canvas[:] = random.choice([0, 255, int(random.integers(256))])
    share = min(np.exp(random.uniform(np.log(0.26), np.log(1.1))), 1)
    height, width = (max(round(side * share * SCENE_SIDE / max(pixels.shape)), 4) for side in pixels.shape[:2])
    top, left = random.integers(SCENE_SIDE - height + 1), random.integers(SCENE_SIDE - width + 1)
    softness = random.choice([1e-3, random.uniform(0.02, 0.15)])
    down, across = (
        np.minimum((0.5 - abs((np.arange(side, dtype=np.float32) + 0.5) / side - 0.5)) / np.float32(softness), 1)
        for side in (height, width)
    )
    opacity = np.outer(down, across)
    place = canvas[top : top + height, left : left + width]
    place[:] = cv2.blendLinear(resize_region(pixels, (height, width)), place, opacity, 1 - opacity)
    return Scene(canvas, np.array([top, left, top + height, left + width], float))
