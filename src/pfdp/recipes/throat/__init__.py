"""Pharyngitis from a throat photo, after the PFDP paper."""

from pathlib import Path

from pfdp.recipes.registry import FINDER, Figures, Option, RecipeEntry, Study, StudyInput


def _sweep(given: StudyInput) -> Figures:
    # Imported here, since the help must show on the base install.
    from pfdp.io.tables.labelled import read_labelled
    from pfdp.recipes.throat.sweeps import sweeps

    labelled = read_labelled(given.data, given.label, **given.reading)
    return sweeps(given.options["patches"], labelled, given.classes)


ENTRIES = [
    RecipeEntry(
        name="throat",
        classifier="ThroatClassifier",
        summary="Pharyngitis from a photo of a throat.",
        options=[
            FINDER,
            Option(
                name="decision", choices=["score", "rules", "any"], help="How the templates decide.  [default: score]"
            ),
            Option(name="templates", type=int, help="How many to keep, up to 32."),
            Option(name="at_least", type=int, help="The rules that must hold.  [default: most]"),
            Option(name="patches", type=Path, help="A folder of exudate patches."),
            Option(name="copies", type=int, help="Copies of each photo; 1 is no augmentation."),
        ],
        studies=[
            Study(
                name="sweep",
                help="With --paper and --patches: vary the window, the region and the templates.",
                needs=["paper", "patches"],
                key="sweeps",
                title="The paper's sweeps",
                measure=_sweep,
            ),
        ],
    ),
]
