"""An evaluation's summary as tables of text, for the terminal and the report alike."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pfdp.cli.jobs.result_rows import named_problem
from pfdp.cli.terminal import printable

if TYPE_CHECKING:
    from pfdp.learn.verdicts import Evaluation

#: The first row and the first column are headings.
type Rows = list[list[str]]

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
    "nri_positives": "NRI of positives",
    "nri_negatives": "NRI of negatives",
}
#: As many as fit the width of a terminal.
_SHUFFLE_FIGURES = ("balanced_accuracy", "accuracy", "ppv", "sensitivity", "f1", "kappa", "auroc")
#: The titles of the tables of sites, by their keys.
_SITE_TABLES = {"sites": "Each site", "sites_left_out": "Each site, judged by a fit on the others"}
#: The figures of a site, and whether each has room for its interval.
_SITE_FIGURES = {"balanced_accuracy": True, "sensitivity": False, "specificity": False, "auroc": True}
_MOST_SINGLE_COLUMNS = 3


def overview(summary: Mapping[str, Any]) -> str:
    sentences = [
        f"{summary['cases']} cases in {summary['groups']} groups; {summary['method']}.",
        f"Groups: {summary['grouping']}.",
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
    for key, title in _SITE_TABLES.items():
        if key in summary:
            found[title] = _sites(summary[key])
    if summary.get("components"):
        found |= _components(summary["components"])
    best_columns = list(summary.get("single_columns", {}).items())[:_MOST_SINGLE_COLUMNS]
    baselines = summary["baselines"] | {f"the column {name!r}": {"auroc": auroc} for name, auroc in best_columns}
    if baselines:
        found["Baselines"] = rows_of(baselines)
    if len(summary["classes"]) > 2 and "auroc_by_class" in summary:
        by_class = [[name, *map(_cell, areas)] for name, areas in summary["auroc_by_class"].items()]
        found["AUROC of each class against the rest"] = [["", *summary["classes"]], *by_class]
    return found


def notes(summary: Mapping[str, Any]) -> list[str]:
    """How the data were taken, in sentences."""
    return [f"{clause[:1].upper()}{clause[1:].removesuffix('.')}." for clause in summary["notes"]]


def lists(summary: Mapping[str, Any]) -> dict[str, list[str]]:
    """By title, those that have any lines."""
    left_out = summary.get("sites_left_out", {})
    found = {
        "Sites that cannot be left out": [
            f"{site}: {figures['problem']}" for site, figures in left_out.items() if "problem" in figures
        ],
        "Columns used": [f"{column}: {kind}" for column, kind in summary.get("columns_used", {}).items()],
        "Columns left out": [f"{column}: {reason}" for column, reason in summary.get("left_out", {}).items()],
        "Copies with different labels": [
            ", ".join(f"{copy['path']} ({copy['label']})" for copy in copies) for copies in summary["conflicts"]
        ],
    }
    return {title: lines for title, lines in found.items() if lines}


def _sites(sites: Mapping[str, Mapping[str, Any]]) -> Rows:
    entries = {}
    for site, figures in sites.items():
        entry = {"cases": figures["cases"], "refused": figures.get("refused")}
        for name, with_interval in _SITE_FIGURES.items():
            if name not in figures:
                continue
            entry[name] = figures[name]
            if with_interval:
                entry[f"{name}_interval"] = figures["intervals"][name]
        entries[site] = entry
    return rows_of(entries)


def _components(components: Mapping[str, Mapping[str, Any]]) -> dict[str, Rows]:
    """The NRI of each class has a table of its own, since one would be too wide."""
    main: dict[str, dict[str, Any]] = {}
    by_class: dict[str, dict[str, Any]] = {}
    for component, figures in components.items():
        for name, value in figures.items():
            table = by_class if name.startswith(("nri_positives", "nri_negatives")) else main
            table.setdefault(component, {})[name] = value
    found = {"Components, and the ensemble's gain over each, in the first run": rows_of(main)}
    if by_class:
        found["The NRI of each class"] = rows_of(by_class)
    return found


def _results(summary: Mapping[str, Any]) -> Rows:
    rows = [["", "value", "95% interval"]]
    for name, interval in summary["intervals"].items():
        rows.append([heading(name), _cell(summary[name]), _cell(interval)])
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
    rows = [["", *map(heading, columns)]]
    for title, entry in entries.items():
        rows.append([title, *(_cell(entry.get(column)) for column in columns)])
    return rows


def heading(name: str) -> str:
    if name.endswith("_interval"):
        return "95% interval"
    return _HEADINGS.get(name, name.replace("_", " "))


def _cell(value: float | list[float | None] | None) -> str:
    """A count, a figure, or the ends of an interval."""
    if isinstance(value, int):
        return str(value)
    numbers = value if isinstance(value, list) else [value]
    if None in numbers:
        return "-"
    return " to ".join(f"{number:.3f}" for number in numbers)


def as_text(evaluation: Evaluation, tables_by_title: Mapping[str, Rows]) -> str:
    sections = {title: _aligned(rows) for title, rows in tables_by_title.items()}
    sections |= lists(evaluation.summary)
    sections["Refused"] = [named_problem(result) for result in evaluation.runs[0] if result.problem]
    cautions = [f"Caution: {caution}" for caution in evaluation.summary["cautions"]]
    lines = [overview(evaluation.summary), *notes(evaluation.summary), *cautions]
    for title, body in sections.items():
        if body:
            lines += ["", title]
            lines += [f"  {line}" for line in body]
    return "\n".join(map(printable, lines))


def _aligned(rows: Rows) -> list[str]:
    first_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = []
    for title, *cells in rows:
        padded = [cell.rjust(width) for cell, width in zip(cells, widths, strict=True)]
        lines.append("  ".join([title.ljust(first_width), *padded]))
    return lines
