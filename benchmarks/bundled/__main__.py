"""Refits the bundled model, its finder first: python -m benchmarks.bundled"""

import sys

from benchmarks.bundled.pictures import pictures, throat_finder
from benchmarks.inputs import DATA
from pfdp.models.loading import BUNDLED
from pfdp.recipes import ThroatClassifier

#: Apps show them with each answer.
LIMITS = [
    "It sees visible, mostly exudative, pharyngitis, and can miss a throat that is only red.",
    "A normal result means only that it saw no signs.",
    "It does not tell strep from a viral infection.",
    "Every sore throat that it has been measured on comes from one collection of close-ups from the web.",
]

if DATA is None:
    sys.exit("PFDP_DATA must name the folder of real images")
recipe = ThroatClassifier(finder=throat_finder(pictures()))
for result in recipe.fit_data(DATA / "throat/labels.csv"):
    print(f"left out {result.path}: {result.problem}")
recipe.model_.about["measured"]["method"] += "; the finder has seen their photos"
recipe.model_.about["limits"] = LIMITS
recipe.save(BUNDLED["throat"])
print(recipe.model_.about)
