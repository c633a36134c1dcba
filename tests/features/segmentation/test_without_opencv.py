"""The base install has no OpenCV, nor any other extra."""

import subprocess
import sys
from pathlib import Path

import pytest

EXTRAS = ["cv2", "sklearn", "scipy", "numba", "onnxruntime", "torch"]
FIXTURES = Path(__file__).parents[2] / "models" / "fixtures"
MESSAGE = "finding an eye or a tongue needs cv2: install pfdp's 'opencv' extra"


def without_extras(script):
    """What the script prints."""
    blocked = f"import sys; sys.modules.update(dict.fromkeys({EXTRAS}))\n"
    return subprocess.check_output([sys.executable, "-c", blocked + script], text=True)


def test_every_name_can_be_imported_and_read_about():
    script = "import pfdp; pfdp.learn; pfdp.recipes; from pfdp import *; print(segment_eye.__name__); help(pfdp)"
    printed = without_extras(script)
    assert printed.startswith("segment_eye\n")
    assert "Find a tongue" in printed


@pytest.mark.parametrize(
    "call",
    [
        "pfdp.segment_eye('missing.png')",
        "pfdp.segment_tongue('missing.png')",
        f"pfdp.load_model({str(FIXTURES / 'v1-tongue.json')!r})",
    ],
    ids=["eye", "tongue", "model"],
)
def test_using_them_names_the_extra(call):
    script = f"import pfdp\ntry:\n    {call}\nexcept ImportError as error:\n    print(error)"
    [line] = without_extras(script).splitlines()
    assert line.startswith(MESSAGE)
