"""The templates alone. The bundled finder has seen these photos, so it is left out."""

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import pfdp
from benchmarks.inputs import DATA
from benchmarks.pages import figure, markdown, rewrite
from pfdp.learn import evaluate
from pfdp.recipes import ThroatClassifier
from pfdp.recipes.throat.sweeps import sweeps

PAGE = "docs/throat.md"
PAPERS_SWEEPS = [72.56, 71.14, 70.28, 69.12, 68.62, 72.56, 71.34, 70.28, 68.12, 67.52]
PAPERS_SWEEPS += [69.23, 70.34, 71.12, 68.12, 69.42, 71.23, 72.11, 71.24, 72.56]


def decisions(data):
    variants = {
        "default": {},
        "`--templates 16`": {"templates": 16},
        "`--copies 1`": {"copies": 1},
        "`--sensitivity 0.95`": {"sensitivity": 0.95},
        "`--decision rules`": {"decision": "rules"},
        "`--decision any`": {"decision": "any"},
        "`--paper --patches`": {"paper": True, "patches": DATA / "throat_patches"},
    }
    names = ["balanced_accuracy", "sensitivity", "specificity", "auroc"]
    found = {
        title: evaluate(ThroatClassifier(finder=False, **options), data).summary for title, options in variants.items()
    }
    rows = [[title, *(figure(summary, name) for name in names)] for title, summary in found.items()]
    border = found["default"]["baselines"]["border"]
    rows.append(["Border pixels only", f"{border['balanced_accuracy']:.3f}", "", "", f"{border['auroc']:.3f}"])
    table = markdown(["Options", "Balanced accuracy", "Sensitivity", "Specificity", "AUROC"], rows)
    rewrite(PAGE, "decisions", f"{table}\n\nRefused: {found['default']['refused']} of {len(data.images)} photos.")


def learning_curve(images, truth, groups):
    random, rows = np.random.default_rng(0), []
    for size in (10, 20, 40, 80, 160):
        scores = []
        for draw in range(20):
            train = np.concatenate([random.choice(np.flatnonzero(truth == k), size // 2, False) for k in (0, 1)])
            test = ~np.isin(groups, groups[train])
            fitted = ThroatClassifier(finder=False, seed=draw).fit(images[train], truth[train], groups[train])
            chance = fitted.predict_proba(images[test])[:, 1]
            scores.append((balanced_accuracy_score(truth[test], chance >= 0.5), roc_auc_score(truth[test], chance)))
        rows.append([size, *(f"{one.mean():.3f} ({one.min():.2f} to {one.max():.2f})" for one in np.transpose(scores))])
    rewrite(PAGE, "curve", markdown(["Photos fitted on", "Balanced accuracy", "AUROC"], rows))


def main():
    data = pfdp.read_labelled(DATA / "throat/labels.csv")
    paths, truth, groups = np.array(data.images), np.array(data.labels) != "normal", np.array(data.groups)
    decisions(data)
    learning_curve(np.stack([pfdp.read_image(path, 256) for path in paths]), truth, groups)
    found = sweeps(DATA / "throat_patches", data, ("normal", "pharyngitis"))
    rows = [
        [title, f"{claim / 100:.3f}", f"{figures['balanced_accuracy']:.3f}"]
        for (title, figures), claim in zip(found.items(), PAPERS_SWEEPS, strict=True)
    ]
    rewrite(PAGE, "sweeps", markdown(["Variant", "The paper's accuracy", "Balanced accuracy here"], rows))
