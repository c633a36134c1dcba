"""A simulated cohort: synthetic throats and symptoms, each with its own independent evidence of the label."""

import csv

import numpy as np
from PIL import Image

import pfdp
from pfdp.cli.synthetic import draw_throat


def simulate(folder, patients, *, frames=2, agree=0.8, seed=0, shuffled=False):
    """Writes a table and its frames. The throat agrees with the label in a share `agree`; the last frame is blurred."""
    random, rows = np.random.default_rng(seed), []
    truth = np.arange(patients) % 2
    labels = random.permutation(truth) if shuffled else truth
    for number, (ill, label) in enumerate(zip(truth, labels, strict=True)):
        inflamed = ill if random.random() < agree else 1 - ill
        clinical = {
            "temperature": f"{37.3 + 0.8 * ill + random.normal(0, 0.5):.1f}".replace(".", ","),
            "cough": random.choice(["yes", "no", ""], p=[0.35 + 0.2 * ill, 0.55 - 0.2 * ill, 0.1]),
            "ward": random.choice(["North", "South", "East"]),
        }
        for frame in range(frames + 1):
            image, name = draw_throat(inflamed, seed + 10 * number + frame), f"{number}-{frame}.jpg"
            Image.fromarray(image if frame < frames else np.uint8(pfdp.gaussian(image, 6))).save(
                folder / name, quality=92
            )
            rows.append({"path": name, "group": f"p{number}", "flu": ["no", "yes"][label], "frame": frame, **clinical})
    with open(folder / "cohort.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    return folder / "cohort.csv"
