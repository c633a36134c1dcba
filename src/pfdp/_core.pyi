"""The entries of `_core.pyx`, which is built as `_core_baseline`, `_core_avx2` and `_core_avx512`."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Images: TypeAlias = _Array | list[_Array]

def instruction_sets() -> list[str]: ...
def match(
    images: _Images,
    masks: _Images | None,
    start: int,
    stop: int,
    box: tuple[int, int, int, int],
    low: _Array,
    high: _Array,
    window: tuple[int, int],
    counts: _Array | None,
    found: _Images | None,
) -> None: ...
