"""Runs a function over many items on any `concurrent.futures` executor, in order and with flat memory."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

#: Enough to keep a large executor busy, and few enough that memory does not grow with the number of items.
_TASKS_IN_FLIGHT = 128


def stream_on[T, R](executor: Any, function: Callable[[T], R], items: Iterable[T], chunk: int = 16) -> Iterator[R]:
    """An executor may offer `share(function)`, to send the pickled function once and not with every task."""
    shared = executor.share(function) if hasattr(executor, "share") else pickle.dumps(function)
    remaining = iter(items)
    pending: deque[Any] = deque()
    try:
        while True:
            while len(pending) < _TASKS_IN_FLIGHT and (taken := list(islice(remaining, chunk))):
                pending.append(executor.submit(_run, shared, pickle.dumps(taken)))
            if not pending:
                return
            yield from pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _run(function: bytes, items: bytes) -> list[Any]:
    return list(map(_unpickled(function), pickle.loads(items)))


@lru_cache(maxsize=2)
def _unpickled(function: bytes) -> Any:
    """A worker builds a model, and its networks, once."""
    return pickle.loads(function)
