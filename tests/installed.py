"""Checks an installed pfdp from outside the checkout: it matches, and it screens with no network and no writes."""

import importlib.metadata
import io
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path


def forbid(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    assert not writes, arguments
    assert not event.startswith(("socket.", "os.mkdir")), (event, arguments)


def run_command(*words):
    command = Path(sys.executable).with_name("pfdp")
    return subprocess.run([command, *words], capture_output=True, text=True, check=True)


def check_matching():
    from PIL import Image

    with tempfile.TemporaryDirectory() as folder:
        first, second, report = (os.path.join(folder, name) for name in ("1.png", "2.png", "report.html"))
        scene = Image.effect_noise((80, 60), 50).resize((400, 300), Image.Resampling.BICUBIC)
        scene.save(first)
        scene.crop((30, 20, 400, 300)).save(second)
        assert "20.0 pixels up" in run_command("match", first, second, "--report", report).stdout
        assert "2 of them in 1 group" in run_command("copies", folder, "--report", report, "--force").stderr


def main():
    check_matching()
    assert "3 normal, 3 pharyngitis" in run_command("demo").stderr
    assert "influenza" in run_command("fit", "--help").stdout
    assert "--sweep" in run_command("evaluate", "throat", "--help").stdout
    sys.dont_write_bytecode = True
    sys.addaudithook(forbid)
    import pfdp
    from pfdp.cli import synthetic
    from pfdp.cli.reports.screening import write_screening

    assert Path(pfdp.__file__).is_relative_to(sys.prefix)
    model = pfdp.load_model("throat")
    data = os.environ.get("PFDP_DATA")
    if data:
        list_cases = model.cases_in([os.path.join(data, "throat/pharyngitis")])
        sore = list(list_cases())
    else:
        sore = [synthetic.draw_throat(True, 0)]
    results = model.screen(sore)
    assert sum(result.label == "pharyngitis" for result in results) > 0.85 * len(results)
    page = io.StringIO()
    write_screening(page, model, zip(sore[:3], results[:3], strict=True), threads=1)
    assert "data:image/jpeg" in page.getvalue()
    versions = {package.name.lower(): package.version for package in importlib.metadata.distributions()}
    if "opencv-python-headless" in versions:
        assert pfdp.kaze(synthetic.draw_throat(True, 0)).to_opencv()
        if data:
            assert pfdp.segment_tongue(Path(data, "tongue_masks/tongue/0000.jpg"))["outer tongue"].any()
            assert pfdp.segment_eye(Path(data, "eye/anaemic/0001.jpg"))["iris"].any()
    shown = [f"{name} {versions[name]}" for name in ("numpy", "pillow", "opencv-python-headless") if name in versions]
    print(f"screened {len(results)} on Python {platform.python_version()} with", ", ".join(shown))


main()
