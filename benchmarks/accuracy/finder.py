"""The throat model on photos as people take them. Finder and templates are both fitted without the photos judged."""

import pickle
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import pfdp
from benchmarks.bundled.pictures import pictures, throat_finder
from benchmarks.pages import markdown, rewrite
from pfdp.learn.folds import group_folds
from pfdp.recipes import ThroatClassifier

PAGE = "docs/throat.md"
FOLDS = 5
#: The finders take most of the time, so they are kept until this folder is removed.
KEPT = Path("build/finders")
OTHERS = {
    "class1": "Mouths, class 1: the throat in full view",
    "class2": "Mouths, class 2: partly in view",
    "class3": "Mouths, class 3: barely in view",
    "class4": "Mouths, class 4: hidden",
    "mouth_lesion": "Lesions of the lips, gums and tongue",
    "meat": "Raw meat",
    "tongue_colour": "Cropped tongues",
    "tongue_masks": "Tongues in a face",
    "eye": "Eyes",
    "xray": "Chest X-rays",
}


def split(fold):
    """The pictures to fit on, and those to judge."""
    everything = pictures()
    kinds = np.unique([one.kind for one in everything], return_inverse=True)[1]
    rows = group_folds(kinds, np.array([one.group for one in everything]), FOLDS, 0)[fold]
    return [[everything[row] for row in part] for part in rows]


def finder_without(fold):
    path = KEPT / f"{fold}.pickle"
    if not path.exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(throat_finder(split(fold)[0], workers=1)))
    return pickle.loads(path.read_bytes())


def pasted(image, mouth, random):
    """Over the place where the mouth's own throat would be."""
    width = round(mouth.shape[1] * random.uniform(0.3, 0.7))
    height = min(round(width * image.shape[0] / image.shape[1]), mouth.shape[0])
    top, left = max(round(0.37 * mouth.shape[0] - height / 2), 0), (mouth.shape[1] - width) // 2
    scene = mouth.copy()
    scene[top : top + height, left : left + width] = pfdp.resize(image, (height, width))
    return scene


def warped(image, transform, border):
    return cv2.warpAffine(image, np.array(transform, float), image.shape[1::-1], borderMode=border)


def changed(image, mouth, random):
    height, width = image.shape[:2]
    down, across = [(1, 0), (-1, 0), (0, 1), (0, -1)][random.integers(4)]
    shift = [[1, 0, across * (width // 4)], [0, 1, down * (height // 4)]]
    spare = max(width * 16 // 9 - height, 0)
    tilt = cv2.getRotationMatrix2D((width / 2, height / 2), random.choice([-20, 20]), 1)
    return {
        "Close-ups": image,
        "Pasted into a mouth, at 30 to 70% of its width": pasted(image, mouth, random),
        "Shifted by a quarter, which is lost": warped(image, shift, cv2.BORDER_CONSTANT),
        "Padded to 9:16": np.pad(image, [(spare // 2, spare - spare // 2), (0, 0), (0, 0)]),
        "Turned by one, two or three quarters": np.rot90(image, random.integers(1, 4)),
        "Tilted by 20 degrees": warped(image, tilt, cv2.BORDER_REFLECT),
        "Under a bluish light": np.uint8((image * np.array([0.8, 1, 1.3])).clip(0, 255)),
        "Mirrored": image[:, ::-1],
        "With 15% more light": np.uint8(np.minimum(image * 1.15, 255).round()),
        "With 15% less light": np.uint8((image * 0.85).round()),
        "As a JPEG of quality 70": cv2.imencode(".jpg", image[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes(),
    }


def judge(fold):
    """Pairs of a picture and its result, by the row of a table."""
    train, test = split(fold)
    throats = [one for one in train if one.kind in ("normal", "pharyngitis")]
    recipe = ThroatClassifier(finder=finder_without(fold), workers=1)
    model = recipe.fit(*zip(*[(one.path, one.kind, one.group) for one in throats], strict=True)).model_
    mouths = [pfdp.read_image(one.path) for one in test if one.kind == "class4"]
    random, rows = np.random.default_rng(fold), []
    for picture in test:
        if picture.kind in model.classes:
            versions = changed(pfdp.read_image(picture.path), mouths[random.integers(len(mouths))], random)
            rows += [(title, picture, model.judge(image)) for title, image in versions.items()]
        else:
            rows.append((picture.kind, picture, model.judge(picture.path)))
    return rows


def throat_row(title, pairs, close_ups):
    sick = np.array([picture.kind == "pharyngitis" for picture, _ in pairs])
    judged = np.array([result.label is not None for _, result in pairs])
    results = [result for _, result in pairs if result.label]
    flagged = np.array([result.label == "pharyngitis" for result in results])
    certain = np.array([not result.uncertain for result in results])
    kept = [new.label == old.label for (_, new), (_, old) in zip(pairs, close_ups, strict=True) if old.label]
    return [
        title,
        f"{judged[sick].mean():.1%}, {judged[~sick].mean():.1%}",
        f"{balanced_accuracy_score(sick[judged], flagged):.3f}",
        f"{roc_auc_score(sick[judged], [result.score for result in results]):.3f}",
        f"{1 - certain.mean():.0%}",
        f"{(flagged != sick[judged])[certain].mean():.1%}",
        f"{np.mean(kept):.0%}",
    ]


def is_on(box, truth):
    """Whether two boxes share at least half of their union."""
    common = np.maximum(np.minimum(box[2:], truth[2:]) - np.maximum(box[:2], truth[:2]), 0).prod()
    return 3 * common >= sum(np.subtract(one[2:], one[:2]).prod() for one in (box, truth))


def other_row(title, pairs):
    judged = [(picture, result) for picture, result in pairs if result.label]
    placed = sum(is_on(result.box, picture.box) for picture, result in judged) if pairs[0][0].box else ""
    flagged = sum(result.label == "pharyngitis" for _, result in judged)
    return [title, len(pairs), len(judged), placed, flagged]


def main():
    found = defaultdict(list)
    with ProcessPoolExecutor() as processes:
        for rows in processes.map(judge, range(FOLDS)):
            for title, picture, result in rows:
                found[title].append((picture, result))
    head = ["The 271 throats", "Judged: sick, normal", "Balanced accuracy", "AUROC", "Uncertain", "Wrong, of the rest"]
    changes = [title for title in found if title not in (*OTHERS, "scene")]
    rows = [throat_row(title, found[title], found["Close-ups"]) for title in changes]
    rewrite(PAGE, "framing", markdown([*head, "Same label"], rows))
    rows = [other_row(title, found[kind]) for kind, title in OTHERS.items()]
    rewrite(PAGE, "others", markdown(["Other pictures", "Number", "Judged", "Box on the throat", "Flagged"], rows))
