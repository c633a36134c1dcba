"""An evaluation's summary as tables of text, for the terminal and the report alike."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from pfdp.cli.jobs.result_rows import named_problem
from pfdp.cli.terminal import printable

if TYPE_CHECKING:
    from pfdp.learn.verdicts import Evaluation

#: The first row and the first column are headings.
Rows: TypeAlias = list[list[str]]

#: The figures whose heading is more than their key with spaces.
_HEADINGS = {
    "ppv": "PPV",
    "npv": "NPV",
    "fpr": "FPR",
    "fnr": "FNR",
    "f1": "F1",
    "auroc": "AUROC",
    "nri": "NRI",
    "idi": "IDI",
    "delong_p": "DeLong p",
    "auroc_interval": "95% interval",
    "nri_interval": "95% interval",
    "idi_interval": "95% interval",
}
#: As many as fit the width of a terminal.
_SHUFFLE_FIGURES = ("balanced_accuracy", "accuracy", "ppv", "sensitivity", "f1", "kappa", "auroc")
#: The titles of the tables that only some summaries have, by their keys.
_FURTHER_TABLES = {
    "components": "Components, and the ensemble's gain over each, in the first run",
    "baselines": "Baselines",
}


def overview(summary: Mapping[str, Any]) -> str:
    sentences = [
        f"{summary['cases']} cases in {summary['groups']} groups; {summary['method']}.",
        f"{summary['refused']} got no verdict and are left out of the figures.",
    ]
    classes = summary["classes"]
    if len(classes) == 2:
        sentences.append(f"The positive class is {classes[1]}.")
    else:
        sentences.append("Rates are means over the classes.")
    share = summary["uncertain_share"]
    error = summary["error_when_certain"]
    if share and error is not None:
        sentences.append(f"{share:.0%} of the verdicts are uncertain, and {error:.1%} of the others are wrong.")
    return " ".join(sentences)


def tables(summary: Mapping[str, Any]) -> dict[str, Rows]:
    """By title."""
    found = {"Results": _results(summary)}
    if len(summary["runs"]) == 1:
        found["Confusion matrix"] = _confusion(summary)
    else:
        found["Confusion matrix, first shuffle"] = _confusion(summary)
        found["Each shuffle"] = _shuffles(summary)
    for key, title in _FURTHER_TABLES.items():
        if summary.get(key):
            found[title] = rows_of(summary[key])
    return found


def _results(summary: Mapping[str, Any]) -> Rows:
    rows = [["", "value", "95% interval"]]
    for name, interval in summary["intervals"].items():
        rows.append([_heading(name), _cell(summary[name]), _cell(interval)])
    return rows


def _confusion(summary: Mapping[str, Any]) -> Rows:
    rows = [["labelled \\ called", *summary["classes"]]]
    for label, counts in zip(summary["classes"], summary["confusion"], strict=True):
        rows.append([label, *map(str, counts)])
    return rows


def _shuffles(summary: Mapping[str, Any]) -> Rows:
    by_number = {}
    for number, run in enumerate(summary["runs"], start=1):
        by_number[str(number)] = {name: run[name] for name in _SHUFFLE_FIGURES}
    return rows_of(by_number)


def rows_of(entries: Mapping[str, Mapping[str, Any]]) -> Rows:
    """A row for each entry, and a column for each figure that any of them has."""
    columns = list(dict.fromkeys(name for entry in entries.values() for name in entry))
    rows = [["", *map(_heading, columns)]]
    for title, entry in entries.items():
        rows.append([title, *(_cell(entry.get(column)) for column in columns)])
    return rows


def _heading(name: str) -> str:
    return _HEADINGS.get(name, name.replace("_", " "))


def _cell(value: float | list[float | None] | None) -> str:
    """A figure, or the ends of an interval."""
    numbers = value if isinstance(value, list) else [value]
    if None in numbers:
        return "-"
    return " to ".join(f"{number:.3f}" for number in numbers)


def as_text(evaluation: Evaluation, tables_by_title: Mapping[str, Rows]) -> str:
    sections = {title: _aligned(rows) for title, rows in tables_by_title.items()}
    left_out = evaluation.summary.get("left_out", {})
    sections["Columns left out"] = [f"{column}: {reason}" for column, reason in left_out.items()]
    sections["Refused"] = [named_problem(result) for result in evaluation.runs[0] if result.problem]
    lines = [overview(evaluation.summary)]
    for title, body in sections.items():
        if body:
            lines += ["", title]
            lines += [f"  {line}" for line in body]
    return "\n".join(map(printable, lines))


def _aligned(rows: Rows) -> list[str]:
    first_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = []
    for heading, *cells in rows:
        padded = [cell.rjust(width) for cell, width in zip(cells, widths, strict=True)]
        lines.append("  ".join([heading.ljust(first_width), *padded]))
    return lines
