"""What `pfdp fit` says of the model that it made."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pfdp.cli.reports.figures import heading

if TYPE_CHECKING:
    from pfdp.models.base import ScreeningModel


def describe_fit(model: ScreeningModel[Any], name: str) -> list[str]:
    """Lines for the terminal. The cautions come last, where they are seen."""
    about = model.about
    lines = [f"left out the column {column!r}: {why}" for column, why in about.get("columns left out", {}).items()]
    if about.get("columns used"):
        columns = ", ".join(f"{column} ({kind})" for column, kind in about["columns used"].items())
        lines.append(f"used the columns: {columns}")
    if "features" in about:
        lines.append(f"used the features: {about['features']}")
    lines.append(f"groups: {about['groups']}")
    sizes = ", ".join(f"{size} {label}" for label, size in about["fitted on"].items())
    positive = f"; the positive class is {model.classes[1]}" if len(model.classes) == 2 else ""
    lines.append(f"{name}: fitted on {sizes}{positive}")

    if "measured" in about:
        lines.append(f"{_figures(about['measured'])}, with 95% intervals, by {about['measured']['method']}")
    else:
        lines.append("this fit measures nothing; pfdp evaluate does")
    if "tested" in about:
        lines.append(f"on the kept test split, {_part(about['tested'])}")
    for site, figures in about.get("sites left out", {}).items():
        lines.append(f"at {site}, when fitted on the other sites, {_part(figures)}")
    return lines + [f"caution: {caution}" for caution in model.cautions]


def _part(figures: Mapping[str, Any]) -> str:
    if "problem" in figures:
        return f"there is no figure: {figures['problem']}"
    return f"{figures['cases']} cases, {figures['refused']} refused: {_figures(figures) or 'no figure'}"


def _figures(figures: Mapping[str, Any]) -> str:
    """Each that is defined, with its interval."""
    intervals = figures.get("intervals", {})
    return ", ".join(
        f"{heading(name)} {figures[name]:.2f} ({low:.2f} to {high:.2f})"
        for name, (low, high) in intervals.items()
        if low is not None
    )
