"""Measures how long some work holds the GIL, from a thread that keeps looking at who has it."""

import ctypes
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np

#: Later versions keep this for each thread, so that it no longer names the GIL's holder.
CAN_MEASURE = sys.version_info[:2] == (3, 11)
_SECONDS = 1.0


def seconds_held(work):
    """For one call of `work`, on the calling thread. Watching slows each hand-over, so this is an upper bound."""
    holder = ctypes.CFUNCTYPE(ctypes.c_size_t)(("_PyThreadState_UncheckedGet", ctypes.pythonapi))

    @numba.njit(nogil=True)
    def share_held(stop):
        held = looks = 0
        while not stop[0]:
            held += holder() != 0
            looks += 1
        return held / max(looks, 1)

    stop = np.ones(1, bool)
    share_held(stop)  # compiles it
    work()
    stop[0] = False
    with ThreadPoolExecutor(1) as watcher:
        share = watcher.submit(share_held, stop)
        start, calls = time.perf_counter(), 0
        while time.perf_counter() - start < _SECONDS:
            work()
            calls += 1
        seconds = time.perf_counter() - start
        stop[0] = True
        return share.result() * seconds / calls
