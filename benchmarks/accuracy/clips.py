"""How steady the answer for a clip is. The shake is synthetic: each take moves one real photo about."""

from itertools import combinations

import cv2
import numpy as np

import pfdp
from benchmarks.inputs import DATA
from benchmarks.pages import markdown, rewrite
from pfdp.io.images.clips import read_clip
from pfdp.learn.folds import group_folds
from pfdp.recipes import ThroatClassifier
from tests.cameras import clip_of

FRAMES = 15
TAKES = 3
FOLDS = 3
#: The longest sides of frames. A throat is a small part of an uncropped photo, and needs the pixels.
CLOSE_UP, UNCROPPED = 384, 640
#: The most that a frame is moved across and down, turned (in degrees), zoomed and brightened.
REACH = np.array([0.03, 0.03, 3, 0.03, 0.05])
#: The sensor's, in levels.
NOISE = 2


def take_of(photo, random):
    """An H.264 clip. A third of each movement lasts for the whole take, as when the phone is held anew."""
    height, width = photo.shape[:2]
    poses = REACH * (random.uniform(-1, 1, len(REACH)) + 2 * random.uniform(-1, 1, (FRAMES, len(REACH)))) / 3
    frames = []
    for across, down, degrees, zoom, light in poses:
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1 + REACH[3] + zoom)
        matrix[:, 2] += across * width, down * height
        moved = cv2.warpAffine(photo, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
        noise = NOISE * random.standard_normal((height, width, 1), np.float32)
        frames.append((moved * np.float32(1 + light) + noise).round().clip(0, 255).astype(np.uint8))
    return clip_of(frames, crf=23)


def labels_of_takes(model, path, seed, longest_side):
    """For each take: the label of each frame alone, and that of the clip. None stands for a refusal."""
    photo = pfdp.read_image(path)
    scale = min(longest_side / max(photo.shape), 1)
    photo = pfdp.resize(photo, [2 * round(side * scale / 2) for side in photo.shape[:2]])
    random = np.random.default_rng(seed)
    takes = []
    for _ in range(TAKES):
        clip = take_of(photo, random)
        alone = [result.label for result in model.screen(read_clip(clip), workers=1)]
        takes.append((alone, model.screen(clip, workers=1)[0].label))
    return takes


def row(title, cases):
    mixed = np.mean([len(set(alone) - {None}) > 1 for takes in cases for alone, _ in takes])
    pairs = [pair for takes in cases for pair in combinations(takes, 2)]
    single = np.mean([first[0][0] != second[0][0] for first, second in pairs])
    pooled = np.mean([first[1] != second[1] for first, second in pairs])
    flipped = np.mean([len({first[1], second[1]} - {None}) > 1 for first, second in pairs])
    answered = np.mean([label is not None for takes in cases for _, label in takes])
    return [title, len(cases), *(f"{share:.1%}" for share in (answered, mixed, single, pooled, flipped))]


def main():
    bundled = pfdp.load_model("throat")
    throats = pfdp.read_labelled(DATA / "throat/labels.csv")
    paths, labels, groups = np.array(throats.images), np.array(throats.labels), np.array(throats.groups)
    held_out = []
    for train, test in group_folds((labels != "normal").astype(int), groups, FOLDS, 0):
        model = ThroatClassifier().fit(paths[train].tolist(), labels[train], groups[train]).model_
        held_out += [labels_of_takes(model, str(paths[index]), index, CLOSE_UP) for index in test]
    rows = [row("Close-ups of throats, by templates fitted without them", held_out)]
    for title, name, side in [
        ("Phone photos of mouths", "mouths", UNCROPPED),
        ("Lesions and meat", "not_throat", CLOSE_UP),
    ]:
        photos = pfdp.read_labelled(DATA / name / "labels.csv").images
        rows.append(row(title, [labels_of_takes(bundled, path, seed, side) for seed, path in enumerate(photos)]))
    head = ["Photos", "Number", "Clips answered", "Clips whose frames get both labels"]
    head += ["One frame's answer changes between takes", "The clip's answer changes", "From one label to the other"]
    rewrite("docs/frames.md", "steadiness", markdown(head, rows))
