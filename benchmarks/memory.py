"""Peak memory of one call, measured in a new process so that no freed memory is reused."""

import pickle
import re
import subprocess
import sys
from pathlib import Path


def extra_bytes(function, *arguments, **options):
    """How far the call raises resident memory, result included. It needs Linux, and gives NaN elsewhere."""
    if sys.platform != "linux":
        return float("nan")
    job = pickle.dumps((function, arguments, options), protocol=5)
    return int(subprocess.run([sys.executable, __file__], input=job, capture_output=True, check=True).stdout)


def peak_of(words):
    """The peak resident memory of a `pfdp` command, as text."""
    script = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read())); import pfdp.__main__"
    done = subprocess.run([sys.executable, "-c", script, *map(str, words)], capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    found = re.search(r"VmHWM:\s*(\d+)", done.stdout)
    return f"{int(found[1]) * 1024 / 1e6:.0f} MB" if found else ""


def _status(name):
    return 1024 * int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


if __name__ == "__main__":
    function, arguments, options = pickle.load(sys.stdin.buffer)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _status("VmRSS")
    result = function(*arguments, **options)
    print(_status("VmHWM") - before)
