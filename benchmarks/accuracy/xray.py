"""What a model of the X-ray paper's sources says of healthy adults from another archive."""

from collections import Counter

from benchmarks.inputs import DATA
from benchmarks.pages import markdown, rewrite
from pfdp.recipes import XrayClassifier


def main():
    recipe = XrayClassifier()
    recipe.fit_data(DATA / "xray/labels.csv")
    model = recipe.model_
    verdicts = Counter(result.label for result in model.screen(DATA / "xray_adults"))
    row = [verdicts.total(), *(verdicts[name] for name in model.classes), verdicts[None]]
    table = markdown(["Healthy adults", *(f"Called {name}" for name in model.classes), "Refused"], [row])
    cautions = "\n>\n".join(f"> {caution}" for caution in model.about["cautions"])
    rewrite(
        "docs/xray.md", "adults", f"{table}\n\nThe fit warns of this, and every screening repeats it:\n\n{cautions}"
    )
