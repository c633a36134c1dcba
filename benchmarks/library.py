"""Times the C library beside Python, and rewrites the table in docs/embedding.md: python -m benchmarks.library"""

import re
import subprocess
import tempfile
import timeit
from pathlib import Path

import pfdp
from benchmarks import inputs
from benchmarks.pages import duration, markdown, rewrite
from pfdp.runtime import isa
from tests.hosts.c.cameras import in_one_buffer
from tests.hosts.c.processors import NATIVE

#: C and Python take turns, so that both meet the same state of the machine. library.c makes as many calls in a turn.
TURNS, CALLS = 8, 50


def measure(program, model, folder, throat):
    """A row of the table, and the library's instruction set."""
    rgb = inputs.mouth(1080, 1920, throat)
    model.export(folder / "model.bin")
    (folder / "frame").write_bytes(in_one_buffer(rgb, "nv21"))
    [result] = model.screen(rgb)
    ours, python = [], []
    for _ in range(TURNS):
        printed = subprocess.check_output([*program, folder / "model.bin", folder / "frame"], text=True)
        seconds, before, peak, answer, build = printed.split()
        assert answer == (result.label or result.code)
        ours.append(float(seconds))
        python += timeit.repeat(lambda: model.screen(rgb, workers=1), number=1, repeat=CALLS)
    name = "With a throat" if throat else "Without one"
    memory = [f"{size / 1e6:.1f} MB" for size in (int(peak) - int(before), int(peak))]
    return [name, duration(min(ours)), duration(min(python)), *memory], build


def main():
    model = pfdp.load_model("throat")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = NATIVE.link(Path(__file__).with_suffix(".c"), folder / "library")
        rows, builds = zip(*(measure(program, model, folder, throat) for throat in (True, False)), strict=True)
    head = ["A 1080p frame", f"NV21 in C ({builds[0]})", f"RGB in Python ({isa.name})", "The library", "Whole program"]
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    method = (
        f"Times are the best of {TURNS * CALLS} calls on one thread of: {processor}. Memory is the resident peak. "
        "The library's includes the model, and the whole C program's also has libc and the frame's 3.1 MB."
    )
    rewrite("docs/embedding.md", "library", f"{markdown(head, rows)}\n\n{method}")


if __name__ == "__main__":
    main()
