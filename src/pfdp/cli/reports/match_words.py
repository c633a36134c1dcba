"""A match in plain words, for the terminal and for its report."""

from pfdp.array_types import Array
from pfdp.matching.alignment import Transform
from pfdp.matching.match import Match
from pfdp.matching.placement import Placement

#: A stretch or a range of scales under this ratio is not worth a line.
_NOTABLE = 1.02
#: Of each of the matrix's numbers. Perspective is a tiny number times thousands of pixels, so decimals will not do.
_DIGITS = 7


def describe_match(names: tuple[str, str], transform: Transform, match: Match, placement: Placement) -> list[str]:
    assert match.matrix is not None
    return [
        f"match: {len(match.points)} points agree, score {match.score:.2f}",
        "",
        f"{transform} matrix, from (x, y, 1) in {names[0]} to {names[1]}:",
        *(f"  {line}" for line in matrix_lines(match.matrix)),
        "",
        *(f"{name:<13}{words}" for name, words in meaning_of(placement).items()),
    ]


def advice_after_no_match(transform: Transform, quick: bool) -> str:
    advice = "the images show different things, mirror each other, or have too little detail in common"
    limits = ["--quick"] if quick else []
    if transform != "homography":
        limits.append("--transform")
    return f"{advice}; they may still match without {' and '.join(limits)}" if limits else advice


def matrix_lines(matrix: Array) -> list[str]:
    cells = [[f"{value + 0:.{_DIGITS}g}" for value in row] for row in matrix.tolist()]  # + 0 drops the sign of -0.0
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.rjust, row, widths, strict=True)) for row in cells]


def meaning_of(placement: Placement) -> dict[str, str]:
    """Some words on each thing that the matrix does, by its name."""
    meaning = {
        "turn": _directed(placement.turn, "degrees", "clockwise", "anticlockwise") or "none",
        "scale": _scale_in_words(placement.scale),
        "shift": _shift_in_words(placement),
    }
    if placement.stretch >= _NOTABLE:
        meaning["stretch"] = f"the scale is {placement.stretch:.2f} times as large in one direction as across it"
    least, most = placement.scale_range
    if most >= _NOTABLE * least:
        meaning["perspective"] = f"the scale runs from {least:.3g} to {most:.3g}; the figures above hold in the middle"
    of_first, of_second = map(_percent, placement.overlap)
    meaning["overlap"] = f"{of_first} of the first image, and {of_second} of the second"
    return meaning


def _directed(value: float, unit: str, positive: str, negative: str) -> str:
    """Empty for a value that rounds to 0."""
    size = round(abs(value), 1)
    return f"{size} {unit} {positive if value > 0 else negative}" if size else ""


def _scale_in_words(scale: float) -> str:
    if round(scale, 3) == 1:
        return "the same in both images"
    return f"things are {scale:.3f} times as large in the second image"


def _shift_in_words(placement: Placement) -> str:
    (x, y), (across, down) = placement.centre, placement.shift
    moves = [_directed(across, "pixels", "right", "left"), _directed(down, "pixels", "down", "up")]
    if not any(moves):
        return "none"
    return f"{' and '.join(filter(None, moves))}, at the middle of the overlap ({x:.0f}, {y:.0f})"


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"
