"""An evaluation's summary as tables of text, for the terminal and the report alike."""

from typing import Any

from pfdp.cli.jobs.output import located, printable

_WORDS = {
    "ppv": "PPV",
    "npv": "NPV",
    "fpr": "FPR",
    "fnr": "FNR",
    "f1": "F1",
    "auroc": "AUROC",
    "nri": "NRI",
    "idi": "IDI",
    "delong_p": "DeLong p",
}
_RUN_METRICS = ("balanced_accuracy", "accuracy", "ppv", "sensitivity", "f1", "kappa", "auroc")
_SECTIONS = {
    "components": "Components, and the ensemble's gain over each, in the first run",
    "baselines": "Baselines",
    "sweeps": "The paper's sweeps",
}

Rows = list[list[str]]


def overview(summary: dict[str, Any]) -> str:
    classes = summary["classes"]
    rates = f"The positive class is {classes[1]}" if len(classes) == 2 else "Rates are means over the classes"
    doubts = ""
    if summary["uncertain_share"] and summary["error_when_certain"] is not None:
        share, error = summary["uncertain_share"], summary["error_when_certain"]
        doubts = f" {share:.0%} of the verdicts are uncertain, and {error:.1%} of the others are wrong."
    return (
        f"{summary['cases']} cases in {summary['groups']} groups; {summary['method']}. "
        f"{summary['refused']} got no verdict and are left out of the figures. {rates}.{doubts}"
    )


def tables(summary: dict[str, Any]) -> dict[str, Rows]:
    """By title. The first row and the first column are headings."""
    classes, several = summary["classes"], len(summary["runs"]) > 1
    found = {
        "Results": [
            ["", "value", "95% interval"],
            *([_word(name), _cell(summary[name]), _cell(ends)] for name, ends in summary["intervals"].items()),
        ],
        "Confusion matrix" + ", first shuffle" * several: [
            ["labelled \\ called", *classes],
            *([name, *map(str, row)] for name, row in zip(classes, summary["confusion"], strict=True)),
        ],
    }
    if several:
        runs = [{name: run[name] for name in _RUN_METRICS} for run in summary["runs"]]
        found["Each shuffle"] = _rows({str(number): run for number, run in enumerate(runs, 1)})
    return found | {title: _rows(summary[name]) for name, title in _SECTIONS.items() if summary.get(name)}


def as_text(summary: dict[str, Any]) -> str:
    lines = [overview(summary)]
    for title, rows in tables(summary).items():
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["", title]
        for first, *rest in rows:
            lines.append("  ".join(["", first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))
    if summary.get("left_out"):
        lines += ["", "Columns left out", *(f"  {name}: {why}" for name, why in summary["left_out"].items())]
    if summary["problems"]:
        lines += ["", "Refused", *(f"  {located(one['path'], one['problem'])}" for one in summary["problems"])]
    return "\n".join(map(printable, lines))


def _rows(entries: dict[str, dict[str, Any]]) -> Rows:
    columns = list(dict.fromkeys(name for entry in entries.values() for name in entry))
    body = [[name, *(_cell(entry.get(column)) for column in columns)] for name, entry in entries.items()]
    return [["", *map(_word, columns)], *body]


def _word(name: str) -> str:
    return "95% interval" if name.endswith("_interval") else _WORDS.get(name, name.replace("_", " "))


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return "-" if None in value else " to ".join(map(_cell, value))
    return "-" if value is None else f"{value:.3f}"
