"""Rewrites the tables and chart of docs/benchmarks.md from a folder of results: python -m benchmarks.table DIR"""

import json
import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

from benchmarks.pages import duration, markdown, rewrite

OURS, THREADED = "pfdp", "two threads"
PAGE = "docs/benchmarks.md"
KERNEL_SECTIONS = ("match", "kaze", "lbp", "filters", "resize", "corners", "pairs")
SECTIONS = (*KERNEL_SECTIONS, "reading", "screen", "interfaces")
COLUMNS = ("Work", "pfdp", "Peer", "Peer / pfdp", "Gain from two threads", "Memory")
LIBRARIES = ("numpy", "pillow", "opencv-python-headless", "scikit-image", "onnxruntime", "cykooz.resizer", "faiss-cpu")
HEADLINES = {
    "`throat`: a 1080p frame of a mouth": "A 1080p frame to a verdict, finding included",
    "`match_images`, 25 pairs": "`match_images`, 25 pairs of photos",
    "`resize`, 1080p": "`resize`, from 1080p to 256x256",
    "1024x1024, window 2": "`count_matches`, five templates",
    "`kaze`, 1024x1024": "`kaze`",
    "`lbp_histogram`, 8 points, 1024x1024": "`lbp_histogram`",
    "`frangi`, 1024x1024": "`frangi`",
    "`gaussian`, sigma 1, 1024x1024": "`gaussian`",
}
# Other algorithms, or part of the work: listed, but not the peer.
ASIDES = ("AKAZE", "SIFT", "OpenCV, decoding alone at 1/8")


class Work:
    def __init__(self, name, entries):
        times = {contender: entry["stats"]["min"] for contender, entry in entries.items()}
        self.name, self.notes = name, entries[OURS]["extra_info"]
        self.ours, self.threaded = times.pop(OURS), times.pop(THREADED, None)
        self.asides = {self.notes.get(other, other): entries[other]["extra_info"].get("aside") for other in times}
        self.others = {self.notes.get(other, other): time for other, time in times.items()}
        self.peer = min((other for other in self.others if other not in ASIDES), key=self.others.get, default=None)
        self.ratio = self.peer and self.others[self.peer] / self.ours

    def _peer_cell(self, name):
        aside = f" ({self.asides[name]})" if self.asides[name] else ""
        return f"{name}: {duration(self.others[name])}{aside}"

    def cells(self):
        return [
            self.name,
            "<br>".join(filter(None, [duration(self.ours), self.notes.get("aside")])),
            "<br>".join(map(self._peer_cell, self.others)),
            "<br>".join(f"{time / self.ours:.{2 if time < 2 * self.ours else 1}f}x" for time in self.others.values()),
            f"{self.ours / self.threaded:.2f}x" if self.threaded else "",
            self.notes.get("memory", ""),
        ]


def chart(works):
    from matplotlib.figure import Figure

    kernels = defaultdict(list)
    for work in works:
        kernels[work.name.split("`")[1] if "`" in work.name else "count_matches"].append(work.ratio)
    figure = Figure((7, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, ratios in sorted(kernels.items(), key=lambda item: max(item[1])):
        axes.plot(ratios, [name] * len(ratios), "o", color="#1d4ed8", alpha=0.45)
    axes.set(xscale="log", xlabel="Times faster than the fastest peer; a dot for each row of the table")
    axes.set_xticks([1, 3, 10, 30, 100, 300], ["1", "3", "10", "30", "100", "300"])
    axes.axvline(1, color="#c2410c")
    axes.grid(axis="x", alpha=0.3)
    figure.savefig("docs/pictures/speed.png", dpi=100)


def works_of(results):
    """A `Work` for each group of a section's results, from each contender's fastest turn."""
    groups = defaultdict(dict)
    for entry in results["benchmarks"]:
        turns, contender = groups[entry["group"]], entry["extra_info"]["contender"]
        turns[contender] = min(entry, turns.get(contender, entry), key=lambda one: one["stats"]["min"])
    return [Work(name, entries) for name, entries in groups.items()]


def machine_of(results):
    machine, cpu = results["machine_info"], results["machine_info"]["cpu"]
    return (
        f"{cpu['brand_raw']} (family {cpu.get('family')}), {cpu['count']} cores, {machine['build']} build, "
        f"{machine['images']} images, Python {machine['python_version']}."
    )


def main(folder):
    sections = {}
    for section in SECTIONS:
        path = Path(folder, f"{section}.json")
        if not path.exists():
            continue
        results = json.loads(path.read_text())
        works = sections[section] = works_of(results)
        listed = sorted(works, key=lambda work: work.ratio) if section == "corners" else works
        rewrite(PAGE, section, f"{machine_of(results)}\n\n{markdown(COLUMNS, [work.cells() for work in listed])}")
    rewrite(PAGE, "libraries", ", ".join(f"{name} {version(name)}" for name in LIBRARIES) + ".")

    if all(section in sections for section in KERNEL_SECTIONS):
        chart([work for section in KERNEL_SECTIONS for work in sections[section] if work.ratio])
    named = {work.name: work for works in sections.values() for work in works}
    if all(name in named for name in HEADLINES):
        rows = [
            [title, duration(named[name].ours), named[name].peer, f"{named[name].ratio:.3g}x"]
            for name, title in HEADLINES.items()
        ]
        rewrite("README.md", "headline", markdown(["Work", "Time", "Peer", "Gain"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
