"""Writes measured figures into the manual."""

from pathlib import Path


def duration(seconds):
    unit, scale = next(pair for pair in [("s", 1), ("ms", 1e3), ("µs", 1e6)] if seconds * pair[1] >= 1)
    return f"{seconds * scale:.3g} {unit}"


def figure(summary, name):
    low, high = summary["intervals"][name]
    return f"{summary[name]:.3f} ({low:.2f} to {high:.2f})"


def markdown(head, rows):
    lines = ["| " + " | ".join(map(str, cells)) + " |" for cells in [head, *rows]]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def rewrite(page, section, text):
    """Replace what stands between a section's markers."""
    print(f"\n{text}", flush=True)
    start = f"<!-- {section} -->\n"
    before, after = Path(page).read_text(encoding="utf-8").split(start)
    Path(page).write_text(f"{before}{start}{text}\n{after[after.index('<!-- end -->') :]}", encoding="utf-8")
