"""Checks an installed pfdp from outside the checkout: it screens, with no network and no writes."""

import importlib.metadata
import io
import os
import platform
import subprocess
import sys
from pathlib import Path


def forbid(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    assert not writes, arguments
    assert not event.startswith(("socket.", "os.mkdir")), (event, arguments)


def main():
    demo = subprocess.run([Path(sys.executable).with_name("pfdp"), "demo"], capture_output=True, text=True, check=True)
    assert "3 normal, 3 pharyngitis" in demo.stderr
    sys.dont_write_bytecode = True
    sys.addaudithook(forbid)
    import pfdp
    from pfdp.cli import synthetic
    from pfdp.cli.reports import report

    assert Path(pfdp.__file__).is_relative_to(sys.prefix)
    model, data = pfdp.load_model("throat"), os.environ.get("PFDP_DATA")
    sore = Path(data, "throat/pharyngitis") if data else [synthetic.draw_throat(True, 0)]
    results = model.screen(sore)
    assert sum(result.label == "pharyngitis" for result in results) > 0.85 * len(results)
    report.write_screening(page := io.StringIO(), model, results[:3], [], 1)
    assert "<article" in page.getvalue()
    versions = {one.name.lower(): one.version for one in importlib.metadata.distributions()}
    if "opencv-python-headless" in versions:
        assert pfdp.kaze(synthetic.draw_throat(True, 0)).to_opencv()
        if data:
            assert pfdp.segment_tongue(Path(data, "tongue_masks/tongue/0000.jpg"))["outer tongue"].any()
            assert pfdp.segment_eye(Path(data, "eye/anaemic/0001.jpg"))["iris"].any()
    shown = [f"{name} {versions[name]}" for name in ("numpy", "pillow", "opencv-python-headless") if name in versions]
    print(f"screened {len(results)} on Python {platform.python_version()} with", ", ".join(shown))


main()
