"""The real pictures that the bundled finder is fitted and measured on.

`mouth_boxes.csv` holds model-labelled boxes around the throats of Mallampati classes 1 and 2.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from benchmarks.inputs import DATA
from pfdp.learn import fit_finder

EFFORT = 3
FOLDERS = ("throat", "mouths", "not_throat", "tongue_colour", "tongue_masks", "eye", "xray")
#: How often each kind of picture is given to a fit. Real mouths are few, and they matter most.
#: Class 3 barely shows the throat, so it is an example of neither kind.
AS_SUBJECT = {"normal": 1, "pharyngitis": 1, "class1": 3, "class2": 2}
AS_OTHER = {"class4": 4, "mouth_lesion": 2, "meat": 1, "tongue_masks": 1, "eye": 1, "scene": 4}
#: Large sets of like pictures give only every so many.
THINNED = {"tongue_colour": 3, "xray": 16}


@dataclass(frozen=True)
class Picture:
    path: Path
    kind: str
    group: str
    box: tuple | None = None


def pictures():
    with Path(__file__).with_name("mouth_boxes.csv").open() as file:
        boxes = {DATA / "mouths" / path: tuple(map(int, box)) for path, *box in list(csv.reader(file))[1:]}
    found = [Picture(path, "scene", path.parent.name) for path in sorted(DATA.glob("pairs/*/1.png"))]
    for folder in FOLDERS:
        with (DATA / folder / "labels.csv").open() as file:
            for row in csv.DictReader(file):
                path = DATA / folder / row["path"]
                kind = row["label"] if folder in ("throat", "mouths", "not_throat") else folder
                box = boxes[path] if kind in ("class1", "class2") else None
                found.append(Picture(path, kind, f"{folder}/{row['group']}", box))
    return found


def throat_finder(chosen, workers=None):
    subjects = [one for one in chosen for _ in range(AS_SUBJECT.get(one.kind, 0))]
    others = [one for one in chosen for _ in range(AS_OTHER.get(one.kind, 0))]
    for kind, step in THINNED.items():
        others += [one for one in chosen if one.kind == kind][::step]
    return fit_finder(
        [one.path for one in subjects],
        [one.path for one in others],
        boxes=[one.box for one in subjects],
        effort=EFFORT,
        workers=workers,
    )
