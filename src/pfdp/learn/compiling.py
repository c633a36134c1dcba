"""The one way in which fitting compiles a function with Numba."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` without the GIL. The machine code is kept for later runs, if there is a folder to keep it in."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # the install and the home are both read-only
            return numba.njit(nogil=True, **options)(function)

    return decorate
