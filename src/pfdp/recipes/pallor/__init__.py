"""Anaemia-like pallor from the eye or the tongue."""

from pfdp.recipes.registry import Option, RecipeEntry

_OPTIONS = [
    Option(name="variant", choices=["M1", "M2"], help="With --paper: the paper's model."),
    Option(name="first", metavar="CLASS", help="With --paper: the class that the hierarchy splits off first."),
]
ENTRIES = [
    RecipeEntry(
        name="pallor-eye",
        classifier="EyePallorClassifier",
        summary="Pallor from the inside of the lower eyelid.",
        options=_OPTIONS,
    ),
    RecipeEntry(
        name="pallor-tongue",
        classifier="TonguePallorClassifier",
        summary="Pallor from the tongue.",
        options=_OPTIONS,
    ),
]
