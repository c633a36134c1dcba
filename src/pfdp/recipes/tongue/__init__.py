"""The colour, coating and fissures of a tongue."""

from pfdp.recipes.registry import WEIGHTS, Option, RecipeEntry

ENTRIES = [
    RecipeEntry(
        name="tongue",
        classifier="TongueClassifier",
        summary="The colour, coating or fissures of a tongue.",
        options=[Option(name="backbone", metavar="NAME", help="With --paper: a timm model."), WEIGHTS],
    ),
]
