"""The colour and coating of a tongue."""

from pfdp.recipes.registry import WEIGHTS, Option, RecipeEntry

ENTRIES = [
    RecipeEntry(
        name="tongue",
        classifier="TongueClassifier",
        summary="The colour or coating of a tongue.",
        options=[Option(name="backbone", metavar="NAME", help="With --paper: a timm model."), WEIGHTS],
    ),
]
