"""One answer for each patient from throat frames and symptoms."""

from pfdp.recipes.registry import FINDER, RATE_LIMITS, WEIGHTS, Option, RecipeEntry

ENTRIES = [
    RecipeEntry(
        name="influenza",
        classifier="InfluenzaClassifier",
        summary="One answer for each patient, from throat frames and symptoms.",
        extra="deep",
        options=[
            FINDER,
            Option(name="backbone", metavar="NAME", help="A timm model."),
            WEIGHTS,
            Option(
                name="columns",
                type=list,
                metavar="COLUMN,...",
                help="The clinical columns to use.  [default: all that look like clinical data]",
            ),
            Option(name="ignore", type=list, metavar="COLUMN,...", help="Columns to leave out."),
            Option(
                name="keep_extremes", type=list, metavar="COLUMN,...", help="Columns whose far-out values are real."
            ),
            Option(name="visit", metavar="COLUMN", help="What tells a patient's visits apart, so that each is a case."),
            Option(
                name="specificity",
                type=float,
                limits=RATE_LIMITS,
                help="The operating point, in place of --sensitivity.",
            ),
            Option(name="views", type=int, help="The most frames to keep of a patient.  [default: 5]"),
            Option(name="epochs", type=int, help="Passes over the photos for each network."),
            Option(name="inner_folds", type=int, help="The folds that are stacked and averaged.  [default: 5]"),
        ],
    ),
]
