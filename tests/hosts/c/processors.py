"""The processors that the library is tested on. The Makefile builds it for each that PFDP_PROCESSORS names."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[3]
CC = (os.environ.get("CC", "cc"),)
#: With the flags of hosts/c/zig.cmake, so that zig has its C library ready.
ZIG = (sys.executable, "-m", "ziglang", "cc", "-O3", "-g0", "-s")


@dataclass(frozen=True)
class Processor:
    folder: Path
    compiler: tuple = CC
    emulator: tuple = ()

    def link(self, source, out, *flags):
        """A program on the static library. Returns the words that run it."""
        strict = ("-Wall", "-Wextra", "-Werror")
        library = (f"-I{self.folder}", self.folder / "libpfdp.a", "-lm")
        subprocess.run([*self.compiler, *strict, source, *library, *flags, "-o", out], check=True)
        return [*self.emulator, out]


PROCESSORS = {
    "native": Processor(ROOT / "build/c"),
    "nehalem": Processor(ROOT / "build/c", emulator=("qemu-x86_64", "-cpu", "Nehalem")),  # it has no AVX2
    "aarch64": Processor(
        ROOT / "build/aarch64",
        (*ZIG, "--target=aarch64-linux-musl", "-mcpu=baseline"),
        ("qemu-aarch64", "-cpu", "cortex-a53"),
    ),
    "arm": Processor(
        ROOT / "build/arm",
        (*ZIG, "--target=arm-linux-musleabihf", "-mcpu=cortex_a7"),
        ("qemu-arm", "-cpu", "cortex-a7"),
    ),
}
CHOSEN = os.environ.get("PFDP_PROCESSORS", "native").split()
NATIVE = PROCESSORS["native"]
