"""Any classes of any kind of image."""

from pfdp.recipes.registry import Option, RecipeEntry

#: The families of features, in the order in which a model holds them.
FAMILIES = ("ranges", "colour", "kaze", "lbp", "frangi")

ENTRIES = [
    RecipeEntry(
        name="custom",
        classifier="CustomClassifier",
        summary="Any classes of any images, with or without masks.",
        options=[
            Option(
                name="features",
                type=list,
                metavar="NAME,...",
                help=f"Any of {', '.join(FAMILIES)}.  [default: those that help in cross-validation]",
            ),
        ],
    ),
]
