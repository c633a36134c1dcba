"""The eye's default on conjunctivas from two countries, as they were cut out for publication."""

from itertools import compress

import pfdp
from benchmarks.inputs import DATA
from benchmarks.pages import figure, markdown, rewrite
from pfdp.learn import evaluate
from pfdp.recipes import EyePallorClassifier


def only(data, site):
    kept = [one == site for one in data.sites]
    return pfdp.Labelled(*(list(compress(column, kept)) for column in (data.images, data.labels, data.groups)))


def main():
    data = pfdp.read_labelled(DATA / "eye_cutouts" / "labels.csv", site="site")
    together = evaluate(EyePallorClassifier(), data).summary
    rows = []
    for site in sorted(set(data.sites)):
        own = only(data, site)
        tested = f"{site}: {own.labels.count('anaemic')} anaemic of {len(own.labels)}"
        fits = {
            "both sites": together["sites"][site],
            "that site": evaluate(EyePallorClassifier(), own).summary,
            "the other site": together["sites_left_out"][site],
        }
        for fitted_on, summary in fits.items():
            figures = [figure(summary, name) for name in ("auroc", "sensitivity", "specificity")]
            rows.append([tested, fitted_on, *figures, summary["refused"]])
    head = ["Tested on", "Fitted on", "AUROC", "Sensitivity", "Specificity", "Refused"]
    rewrite("docs/pallor.md", "cut-outs", markdown(head, rows))
