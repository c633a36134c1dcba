import re
import subprocess

import pytest

import pfdp
from tests.drawings import far_throat
from tests.hosts.c.cameras import in_one_buffer
from tests.hosts.c.processors import NATIVE, ROOT

SCENE = far_throat(True, (480, 384), (100, 70, 320, 320))[0]
FRAMES = [in_one_buffer(pixels, "nv21") for pixels in (SCENE, SCENE // 12, SCENE[:, ::-1])]


@pytest.fixture
def run_example(processor, model_file, tmp_path):
    def run(data):
        (tmp_path / "frames").write_bytes(data)
        words = [*processor.emulator, processor.folder / "screen", model_file, tmp_path / "frames", "384", "480"]
        return subprocess.run(words, capture_output=True, text=True)

    return run


def line_of(result):
    verdict = f"{result.code}: {result.problem}" if result.code else f"{result.label}, score {result.score:.4f}"
    return verdict + ", uncertain" * result.uncertain + (f", box {result.box}" if result.box else "")


def test_the_example_prints_pythons_answers(run_example, model):
    frames = [pfdp.Frame(data, 384, 480, "nv21", full_range=True) for data in FRAMES]
    [answer] = model.screen(pfdp.Patient(frames))
    expected = [*map(line_of, model.screen(frames)), f"From 2 of 3 frames: {line_of(answer)}"]
    expected += [f"- {reason}" for reason in answer.reasons]
    assert run_example(b"".join(FRAMES)).stdout.splitlines()[: len(expected)] == expected


def test_the_example_notices_the_wrong_size(run_example):
    done = run_example(FRAMES[0] + b"more")
    assert (done.returncode, "width and the height" in done.stderr) == (1, True)


def test_the_manuals_lines_run_on_the_shared_library(model, model_file, tmp_path):
    manual = (ROOT / "docs/embedding.md").read_text(encoding="utf-8")
    [lines] = re.findall(r"```c\n(.*?)```", manual, re.DOTALL)
    names = {"model_bytes": model_file.read_bytes(), "nv21": FRAMES[0]}
    arrays = "".join(f"const uint8_t {name}[] = {{{str(list(data))[1:-1]}}};\n" for name, data in names.items())
    sizes = "size_t model_size = sizeof model_bytes, nv21_size = sizeof nv21; int width = 384, height = 480;"
    source = f'#include <stdio.h>\n#include "pfdp.h"\n{arrays}{sizes}\nint main(void) {{\n{lines}}}\n'
    (tmp_path / "app.c").write_text(source, encoding="utf-8")
    shared = [f"-I{NATIVE.folder}", f"-L{NATIVE.folder}", "-lpfdp", f"-Wl,-rpath,{NATIVE.folder}"]
    subprocess.run([*NATIVE.compiler, "-std=c99", "-pedantic-errors", "app.c", *shared], cwd=tmp_path, check=True)
    [python] = model.screen(pfdp.Frame(FRAMES[0], 384, 480, "nv21", full_range=True, rotation=90))
    assert subprocess.check_output(tmp_path / "a.out", text=True) == f"{python.label or python.problem}\n"
