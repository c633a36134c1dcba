import numpy as np

import pfdp
from benchmarks.inputs import DATA
from benchmarks.pages import markdown, rewrite


def dice(segment, name, one):
    try:
        found = segment(one.image)[name]
    except pfdp.Unusable:
        return 0
    truth = pfdp.read_image(one.mask, gray=True) > 127
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def main():
    rows = []
    for folder, segment, name in [
        ("tongue_masks", pfdp.segment_tongue, "tongue"),
        ("eye", pfdp.segment_eye, "conjunctiva"),
    ]:
        scores = np.array([dice(segment, name, one) for one in pfdp.read_labelled(DATA / folder / "labels.csv").images])
        tuned, new = scores[::2], scores[1::2]
        rows.append([name, len(new), f"{new.mean():.3f}", f"{new.min():.2f}", f"{tuned.mean():.3f}"])
    head = ["Region", "Images held out", "Mean Dice", "Worst", "Mean on the half it was tuned on"]
    rewrite("docs/pallor.md", "dice", markdown(head, rows))
