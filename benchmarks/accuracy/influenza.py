import tempfile
import time
import timeit
from collections import defaultdict
from pathlib import Path

import pfdp
from benchmarks.inputs import DATA, photos
from benchmarks.pages import duration, figure, markdown, rewrite
from pfdp.learn import evaluate
from pfdp.recipes import InfluenzaClassifier, ThroatClassifier
from tests.cohorts import simulate

PAGE = "docs/influenza.md"


def views(folder):
    data, groups = pfdp.read_labelled(DATA / "throat/labels.csv"), defaultdict(dict)
    for path, label, group in zip(data.images, data.labels, data.groups, strict=True):
        groups[group][path] = label
    groups = {name: own for name, own in groups.items() if len(set(own.values())) == 1}
    labels = [next(iter(own.values())) for own in groups.values()]
    cohort, rows = pfdp.Cohort([pfdp.Patient(list(own), name=name) for name, own in groups.items()], labels), []
    kept = [(path, label, name) for name, own in groups.items() for path, label in own.items()]
    single = pfdp.Labelled(*map(list, zip(*kept, strict=True)))
    for title, recipe, cases, fit, one in [
        (
            "Multi-view network, 206 groups",
            InfluenzaClassifier(finder=False),
            cohort,
            [cohort],
            pfdp.Patient(photos()[:1]),
        ),
        (
            f"Templates, their {len(kept)} photos",
            ThroatClassifier(finder=False),
            single,
            [single.images, single.labels, single.groups],
            photos()[0],
        ),
    ]:
        summary, start = evaluate(recipe, cases, repeats=1).summary, time.perf_counter()
        brief = {"epochs": 1} if cases is cohort else {}  # size and speed do not depend on the epochs
        recipe.set_params(**brief).fit(*fit)
        fitting = duration(time.perf_counter() - start) + " with `--epochs 1`" * bool(brief)
        recipe.save(folder / "model")
        model = pfdp.load_model(folder / "model")
        verdict = min(timeit.repeat(lambda: model.screen(one, workers=1), number=1, repeat=30))  # noqa: B023
        size = f"{(folder / 'model').stat().st_size / 1e3:,.0f} kB"
        rows.append(
            [
                title,
                figure(summary, "auroc"),
                figure(summary, "balanced_accuracy"),
                fitting,
                duration(verdict),
                size,
            ]
        )
    rewrite(
        PAGE, "views", markdown(["Model", "AUROC", "Balanced accuracy", "Fit", "One photo, one thread", "File"], rows)
    )


def clinical():
    rows = []
    for name, label in [("influenza", "influenza"), ("strep", "radt")]:
        data = DATA / f"clinical/{name}.csv"
        ours, paper = (evaluate(InfluenzaClassifier(paper=flag), data, label=label).summary for flag in (False, True))
        logistic = ours["components"]["logistic regression"]["auroc"]
        rows.append(
            [f"{name}, {ours['cases']} patients", figure(ours, "auroc"), figure(paper, "auroc"), f"{logistic:.3f}"]
        )
    rewrite(PAGE, "clinical", markdown(["Table", "Default", "`--paper`", "Its logistic member, first shuffle"], rows))


def fusion(folder):
    found = {}
    for shuffled in (False, True):
        table = simulate(folder, 240, frames=1, shuffled=shuffled)
        recipe = InfluenzaClassifier(inner_folds=3, epochs=3)
        found[shuffled] = evaluate(recipe, table, label="flu", folds=3).summary["components"]
    rows = [
        [
            name,
            f"{one['auroc']:.3f}",
            one.get("delong_p", "") if one.get("delong_p") != 0 else "under 0.0001",
            *(f"{one[key]:z.2f}" if key in one else "" for key in ("nri_positives", "nri_negatives", "idi")),
            f"{found[True][name]['auroc']:.3f}",
        ]
        for name, one in found[False].items()
    ]
    head = ["Score", "AUROC", "DeLong p", "NRI, positives", "NRI, negatives", "IDI", "AUROC on shuffled labels"]
    rewrite(PAGE, "fusion", markdown(head, rows))


def main():
    with tempfile.TemporaryDirectory() as folder:
        views(Path(folder))
        clinical()
        fusion(Path(folder))
