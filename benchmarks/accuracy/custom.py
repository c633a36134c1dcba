"""The recipe `custom`, with no options, beside the recipe that was made for each job."""

from benchmarks.inputs import DATA
from benchmarks.pages import figure, markdown, rewrite
from pfdp.learn import evaluate
from pfdp.recipes import CustomClassifier, ThroatClassifier, TongueClassifier, XrayClassifier

JOBS = [
    ("271 throats, 2 classes", "throat", ThroatClassifier()),
    ("1,000 X-rays, 4 classes", "xray", XrayClassifier()),
    ("284 tongue coatings, 3 classes", "tongue_coating", TongueClassifier()),
    ("254 tongue colours, 3 classes", "tongue_colour", TongueClassifier()),
    ("300 tongues, light or severe fissures", "tongue_fissure", TongueClassifier(positive="severe")),
]


def main():
    rows = []
    for title, folder, recipe in JOBS:
        data, custom = DATA / folder / "labels.csv", CustomClassifier(positive=recipe.positive)
        own, general = (evaluate(subject, data).summary for subject in (recipe, custom))
        custom.fit_data(data)
        figures = [figure(own, "auroc"), figure(general, "auroc"), figure(general, "balanced_accuracy")]
        refused = f"{own['refused']:g}, {general['refused']:g}"
        rows.append([title, f"`{recipe.name}`", *figures, refused, custom.model_.about["features"]])
        print(rows[-1], flush=True)
    head = ["Data", "Own recipe", "Its AUROC", "AUROC of `custom`", "Balanced accuracy of `custom`"]
    rewrite("docs/custom.md", "custom", markdown([*head, "Refused: own, `custom`", "Features kept"], rows))
