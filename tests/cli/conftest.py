import subprocess
import sys

import pytest


@pytest.fixture
def command(tmp_path):
    """Runs `pfdp` as users do, in the test's folder."""

    def run(*words, status=0):
        line = [sys.executable, "-m", "pfdp", *map(str, words)]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=600)
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
