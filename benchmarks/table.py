"""Rewrites the tables in docs/benchmarks.md: python -m benchmarks.table RESULTS.json PAGE.md"""

import json
import re
import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

OURS, THREADED = "pfdp", "two threads"


def duration(seconds):
    unit, scale = next(pair for pair in [("s", 1), ("ms", 1e3), ("µs", 1e6)] if seconds * pair[1] >= 1)
    return f"{seconds * scale:.3g} {unit}"


def row(work, entries):
    times = {name: entry["stats"]["min"] for name, entry in entries.items()}
    ours, threaded = times.pop(OURS), times.pop(THREADED, None)
    cells = [
        work,
        duration(ours),
        "<br>".join(f"{name}: {duration(time)}" for name, time in times.items()),
        "<br>".join(f"{time / ours:.1f}x" for time in times.values()),
        f"{ours / threaded:.2f}x" if threaded else "",
        entries[OURS]["extra_info"].get("memory", ""),
    ]
    return "| " + " | ".join(cells) + " |"


def rewrite(page, section, text):
    """Replace what stands between a section's markers."""
    print(f"\n{text}", flush=True)
    start = f"<!-- {section} -->\n"
    before, after = Path(page).read_text(encoding="utf-8").split(start)
    Path(page).write_text(f"{before}{start}{text}\n{after[after.index('<!-- end -->') :]}", encoding="utf-8")


def markdown(head, rows):
    lines = ["| " + " | ".join(map(str, cells)) + " |" for cells in [head, *rows]]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def main(results, page):
    results = json.loads(Path(results).read_text())
    machine = results["machine_info"]
    versions = ", ".join(
        f"{name} {version(name)}" for name in ["numpy", "pillow", "opencv-python-headless", "scikit-image"]
    )
    cpu = machine["cpu"]
    caption = (
        f"{cpu['brand_raw']} (family {cpu.get('family')}), {cpu['count']} cores, {machine['build']} build, "
        f"{machine['images']} images; Python {machine['python_version']}, {versions}."
    )
    sections = defaultdict(lambda: defaultdict(dict))
    for entry in results["benchmarks"]:
        section = re.search(r"bench_(\w+)\.py", entry["fullname"])[1]
        sections[section][entry["group"]][entry["extra_info"]["contender"]] = entry
    for section, works in sections.items():
        head = [
            "| Work | pfdp | Peer | Peer / pfdp | Gain from two threads | Extra memory |",
            "|---" * 6 + "|",
        ]
        table = "\n".join([*head, *(row(*work) for work in works.items()), "", caption])
        rewrite(page, section, table)


if __name__ == "__main__":
    main(*sys.argv[1:])
