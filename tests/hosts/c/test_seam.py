"""What the built libraries hold, and what they need."""

import re
import shutil
import subprocess
import sys

from pfdp.runtime import isa
from tests.hosts.c.driver import HEADER
from tests.hosts.c.processors import NATIVE, ROOT

FUNCTIONS = set(re.findall(r"^PFDP_API .*?(pfdp_\w+)\(", HEADER.read_text(encoding="utf-8"), re.MULTILINE))


def symbols(*words):
    """Each name's letter, as `nm` gives it."""
    lines = subprocess.check_output(["nm", "--portability", *words], text=True).splitlines()
    return dict(line.split()[:2] for line in lines if not line.endswith(":"))


def test_the_shared_library_exports_the_headers_functions_alone(processor):
    assert symbols("--dynamic", "--defined-only", processor.folder / "libpfdp.so").keys() == FUNCTIONS


def test_nothing_of_python_is_left(processor):
    needed = symbols("--undefined-only", processor.folder / "libpfdp.a")
    assert "malloc" in needed
    assert not [name for name in needed if "py" in name.lower().replace("cpy", "")]


def test_there_are_no_variables(processor):
    """Cython defines one that nothing uses. The builds and the compiler's own tables are constant once loaded."""
    variables = [name for name, kind in symbols(processor.folder / "libpfdp.a").items() if kind in "bBdDC"]
    assert not [name for name in variables if not re.match(r"__pyx_module_is_main|\w+_build|\$d|\.L", name)]


def test_each_library_is_under_500_kb(processor):
    for name in ("libpfdp.so", "libpfdp.a"):
        assert (processor.folder / name).stat().st_size < 500_000


def test_the_library_picks_its_instruction_set(library, processor):
    assert library.instruction_set() == ("avx2" if "avx2" in isa.available and not processor.emulator else "baseline")


def test_a_call_into_python_fails_the_build(tmp_path):
    """With the real seam and CMake files, around a core of a few lines."""
    for folder in ("hosts/c", "cmake", "src/pfdp/core/support"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "src/pfdp/_core.pyx").touch()
    sources = tmp_path / "hosts/c/src"
    kernels = re.findall(r"__typeof__\((\w+)\)", (sources / "seam.h").read_text(encoding="utf-8"))
    entries = "".join(f'cdef int {name} "{name}"() noexcept nogil:\n    return answer()\n' for name in kernels)
    (sources / "pfdp.c").write_text('#include "seam.h"\nconst Build build = THIS_BUILD("baseline");\n')
    configure = ["cmake", "hosts/c", "-GNinja", "-Bbuild", f"-DPython_EXECUTABLE={sys.executable}", "-DPFDP_EXAMPLE=0"]
    subprocess.run([*configure, f"-DCMAKE_C_COMPILER={NATIVE.compiler[0]}"], cwd=tmp_path, check=True)

    def build(body):
        (sources / "library.pyx").write_text(f"cdef int answer() noexcept nogil:\n    {body}\n{entries}")
        return subprocess.run(["cmake", "--build", "build"], cwd=tmp_path, capture_output=True, text=True)

    assert build("return 1").returncode == 0
    failed = build("with gil: return len(str(1.5))")
    assert failed.returncode != 0
    assert "PyGILState_Ensure" in failed.stdout
