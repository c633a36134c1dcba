"""How many cores this process may use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache


def usable_cores() -> int:
    """The least of the affinity mask, the container's quota and `OMP_NUM_THREADS`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if wanted.isdecimal() and int(wanted) > 0:
        cores = min(cores, int(wanted))
    return min([cores, *_quotas()])


@cache
def _quotas(root: str = "/sys/fs/cgroup", membership: str = "/proc/self/cgroup") -> list[int]:
    """The processor quotas of the control groups above this process, in whole cores."""
    quotas = []
    for folder in _groups(root, membership):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such file, or "max"
                quota, period = (int(word) for name in names for word in _read(f"{folder}/{name}").split())
                if quota > 0:
                    quotas.append(math.ceil(quota / period))
    return quotas


def _groups(root: str, membership: str) -> Iterator[str]:
    with suppress(OSError):
        for line in _read(membership).splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                parts = path.rstrip("/").split("/")
                for depth in range(len(parts)):
                    yield f"{root}/{controllers}" + "/".join(parts[: depth + 1])


def _read(path: str) -> str:
    with open(path) as file:  # pathlib would slow the import
        return file.read()
