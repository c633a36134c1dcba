"""Pneumonia and covid from a chest X-ray."""

from pfdp.recipes.registry import Option, RecipeEntry

ENTRIES = [
    RecipeEntry(
        name="xray",
        classifier="XrayClassifier",
        summary="Pneumonia and covid from a chest X-ray.",
        options=[Option(name="classifier", choices=["logistic", "svm"], help="With --paper.  [default: logistic]")],
    ),
]
