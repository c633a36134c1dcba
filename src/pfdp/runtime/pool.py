"""The one thread pool: started on first use, and forgotten in a forked child.

The calling thread always works too, and takes back any task that no helper has started.
So a task may use the pool itself without deadlock.
"""

from __future__ import annotations

import math
import operator
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, Generic, TypeVar

from pfdp.runtime import isa
from pfdp.runtime.cores import usable_cores

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

T = TypeVar("T")
R = TypeVar("R")

MAX_THREADS = 256
#: Nanoseconds of work that repay waking a thread.
GRAIN = 120_000
#: Nanoseconds of work that may pass without a look for Ctrl-C.
LONGEST_TASK = 50_000_000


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


def call(entry: Callable[..., R], images: Sized, cost: float, workers: int | None, arguments: tuple[object, ...]) -> R:
    """Call an entry of the core on images of at most `cost` nanoseconds each."""
    total = len(images) * cost
    threads = thread_count(workers, total)
    if threads == 1 and total < LONGEST_TASK:
        return entry(None, images, *arguments)
    # Whole images need no overlap or coordination, but large ones would each take their own working memory.
    whole = cost < 2 * GRAIN or (len(images) >= 4 * threads and cost < LONGEST_TASK)
    team = isa.core.Team(threads, math.ceil(GRAIN / 4 / cost) if whole else 0)
    try:
        for _ in range(threads - 1):
            _lend(team.serve)
        return entry(team, images, *arguments)
    finally:
        team.dismiss()


def _lend(function: Callable[[], None]) -> Future[None] | None:
    try:
        return _executor().submit(function)
    except RuntimeError:  # the interpreter is shutting down, or no thread can start
        return None


def stream(function: Callable[[T], R], tasks: Iterable[T], threads: int) -> Iterator[R]:
    """`map(function, tasks)` on up to `threads` threads, with at most eight results in hand for each."""
    if threads == 1:
        yield from map(function, tasks)
        return
    waiting: deque[_Job[T, R]] = deque()
    pending: deque[_Job[T, R]] = deque()
    helpers: list[Future[None]] = []

    def work_once() -> bool:
        try:
            job = waiting.popleft()
        except IndexError:
            return False
        job.run(function)
        return True

    def help_out() -> None:
        while work_once():
            pass

    def oldest() -> R:
        while pending[0].unfinished.locked() and work_once():
            pass
        return pending.popleft().wait()

    try:
        for task in tasks:
            pending.append(_Job(task))
            waiting.append(pending[-1])
            helpers = [helper for helper in helpers if not helper.done()]
            if len(helpers) < threads - 1 and (helper := _lend(help_out)):
                helpers.append(helper)
            while pending and (len(pending) >= 8 * threads or not pending[0].unfinished.locked()):
                yield oldest()
        while pending:
            yield oldest()
    finally:
        waiting.clear()


class _Job(Generic[T, R]):
    """A lighter `Future`, which matters for tasks of a hundred microseconds."""

    __slots__ = ("error", "result", "task", "unfinished")

    def __init__(self, task: T) -> None:
        self.task = task
        self.error: BaseException | None = None
        self.unfinished = Lock()
        self.unfinished.acquire()

    def run(self, function: Callable[[T], R]) -> None:
        try:
            self.result = function(self.task)
        except BaseException as error:
            self.error = error
            if not isinstance(error, Exception):  # Ctrl-C does not wait its turn
                raise
        finally:
            self.unfinished.release()

    def wait(self) -> R:
        self.unfinished.acquire()
        if self.error:
            raise self.error
        return self.result
