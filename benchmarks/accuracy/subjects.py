"""How well each recipe's models know their subject, on images of groups that they were not fitted on."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

import pfdp
from benchmarks.inputs import DATA
from benchmarks.pages import markdown, rewrite
from pfdp import recipes
from pfdp.learn.folds import group_folds

FOLDS = 3
#: In each fold, so many held-out images are turned, and so many of each other set are screened.
MOST_TRIED = 60
#: Of the training images, in one more fit.
STRAY_SHARE = 0.03

NOT_FILMS = ["throat", "tongue_colour", "eye", "not_throat", "pairs", "negatives", "grey throats"]
NOT_TONGUES = ["throat", "xray", "eye", "not_throat", "pairs"]
NOT_EYES = ["throat", "xray", "tongue_colour", "not_throat", "pairs"]
NOT_THROATS = ["xray", "tongue_colour", "eye", "not_throat", "pairs"]


class Job(NamedTuple):
    title: str
    recipe: pfdp.learn.Recipe
    data: str
    #: Sets of other subjects. The first gives the strays.
    others: list[str]
    with_masks: bool = False


JOBS = [
    Job("`xray`", recipes.XrayClassifier(), "xray", NOT_FILMS),
    Job("`tongue`", recipes.TongueClassifier(), "tongue_coating", NOT_TONGUES),
    Job("`pallor-tongue`", recipes.TonguePallorClassifier(), "tongue_colour", NOT_TONGUES),
    Job("`pallor-eye`", recipes.EyePallorClassifier(), "eye", NOT_EYES),
    Job("`pallor-eye`, with masks", recipes.EyePallorClassifier(), "eye", NOT_EYES, with_masks=True),
    Job("`pallor-eye`", recipes.EyePallorClassifier(), "eye_cutouts", NOT_EYES),
    Job("`throat`", recipes.ThroatClassifier(), "throat", NOT_THROATS),
    Job("`throat --no-finder`", recipes.ThroatClassifier(finder=False), "throat", NOT_THROATS),
    # The checks do not depend on the features, and one family fits far sooner than all.
    Job("`custom`", recipes.CustomClassifier(features="kaze"), "xray", NOT_FILMS),
    Job("`custom`", recipes.CustomClassifier(features="kaze", positive="severe"), "tongue_fissure", NOT_TONGUES),
    Job("`custom`", recipes.CustomClassifier(features="kaze"), "throat", NOT_THROATS),
    Job(
        "`custom`",
        recipes.CustomClassifier(features="kaze", positive="meat"),
        "not_throat",
        ["xray", "throat", "eye", "pairs"],
    ),
]


def read(name, with_masks=False):
    """The images, labels and groups."""
    data = pfdp.read_labelled(DATA / name / "labels.csv")
    images = [one.image if isinstance(one, pfdp.Masked) and not with_masks else one for one in data.images]
    return images, np.array(data.labels), np.array(data.groups, object)


def some(items):
    return [items[row] for row in np.random.default_rng(0).permutation(len(items))[:MOST_TRIED]]


@cache
def others(name):
    if name == "negatives":
        return [~pfdp.read_image(film) for film in others("xray")]
    if name == "grey throats":
        return [pfdp.read_image(photo, gray=True) for photo in others("throat")]
    return some(read(name)[0])


def turned(image, turn):
    if isinstance(image, pfdp.Masked):
        return pfdp.Masked(turned(image.image, turn), turned(image.mask, turn) > 127)
    return np.rot90(pfdp.read_image(image), turn)


def changed_verdicts(model, image):
    """For each of three turns, whether it gets a verdict that the image as it is does not."""
    upright, *rest = model.screen([turned(image, turn) for turn in range(4)])
    return [result.label not in (None, upright.label) for result in rest]


def measure(job):
    images, labels, groups = read(job.data, job.with_masks)
    refused, changed, judged = [], [], defaultdict(list)
    for train, test in group_folds(labels, groups, FOLDS, seed=0):
        model = clone(job.recipe).fit([images[row] for row in train], labels[train], groups[train]).model_
        refused += [result.label is None for result in model.screen([images[row] for row in test])]
        for row in some(test):
            changed += changed_verdicts(model, images[row])
        for name in job.others:
            judged[name] += [result.label is not None for result in model.screen(others(name))]
    worst = max(judged, key=lambda name: np.mean(judged[name]))
    share = np.mean(judged[worst])
    return [
        f"{np.mean(refused):.1%}",
        f"{np.mean(changed):.1%}",
        f"{np.concatenate(list(judged.values())).mean():.1%}",
        f"{share:.1%} ({worst})" if share else "0.0%",
    ]


def strays_left_out(job):
    """Of a few images of another subject, and of the real ones, among up to 200."""
    images, labels, groups = read(job.data, job.with_masks)
    rows = np.random.default_rng(0).permutation(len(images))[:200]
    strays = others(job.others[0])[: round(STRAY_SHARE * len(rows))]
    data = pfdp.Labelled(
        [*strays, *(images[row] for row in rows)],
        [*labels[rows[: len(strays)]], *labels[rows]],
        [*map(str, strays), *groups[rows]],
    )
    left_out = {result.path for result in clone(job.recipe).fit_data(data)}
    found = len(left_out & set(map(str, strays)))
    return [f"{found} of {len(strays)}", f"{len(left_out) - found} of {len(rows)}"]


def main():
    rows = []
    for job in JOBS:
        rows.append([job.title, f"`{job.data}`", *measure(job), *strays_left_out(job)])
        print(rows[-1], flush=True)
    head = ["Real refused", "Turned: another verdict", "Other subjects judged", "Worst set", "Strays left out"]
    rewrite("docs/subjects.md", "subjects", markdown(["Recipe", "Data", *head, "Real left out"], rows))
