"""The one thread pool: started on first use, and forgotten in a forked child.

The calling thread always works too, and takes back any task that no helper has started.
So a task may use the pool itself without deadlock.
"""

import math
import operator
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

from pfdp.runtime import isa
from pfdp.runtime.cores import usable_cores

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor


#: The core keeps a counter for each thread, in an array of this size (`TEAM_MAX_THREADS`).
MAX_THREADS = 256
#: Nanoseconds of work that repay waking a thread.
GRAIN = 120_000
#: Nanoseconds of work that may pass without a look for Ctrl-C.
LONGEST_TASK = 50_000_000
#: With this many images for each thread, little time is lost at the end when each takes whole images.
_IMAGES_TO_BALANCE = 4
#: A thread takes at least this share of `GRAIN` at a time, so that tiny images do not queue for the counters.
_LEAST_PIECE = 0.25
#: Tasks for each thread that `stream` may have begun and not yet given back. One slow task then stalls no thread
#: for a while, and memory stays flat.
_TASKS_AHEAD = 8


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


def call[R](
    entry: Callable[..., R], images: Sized, cost: float, workers: int | None, arguments: tuple[object, ...]
) -> R:
    """Call an entry of the core on images of at most `cost` nanoseconds each."""
    total = len(images) * cost
    threads = thread_count(workers, total)
    if threads == 1 and total < LONGEST_TASK:
        return entry(None, images, *arguments)
    team = isa.core.Team(threads, _images_at_once(len(images), cost, threads))
    try:
        for _ in range(threads - 1):
            _lend(team.serve)
        return entry(team, images, *arguments)
    finally:
        team.dismiss()


def _images_at_once(count: int, cost: float, threads: int) -> int:
    """How many whole images a thread takes at a time, or 0 for all threads to share each image.

    Whole images need no overlap or coordination, but large ones would each take their own working memory.
    """
    too_small_to_share = cost < 2 * GRAIN
    enough_for_all = count >= _IMAGES_TO_BALANCE * threads and cost < LONGEST_TASK
    if too_small_to_share or enough_for_all:
        return math.ceil(_LEAST_PIECE * GRAIN / cost)
    return 0


def _lend(function: Callable[[], None]) -> Future[None] | None:
    try:
        return _executor().submit(function)
    except RuntimeError:  # the interpreter is shutting down, or no thread can start
        return None


def stream[T, R](function: Callable[[T], R], tasks: Iterable[T], threads: int) -> Iterator[R]:
    """`map(function, tasks)` on up to `threads` threads, reading only a few tasks ahead for each."""
    if threads == 1:
        yield from map(function, tasks)
        return
    unclaimed: deque[_Job[T, R]] = deque()  # that no thread has started
    pending: deque[_Job[T, R]] = deque()  # whose results have not been given back, in order
    most_pending = _TASKS_AHEAD * threads
    helpers: list[Future[None]] = []

    def work_once() -> bool:
        try:
            job = unclaimed.popleft()
        except IndexError:
            return False
        job.run(function)
        return True

    def help_out() -> None:
        while work_once():
            pass

    def next_result() -> R:
        while pending[0].unfinished.locked() and work_once():
            pass
        return pending.popleft().wait()

    try:
        for task in tasks:
            job: _Job[T, R] = _Job(task)
            pending.append(job)
            unclaimed.append(job)
            helpers = [helper for helper in helpers if not helper.done()]
            if len(helpers) < threads - 1 and (helper := _lend(help_out)):
                helpers.append(helper)
            while pending and (len(pending) >= most_pending or not pending[0].unfinished.locked()):
                yield next_result()
        while pending:
            yield next_result()
    finally:
        unclaimed.clear()


class _Job[T, R]:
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
