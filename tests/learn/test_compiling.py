import os
import subprocess
import sys
from pathlib import Path

import pfdp

SCRIPT = """
import tempfile, numpy as np

def read_only(*arguments, **options):  # Numba tries a folder so, and permissions would not stop root
    raise PermissionError(30, "Read-only file system")

tempfile.TemporaryFile = read_only
import pfdp.learn.political, pfdp.recipes.throat.search as search
print(*search.best_threshold(np.uint8([[0, 1], [2, 0]]), np.array([1.0, -1.0]), np.zeros(2, bool)))
"""


def test_searches_run_where_no_folder_can_be_written(tmp_path):
    environment = {**os.environ, "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True) == "1 2\n"


def test_numba_is_called_in_one_place():
    sources = Path(pfdp.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if "cache=True" in path.read_text("utf-8")] == ["compiling.py"]
