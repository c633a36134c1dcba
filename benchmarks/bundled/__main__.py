"""Refits the bundled model, its finder first: python -m benchmarks.bundled"""

import sys

from benchmarks.bundled.pictures import pictures, throat_finder
from benchmarks.inputs import DATA
from pfdp.models.loading import BUNDLED
from pfdp.recipes import ThroatClassifier

if DATA is None:
    sys.exit("PFDP_DATA must name the folder of real images")
recipe = ThroatClassifier(finder=throat_finder(pictures()))
for result in recipe.fit_data(DATA / "throat/labels.csv"):
    print(f"left out {result.path}: {result.problem}")
recipe.model_.about["measured"]["method"] += "; the finder has seen their photos"
recipe.save(BUNDLED["throat"])
print(recipe.model_.about)
