"""The one thread pool: started on first use, and forgotten in a forked child.

The calling thread always works too, and takes back any task that no helper has started.
So a task may use the pool itself without deadlock.
"""

from __future__ import annotations

import math
import operator
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from pfdp.runtime.cores import usable_cores

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 256
#: Nanoseconds of work that repay waking a thread.
GRAIN = 120_000
#: Nanoseconds after which a task returns to Python, where Ctrl-C is noticed.
LONGEST_TASK = 100_000_000


@cache
def _executor() -> ThreadPoolExecutor:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="pfdp")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_executor.cache_clear)


def thread_count(workers: int | None, cost: float = math.inf) -> int:
    """Threads for `cost` nanoseconds of work: at most `workers`, or the usable cores for None."""
    if workers is not None and operator.index(workers) < 1:
        raise ValueError(f"workers must be at least 1, or None for all cores, not {workers}")
    if cost < 2 * GRAIN:
        return 1
    return int(min(workers or usable_cores(), MAX_THREADS, cost / GRAIN))


def spans(size: int, cost: float, threads: int, shortest: int = 1) -> list[tuple[int, int]]:
    """Cut `range(size)` into equal spans: a multiple of `threads`, none long enough to hold up Ctrl-C."""
    pieces = threads * math.ceil(cost / threads / LONGEST_TASK)
    pieces = max(min(pieces, size // shortest), 1)
    return list(pairwise(size * piece // pieces for piece in range(pieces + 1)))


def _submit(function: Callable[..., R], *arguments: object) -> Future[R] | None:
    try:
        return _executor().submit(function, *arguments)
    except RuntimeError:  # the interpreter is shutting down, or no thread can start
        return None


def run(function: Callable[[T], R], tasks: Iterable[T], threads: int) -> list[R]:
    """`[function(task) for task in tasks]` on up to `threads` threads. An error stops the remaining tasks."""
    if threads == 1:
        return [function(task) for task in tasks]
    waiting = deque(enumerate(tasks))
    results: dict[int, R] = {}

    def work() -> None:
        try:
            while True:
                try:
                    index, task = waiting.popleft()
                except IndexError:
                    return
                results[index] = function(task)
        finally:
            waiting.clear()

    helpers = [_submit(work) for _ in range(min(threads, len(waiting)) - 1)]
    work()
    for helper in helpers:
        if helper and not helper.cancel():
            helper.result()
    return [results[index] for index in range(len(results))]


def stream(function: Callable[[T], R], tasks: Iterable[T], threads: int) -> Iterator[R]:
    """`map(function, tasks)` with at most `threads` tasks under way, so that memory stays flat."""
    if threads == 1:
        yield from map(function, tasks)
        return
    from threading import Semaphore

    running = Semaphore(threads)
    pending: deque[tuple[Future[R] | None, T]] = deque()

    def oldest() -> R:
        future, task = pending.popleft()
        return future.result() if future else function(task)

    try:
        for task in tasks:
            running.acquire()
            future = _submit(function, task)
            if future:
                future.add_done_callback(lambda _: running.release())
            else:
                running.release()
            pending.append((future, task))
            while pending and (len(pending) > 4 * threads or not pending[0][0] or pending[0][0].done()):
                yield oldest()
        while pending:
            yield oldest()
    finally:
        for future, _ in pending:
            if future:
                future.cancel()
