"""How many cores this process may use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

#: The files that hold a control group's quota and then its period: in cgroup version 2, and in version 1.
_QUOTA_FILES = (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])


def usable_cores() -> int:
    """The least of the affinity mask, the container's quota and `OMP_NUM_THREADS`."""
    # Only some systems, such as Linux, tell which cores a process is pinned to.
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else (os.cpu_count() or 1)
    # OpenMP allows a list, with one number for each level of nesting.
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if wanted.isdecimal() and int(wanted) > 0:
        cores = min(cores, int(wanted))
    return min([cores, *_quotas()])


@cache
def _quotas(root: str = "/sys/fs/cgroup", membership: str = "/proc/self/cgroup") -> list[int]:
    """The processor quotas of the control groups above this process, in whole cores."""
    quotas = []
    for folder in _groups(root, membership):
        for names in _QUOTA_FILES:
            with suppress(OSError, ValueError):  # no such file, or "max"
                text = " ".join(_read(f"{folder}/{name}") for name in names)
                quota, period = map(int, text.split())
                if quota > 0:  # version 1 writes -1 for no limit
                    quotas.append(math.ceil(quota / period))
    return quotas


def _groups(root: str, membership: str) -> Iterator[str]:
    """The folders of this process's control groups for the processor, and of all their ancestors."""
    with suppress(OSError):
        for line in _read(membership).splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):  # version 2 names none
                parts = path.rstrip("/").split("/")
                for depth in range(len(parts)):
                    yield f"{root}/{controllers}" + "/".join(parts[: depth + 1])


def _read(path: str) -> str:
    with open(path) as file:  # pathlib would slow the import
        return file.read()
