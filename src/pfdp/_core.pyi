"""The entries of `_core.pyx`, which is built as `_core_baseline`, `_core_avx2` and `_core_avx512`."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Images: TypeAlias = _Array | list[_Array]
_Box: TypeAlias = tuple[int, int, int, int]
_Flow: TypeAlias = tuple[Any, ...]

#: Cython's capsule for each `cdef api` function.
__pyx_capi__: dict[str, object]

class Team:
    def __init__(self, threads: int, images_at_once: int) -> None: ...
    def serve(self) -> None: ...
    def dismiss(self) -> None: ...

def instruction_sets() -> list[str]: ...
def match(
    team: Team | None,
    images: _Images,
    masks: _Images | None,
    box: _Box,
    low: _Array,
    high: _Array,
    window: tuple[int, int],
    counts: _Array | None,
    found: _Images | None,
) -> None: ...
def match_zones(
    team: Team | None, images: _Images, passes: _Array, low: _Array, high: _Array, counts: _Array
) -> None: ...
def local_contrast(team: Team | None, images: _Images, gains: _Array, outs: _Images) -> None: ...
def quality(image: _Array, measures: _Array) -> None: ...
def resize(team: Team | None, images: _Images, region: _Array | None, outs: _Images) -> None: ...
def cells_of_windows(image: _Array, windows: _Array, cells: _Array) -> None: ...
def propose_windows(flat: _Array, image: _Array, windows: _Array) -> int: ...
def find(flat: _Array, image: _Array, original: tuple[int, ...]) -> tuple[_Box, int, float]: ...
def prepare(flat: _Array, photo: object, out: _Array) -> tuple[_Box | None, int]: ...
def fault(checks: _Array, photo: object, measures: _Array) -> int: ...
def pushes(flat: _Array, values: _Array, chosen: int, out: _Array) -> None: ...
def findings(flat: _Array, counts: _Array, chosen: int) -> list[tuple[int, int]]: ...
def decide(flat: _Array, values: _Array, probabilities: _Array) -> None: ...
def screen(
    flat: _Array, photo: object
) -> tuple[int, _Box | None, int, bool, bool, list[float], list[int], list[tuple[int, int]]]: ...
def screening_size() -> int: ...
def opened_flat(file: bytes | _Array) -> bytes: ...
def flat_text(flat: _Array, kind: int, index: int) -> str | None: ...
def gaussian(team: Team | None, images: _Images, sigma: float, border: int, outs: _Images) -> None: ...
def diffuse(team: Team | None, images: _Images, flow: _Flow, as_kaze: bool, outs: _Images) -> None: ...
def kaze(
    team: Team | None,
    images: _Images,
    masks: _Images | None,
    flow: _Flow,
    sublevels: int,
    length: int,
    upright: bool,
    threshold: float,
    weak_limit: float,
    most: int,
    given: _Array | None,
) -> list[tuple[bytes, bytes]]: ...
def frangi(
    team: Team | None,
    images: _Images,
    sigmas: _Array,
    gains: _Array,
    floors: _Array,
    beta: float,
    gamma: float,
    dark: bool,
    outs: _Images,
) -> None: ...
def lbp(team: Team | None, images: _Images, offsets: _Array, method: int, border: int, outs: _Images) -> None: ...
def lbp_histogram(
    team: Team | None,
    images: _Images,
    masks: _Images | None,
    offsets: _Array,
    method: int,
    bins: int,
    grid: tuple[int, int],
    counts: _Array,
) -> None: ...
def match_regions(
    team: Team | None,
    images: _Images,
    masks: _Images | None,
    box: _Box,
    low: _Array,
    high: _Array,
    window: tuple[int, int],
    least_area: int,
) -> list[bytes]: ...
def match_descriptors(
    team: Team | None, firsts: _Images, seconds: _Images, ratio: float, mutual: bool, partners: _Images
) -> None: ...
def find_patch(
    team: Team | None,
    images: _Images,
    patch: _Array,
    mask: _Array | None,
    count: int,
    least: float,
    exhaustive: bool,
    places: _Images,
    found: _Array,
) -> None: ...
def warp(team: Team | None, images: _Images, matrix: _Array, fill: float | None, outs: _Images) -> None: ...
def match_views(
    team: Team | None, pair: list[tuple[Any, Any]], motion: int, spots: int, seed: int, aligned: _Array
) -> None: ...
def nearest_strangers(
    first: _Array, second: _Array, first_owners: _Array, second_owners: _Array, nearest: _Array
) -> None: ...
def jpeg_segments(file: bytes, header_only: bool) -> list[tuple[int, int, int, int]]: ...
def may_be_wiped(file: bytes, start: int) -> bool: ...
