from itertools import compress

import pfdp
from benchmarks.inputs import DATA
from benchmarks.pages import figure, markdown, rewrite
from pfdp.io.tables.labelled import Labelled
from pfdp.learn import evaluate
from pfdp.recipes import EyePallorClassifier, TongueClassifier, TonguePallorClassifier, XrayClassifier

FIVE = {"Precision": "ppv", "Recall": "sensitivity", "Accuracy": "accuracy", "F1": "f1", "Kappa": "kappa"}


def read(name):
    return pfdp.read_labelled(DATA / name / "labels.csv")


def main():
    xray, eye, colour = read("xray"), read("eye"), read("tongue_colour")
    kept = [label in ("viral", "bacterial") for label in xray.labels]
    children = Labelled(*(list(compress(column, kept)) for column in (xray.images, xray.labels, xray.groups)))
    unmasked = Labelled([one.image for one in eye.images], eye.labels, eye.groups)
    lines = [
        ("xray", "1,000 X-rays, 4 classes", "0.934", XrayClassifier(), xray),
        ("xray", "the 500 viral or bacterial", "", XrayClassifier(positive="bacterial"), children),
        ("tongue", "284 coatings, 3 classes", "0.992", TongueClassifier(), read("tongue_coating")),
        ("tongue", "254 colours, 3 classes", "0.992", TongueClassifier(), colour),
        ("pallor-tongue", "254 colours, 3 classes", "0.982", TonguePallorClassifier(), colour),
        ("pallor-eye", "65 eyes, 2 classes", "0.86", EyePallorClassifier(), unmasked),
        ("pallor-eye", "the same, with given masks", "", EyePallorClassifier(), eye),
    ]
    rows, runs = [], []
    for name, title, claim, recipe, data in lines:
        paper, ours = (evaluate(recipe.set_params(paper=flag), data).summary for flag in (True, False))
        figures = [figure(paper, "balanced_accuracy"), figure(ours, "balanced_accuracy"), figure(ours, "auroc")]
        border = f"{ours['baselines']['border']['balanced_accuracy']:.3f}"
        rows.append([f"`{name}`", title, claim, *figures, border, ours["refused"]])
        print(rows[-1], flush=True)
        for number, run in enumerate(paper["runs"] if name == "tongue" else [], 1):
            runs.append([title, number, *(f"{run[key]:.3f}" for key in FIVE.values())])
    head = ["Recipe", "Data", "Paper's claim", "`--paper`", "Default", "Default's AUROC", "Border only", "Refused"]
    rewrite("docs/recipes.md", "papers", markdown(head, rows))
    rewrite("docs/tongue.md", "runs", markdown(["Data", "Shuffle", *FIVE], runs))
    svm = evaluate(XrayClassifier(paper=True, classifier="svm"), xray).summary
    rewrite("docs/xray.md", "svm", f"With `--classifier svm`, balanced accuracy is {figure(svm, 'balanced_accuracy')}.")
    rows = [
        [variant, first, figure(evaluate(recipe, colour, repeats=1).summary, "balanced_accuracy")]
        for variant in ("M1", "M2")
        for first in ("regular", "light")
        for recipe in [TonguePallorClassifier(paper=True, variant=variant, first=first)]
    ]
    rewrite("docs/pallor.md", "orders", markdown(["`--variant`", "`--first`", "Balanced accuracy"], rows))
