"""Keeps other libraries' thread pools within the threads that a fit was given."""

from collections.abc import Iterator
from contextlib import contextmanager

import cv2
from threadpoolctl import threadpool_limits


@contextmanager
def limited_to(threads: int) -> Iterator[None]:
    """BLAS gets one thread, since sums that it shares among more round differently, and a model must not vary so."""
    before = cv2.getNumThreads()
    cv2.setNumThreads(min(before, threads))
    try:
        with threadpool_limits({"blas": 1, "openmp": threads}):
            yield
    finally:
        cv2.setNumThreads(before)
